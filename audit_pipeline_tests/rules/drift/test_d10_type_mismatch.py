"""D10: type mismatch."""

import pytest

from audit_pipeline_tests.support.cases import assert_case, judged, table
from audit_pipeline_tests.support.property_cases import case

KEY = {"tier": 1}
ID, MONEY = {"type": "string", "role": "identifier"}, {"type": "number", "role": "money"}
CASES = [
    case("one_percent", 100, ["9.5"], 9.5, "FAIL p 1", says="numbers sent as text", type="number"),
    case("under_one_percent", 101, ["9.5"], 9.5, "WARN p 1", type="number"),
    case("few_values", 28, [], "9.5", "WARN p 28", says="Low sample", type="number"),
    case("key_money", 28, ["9.5"], 9.5, "FAIL p 1", KEY, **MONEY),
    case("key_id", 28, [77], "a77", "FAIL p 1", KEY, says="IDs sent as numbers", **ID),
    case("minor_id", 28, [77], "a77", "WARN p 1", **ID),
    case("nulls_are_not_types", 28, [None, "undefined"], 9.5, type="number"),
    case("any_text", 28, ["12", "2026-02-01T10:00:00Z", "true"], "a", type="string"),
    case("whole_float", 28, [3.0], 3, type="integer"),
    case("decimals", 28, [2.5], 3, "WARN p 1", says="decimals in an integer field", type="integer"),
    case("text_flag", 28, ["true"], True, "WARN p 1", says="booleans sent as text", type="boolean"),
    case(
        "epoch", 28, [1770000000], "2026-02-01T10:00:00Z", "WARN p 1", says="epoch number", type="timestamp"
    ),
    case("planned_epoch", 28, [], 1770000000, type="timestamp", unit="epoch seconds"),
    case("list_as_text", 28, ["a,b"], ["a", "b"], "WARN p 1", type="array"),
    case("untyped_mix", 28, ["big"] * 3, 3, "WARN p 3", says="no planned type"),
    case("untyped_numbers", 28, [2.5], 3),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d10"), CASES, "amplitude")


@table(*CASES)
def test_d10(findings, case):
    assert_case(findings, "D10", case)
