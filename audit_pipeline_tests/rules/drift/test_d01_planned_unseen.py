"""D01: planned event unseen."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, feb, judged, sent, table

KEY, VERIFIED = {"tier": 1}, {"status": "verified"}
# 56 rows are 2 a day, which allows ceil(7 / 2) = 4 silent days. 140 rows allow the least, 2.
CASES = [
    Case("busy_two_days", sent(140, feb(1, 26)), plan=KEY),
    Case("busy_three_days", sent(140, feb(1, 25)), "FAIL 1", KEY, says="after 2026-02-25"),
    Case("calm_four_days", sent(56, feb(1, 24)), plan=KEY),
    Case("calm_five_days", sent(56, feb(1, 23)), "FAIL 1", VERIFIED, says="goes back to implemented"),
    Case("minor_stop", sent(56, feb(1, 23)), "WARN 1"),
    Case("too_rare_to_tell", sent(6, feb(1)), plan=KEY),
    Case("back_after_the_window", sent(140, feb(1, 20)) + sent(9, feb(30)), "WARN 1"),
    Case("gone_before", sent(3, feb(-4)), "FAIL 1", {"tier": 3}, says="2026-01-27"),
    Case("never_key", [], "FAIL 1", KEY),
    Case("never_verified", [], "FAIL 1", VERIFIED),
    Case("never_minor", [], "WARN 1"),
    Case("misspelt_one", sent(9, name="Misspelt One"), "WARN 1", says="arriving as Misspelt One"),
    Case("proposed_key", [], "INFO", KEY | {"status": "proposed"}),
    # The audit is on 2026-03-04, which is 90 days after 2025-12-04.
    Case("approved_90_days", [], "INFO", {"status": "approved", "added_on": "2025-12-04"}),
    Case(
        "approved_91_days", [], "WARN 1", {"status": "approved", "added_on": "2025-12-03"}, says="for 91 days"
    ),
    Case("never_key_and_old", [], "FAIL 1", KEY | {"added_on": "2025-01-01"}, says="since 2025-01-01"),
    Case("old_and_arriving", sent(140), plan={"added_on": "2025-01-01"}),
    Case("added_in_the_window", [], "FAIL 1", KEY | {"added_on": "2026-02-20"}),
    Case("added_since", [], "INFO", KEY | {"added_on": "2026-03-02"}),
    Case("retired", sent(3, feb(-4)), plan={"status": "retired"}),
    Case("deprecated", [], plan={"status": "deprecated"}),
    Case("elsewhere", [], plan=KEY | {"amplitude_name": "not sent"}),
    Case(
        "app_stops",
        sent(140) + sent(140, feb(1, 9), source="ios"),
        "FAIL ios 1",
        KEY | {"sources": "web|ios"},
    ),
    Case("stranger_stops", sent(140) + sent(140, feb(1, 9), source="ios"), plan=KEY | {"sources": "web"}),
    Case(
        "all_stop", sent(140, feb(1, 9)) + sent(99, feb(1, 9), source="ios"), "WARN 1", {"sources": "web|ios"}
    ),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d01"), CASES, "amplitude")


@table(*CASES)
def test_d01(findings, case):
    assert_case(findings, "D01", case)


def test_a_few_quiet_recent_days_are_neither_a_stop_nor_a_missing_source(tmp_path):
    cases = [
        Case("weekly", sent(8, feb(1, 28)), plan=KEY),
        Case("rare_on_ios", sent(62, feb(1, 31)) + sent(8, source="ios"), plan=KEY | {"sources": "web|ios"}),
        Case("stopped", sent(280, feb(1, 28)), plan=KEY),
    ]
    findings = judged(tmp_path, cases, period="recent")
    assert [(one.rule, one.event) for one in findings if one.rule[0] == "D" and one.severity.is_defect] == [
        ("D01", "stopped")
    ]


@pytest.mark.parametrize(
    ("first_day", "verdict", "says"),
    [(26, "NOT CHECKED", "No rows yet"), (25, "FAIL rare", "in the export, from 2026-02-25 to 2026-03-03")],
)
def test_a_new_export_gets_a_week_to_show_each_event(tmp_path, first_day, verdict, says):
    findings = judged(tmp_path, [Case("rare", [], plan=KEY)], period="recent", heartbeat=feb(first_day, 31))
    [found] = [one for one in findings if one.rule == "D01" and one.severity != "PASS"]
    assert f"{found.severity} {found.event}".strip() == verdict
    assert says in found.message
