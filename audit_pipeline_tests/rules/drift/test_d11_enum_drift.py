"""D11: enum drift."""

import pytest

from audit_pipeline_tests.support.cases import assert_case, judged, table, told
from audit_pipeline_tests.support.judging import said
from audit_pipeline_tests.support.property_cases import case

LIST = {"allowed_values": "free|pro"}
CASES = [
    case("exactly_one_percent", 100, ["team"], "pro", "WARN p 1", says='"team" (1)', **LIST),
    case("above_one_percent", 100, ["Pro"] * 2, "pro", "FAIL p 2", says='case variant of "pro"', **LIST),
    case("few_rows", 28, ["team"] * 9, "pro", "WARN p 9", says="Low sample", **LIST),
    case("rejected", 28, ["team"], "pro", "FAIL p 1", policy="reject", **LIST),
    case("unknown_counted", 28, ["unknown"] * 2, "pro", "INFO p 2", policy="send_unknown_and_alert", **LIST),
    case("unknown_unplanned", 28, ["unknown"], "pro", "WARN p 1", **LIST),
    case("absent_is_not_outside", 28, [None, ""], "pro", **LIST),
    case("saved_by_a_sheet", 28, [9.9], 20, type="number", allowed_values="9.90|20.0"),
    case(
        "tags", 28, [["team", "pro"]], ["pro"], "WARN p 1", says="1 of 29 items", **LIST | {"type": "array"}
    ),
    case("record", 28, [], {"name": "team"}, **LIST),
    case("address", 28, ["kim@example.org"], "pro", "WARN p 1", says="[redacted]", **LIST),
    case(
        "free_text",
        140,
        [f"my own words {n}" for n in range(60)],
        "pro",
        "FAIL p 60",
        says=": 60 rows with rare",
        **LIST,
    ),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d11"), CASES, "amplitude")


@table(*CASES)
def test_d11(findings, case):
    assert_case(findings, "D11", case)


def test_an_enum_inside_an_object_is_said_to_be_unchecked(findings):
    assert "not compared with the list: p on record." in said(findings, "D11")


def test_withheld_values_are_counted_and_never_named(tmp_path):
    findings = judged(
        tmp_path, [case("plan", 28, ["team"], "pro", **LIST)], privacy={"withhold_values": True}
    )
    assert told(findings, "D11", "plan") == "WARN p 1"
    assert "team" not in said(findings, "D11")
