"""D07, D08, D10 and D11: the values of planned properties."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, feb, judged, sent, table, told
from audit_pipeline_tests.support.judging import said, verdicts

KEY = {"tier": 1}


def case(event, count, bad, good, expected="", plan=None, says="", source="web", **cells):
    """The first rows hold the values in `bad` as the property `p`, and the rest hold `good`."""
    rows = sent(count, source=source, p=lambda n: bad[n] if n < len(bad) else good)
    return Case(event, rows, expected, plan or {}, {"p": cells}, says)


NEEDED = {"required": "yes"}
D07 = [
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
D08 = [
    case("busy", 1000, [], None, "WARN p 1000"),
    case("one_short", 999, [], None),
    case("once", 1000, ["a"], None),
]
ID, MONEY = {"type": "string", "role": "identifier"}, {"type": "number", "role": "money"}
D10 = [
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
LIST = {"allowed_values": "free|pro"}
D11 = [
    case("exactly_one_percent", 100, ["team"], "pro", "WARN p 1", says='"team" (1)', **LIST),
    case("above_one_percent", 100, ["Pro"] * 2, "pro", "FAIL p 2", says='case variant of "pro"', **LIST),
    case("few_rows", 28, ["team"] * 9, "pro", "WARN p 9", says="Low sample", **LIST),
    case("rejected", 28, ["team"], "pro", "FAIL p 1", policy="reject", **LIST),
    case("unknown_counted", 28, ["unknown"] * 2, "pro", "INFO p 2", policy="send_unknown_and_alert", **LIST),
    case("unknown_unplanned", 28, ["unknown"], "pro", "WARN p 1", **LIST),
    case("absent_is_not_outside", 28, [None, ""], "pro", **LIST),
    case("saved_by_a_sheet", 28, [9.9], 20, type="number", allowed_values="9.90|20.0"),
    case("tags", 28, [], ["team"], **LIST | {"type": "array"}),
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
    return judged(tmp_path_factory.mktemp("properties"), [*D07, *D08, *D10, *D11], "amplitude")


@table(*D07)
def test_d07(findings, case):
    assert_case(findings, "D07", case)


@table(*D08)
def test_d08(findings, case):
    assert_case(findings, "D08", case)


@table(*D10)
def test_d10(findings, case):
    assert_case(findings, "D10", case)


@table(*D11)
def test_d11(findings, case):
    assert_case(findings, "D11", case)


def test_a_required_user_id_in_the_tools_own_field_is_left_to_d14(findings):
    assert "not a property, on own_user_field." in said(findings, "D07")


def test_an_enum_inside_an_array_is_said_to_be_unchecked(findings):
    assert "not compared with the list: p on tags." in said(findings, "D11")


def test_a_standard_item_field_is_unplanned_on_no_event(tmp_path):
    items = ({"item_id": "a", "price": 2.0},)
    cases = [Case("cart", sent(60, items=items), properties={"price": {"scope": "item"}})]
    assert verdicts(judged(tmp_path, [*cases, Case("paid", sent(60, items=items))]), "D09") == ["PASS"]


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


def test_a_plan_with_nothing_for_a_rule_to_judge_is_not_a_pass(tmp_path):
    findings = judged(tmp_path, [])
    for rule in ("D06", "D07", "D08", "D10", "D11", "D12", "D15"):
        assert {one.severity for one in findings if one.rule == rule} == {"NOT CHECKED"}, rule


def test_withheld_values_are_counted_and_never_named(tmp_path):
    findings = judged(
        tmp_path, [case("plan", 28, ["team"], "pro", **LIST)], privacy={"withhold_values": True}
    )
    assert told(findings, "D11", "plan") == "WARN p 1"
    assert "team" not in said(findings, "D11")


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
