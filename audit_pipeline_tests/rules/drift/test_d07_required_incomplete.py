"""D07: required property incomplete."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, feb, judged, sent, table
from audit_pipeline_tests.support.judging import said, verdicts
from audit_pipeline_tests.support.property_cases import case

KEY = {"tier": 1}
NEEDED = {"required": "yes"}
CASES = [
    case("exactly_95", 100, [None] * 5, "a", "WARN p web 5", **NEEDED),
    case("under_95", 100, [None] * 6, "a", "FAIL p web 6", **NEEDED),
    case("low_sample", 99, [None] * 50, "a", "WARN p web 50", says="Low sample", **NEEDED),
    case("never_sent", 3, [], None, "FAIL p web 3", **NEEDED),
    case("key_server", 28, [None], "a", "FAIL p server 1", KEY, source="server", **NEEDED),
    case("minor_server", 28, [None], "a", "WARN p server 1", source="server", **NEEDED),
    case(
        "sentinels",
        28,
        ["", " NULL ", "Undefined", "NaN", "n/a", "(not set)", "[object Object]"],
        "a",
        "WARN p web 7",
        **NEEDED,
    ),
    case("falsy", 28, [0, False, "0", "none"], "a", **NEEDED),
    case("allowed_sentinel", 28, ["n/a"], "a", allowed_values="a|n/a", **NEEDED),
    case("kept_from_tool", 28, [], None, excluded_destinations="amplitude", **NEEDED),
    case("another_source_sends_it", 28, [], None, sources="ios", **NEEDED),
    Case("own_user_field", sent(28), properties={"userId": NEEDED}),
    Case("no_user_at_all", sent(28, user_id=None), "FAIL userId web 28", properties={"userId": NEEDED}),
    Case("per_source", sent(100, p="a") + sent(7, source="ios"), "FAIL p ios 7", properties={"p": NEEDED}),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d07"), CASES, "amplitude")


@table(*CASES)
def test_d07(findings, case):
    assert_case(findings, "D07", case)


def test_ga4_items_are_counted_per_item_and_its_flags_may_be_numbers(tmp_path):
    items = ({"item_id": "a", "price": 2.0}, {"item_id": "b"})
    cases = [
        Case(
            "cart", sent(60, items=items), properties={"price": NEEDED | {"scope": "item"}, "items": NEEDED}
        ),
        case("flags", 28, [0, 1, "1", "false"], True, type="boolean"),
        Case(
            "mixed",
            sent(28),
            plan={"sources": "web|server"},
            properties={"p": NEEDED | {"sources": "server"}},
        ),
    ]
    findings = judged(tmp_path, cases)
    assert verdicts(findings, "D07") == ["FAIL cart price web", "NOT CHECKED"]
    assert "60 of 120 items" in said(findings, "D07")
    assert "which rows should carry p on mixed" in said(findings, "D07")
    assert verdicts(findings, "D10") == ["PASS"]


def test_chance_on_a_few_recent_days_is_no_failure(tmp_path):
    days = feb(29, 31)
    cases = [
        Case("two_rows", sent(28, p="a") + sent(2, days), properties={"p": NEEDED}),
        Case("rare_option", sent(1, p="a") + sent(999) + sent(1000, days), properties={"p": {}}),
        Case("lost_option", sent(28, p="a") + sent(1000, days), properties={"p": {}}),
    ]
    findings = judged(tmp_path, cases, period="recent")
    assert verdicts(findings, "D07") + verdicts(findings, "D08") == [
        "WARN two_rows p web",
        "WARN lost_option p",
    ]


def test_a_key_event_that_loses_a_property_altogether_fails_on_a_low_sample(tmp_path):
    def lost(name, rows, plan=KEY, earlier_gaps=0):
        before = sent(28, p="a") + sent(10 - earlier_gaps, feb(29), p="a") + sent(earlier_gaps, feb(29))
        return Case(name, before + rows, plan=plan, properties={"p": NEEDED})

    cases = [
        lost("seven_rows", sent(7, feb(30, 31))),
        lost("six_rows", sent(6, feb(30, 31))),
        lost("tier_2", sent(7, feb(30, 31)), {"tier": 2}),
        lost("back_again", sent(20, feb(30)) + sent(1, feb(31), p="a")),
        lost("often_missing", sent(7, feb(30, 31)), earlier_gaps=5),  # by chance once in 128
    ]
    findings = judged(tmp_path, cases, period="recent")
    assert sorted(verdicts(findings, "D07")) == [
        "FAIL seven_rows p web",
        *(f"WARN {name} p web" for name in ("back_again", "often_missing", "six_rows", "tier_2")),
    ]
    assert "7 of 17 rows of seven_rows from web (41.18%). All 7 rows since 2026-03-02 lack it." in said(
        findings, "D07"
    )


def test_a_required_user_id_in_the_tools_own_field_is_left_to_d14(findings):
    assert "not a property, on own_user_field." in said(findings, "D07")
