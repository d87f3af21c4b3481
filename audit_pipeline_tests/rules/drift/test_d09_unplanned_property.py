"""D09: unplanned property."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, judged, sent, table
from audit_pipeline_tests.support.judging import verdicts

CASES = [
    Case("extra", sent(28, colour="red", size=3), "WARN colour 28", properties={"size": {}}),
    Case("vendor_keys", sent(28, ga_session_id=1, page_title="Home", firebase_screen="a")),
    Case(
        "named_elsewhere",
        sent(28, order_id="a", workspace_id="w"),
        plan={"occurrence_key": "order_id", "identifiers": "workspace_id"},
    ),
    Case("personal_key", sent(28, phone="x")),
    Case("always_null", sent(28, colour=None)),
    Case(
        "leaked",
        sent(28, margin=1),
        "WARN margin 28",
        properties={"margin": {"excluded_destinations": "ga4"}},
        says="keeps it from",
    ),
    Case("dynamic_keys", sent(28, properties=lambda n: {f"answer_{100 + n % 11}": "yes"})),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d09"), CASES)


@table(*CASES)
def test_d09(findings, case):
    assert_case(findings, "D09", case)


def test_a_key_on_four_names_in_five_is_one_global_finding(tmp_path):
    cases = [
        Case(f"event_{n}", sent(28, build="a", **({"theme": "dark"} if n < 3 else {}))) for n in range(4)
    ]
    assert verdicts(judged(tmp_path, cases), "D09") == [
        "WARN build",
        *(f"WARN event_{n} theme" for n in range(3)),
    ]


def test_a_standard_item_field_is_unplanned_on_no_event(tmp_path):
    items = ({"item_id": "a", "price": 2.0},)
    cases = [Case("cart", sent(60, items=items), properties={"price": {"scope": "item"}})]
    assert verdicts(judged(tmp_path, [*cases, Case("paid", sent(60, items=items))]), "D09") == ["PASS"]
