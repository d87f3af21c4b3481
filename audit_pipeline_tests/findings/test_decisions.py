"""Reading decisions.yaml, and what its decisions do to findings."""

from dataclasses import replace
from datetime import date

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.findings.decision_file import load_decisions
from audit_pipeline.findings.decisions import apply_decisions, check_decisions
from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.tally import Tally

TODAY = date(2026, 11, 3)
GAP = Finding(FAIL, "Missing.", rule="D07", tool="ga4", event="purchase", property="currency", source="ios")
SIGNED = "owner: ana, reason: Known gap, expires: 2026-11-03"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "decisions.yaml").write_text(text)
        return load_decisions(tmp_path / "decisions.yaml")

    return load


@pytest.mark.parametrize(
    ("scope", "is_covered"),
    [
        ("rule: D07", True),
        ("rule: d7", True),
        ("rules: [D10, D07], events: [Purchase], tools: GA4", True),
        ("scope: {rule: D07, property: currency, source: iOS}", True),
        ("rule: D07, event: '*'", True),
        (f"id: '{GAP.id}'", True),
        (f"finding: ' {GAP.id.upper()}'", True),
        ("id: DEC-14, event: purchase", True),
        ("rule: D07, source: web", False),
        ("rule: chn2", False),
        ("finding: 000000000000", False),
    ],
)
def test_a_scope_covers_what_matches_all_its_parts(load, scope, is_covered):
    [finding] = apply_decisions([GAP], load(f"- {{{scope}, {SIGNED}}}"), TODAY)
    assert finding.severity is (WARN if is_covered else FAIL)


def test_a_downgrade_is_cited_and_happens_once(load):
    decisions = load(f"decisions:\n- {{rule: D07, name: DATA-7, {SIGNED}}}")
    [finding] = apply_decisions(apply_decisions([GAP], decisions, TODAY), decisions, TODAY)
    assert (finding.id, finding.severity, finding.downgraded_from) == (GAP.id, WARN, FAIL)
    assert finding.citation == "decisions.yaml, DATA-7: Known gap (ana, until 2026-11-03)"


@pytest.mark.parametrize(
    ("found", "asked", "result"),
    [
        (WARN, "", INFO),
        (FAIL, "severity: info,", INFO),
        (WARN, "severity: WARN,", WARN),
        (NOT_CHECKED, "severity: INFO,", NOT_CHECKED),
        (PASS, "", PASS),
    ],
)
def test_only_defects_are_downgraded(load, found, asked, result):
    decisions = load(f"- {{rule: D07, {asked} {SIGNED}}}")
    assert apply_decisions([replace(GAP, severity=found)], decisions, TODAY)[0].severity is result


@pytest.mark.parametrize(("scope", "result"), [("event: purchase", FAIL), ("rule: D13", WARN)])
def test_personal_data_needs_a_decision_that_names_it(load, scope, result):
    [finding] = apply_decisions(
        [replace(GAP, rule="D13", needs_named_decision=True)], load(f"- {{{scope}, {SIGNED}}}"), TODAY
    )
    assert finding.severity is result


@pytest.mark.parametrize(
    ("versions", "result"),
    [
        ({"2.9.3": 900, "2.10": 100}, WARN),
        ({"v2.2 (311)": 899, "2.10.0": 101}, FAIL),
        ({"2.9": 899, "": 101}, FAIL),
        ({"1a2b3c4": 1000}, FAIL),
        ({"": 1000}, FAIL),
    ],
)
def test_a_fixing_release_holds_from_nine_rows_in_ten(load, versions, result):
    decisions = load(f"- {{rule: D07, fixed_in: 2.10, {SIGNED}}}")
    [finding] = apply_decisions([replace(GAP, tally=Tally(1000, versions=versions))], decisions, TODAY)
    assert (finding.severity, bool(finding.citation), len(finding.notes)) == (result, result is WARN, 1)
    assert check_decisions([finding], decisions, TODAY) == []


def test_an_expired_decision_stops_holding_and_is_reported(load):
    decisions, tomorrow = load(f"- {{rule: D07, {SIGNED}}}"), date(2026, 11, 4)
    [finding] = apply_decisions([GAP], decisions, tomorrow)
    assert (finding.severity, finding.notes) == (FAIL, ("The decision by ana expired on 2026-11-03.",))
    [report] = check_decisions([finding], decisions, tomorrow)
    assert (report.rule, report.severity, report.owner) == ("DEC-01", WARN, "ana")


@pytest.mark.parametrize(
    ("finding", "reported"),
    [
        (Finding(PASS, "Fine.", rule="D07", tool="ga4"), ["DEC-02"]),
        (Finding(NOT_CHECKED, "Unreadable.", rule="D07", tool="ga4"), []),
        (Finding(NOT_CHECKED, "Unreadable.", rule="D07", tool="amplitude"), ["DEC-02"]),
        (replace(GAP, severity=INFO, downgraded_from=WARN), []),
    ],
)
def test_a_decision_is_unused_only_when_its_rule_ran(load, finding, reported):
    decisions = load(f"- {{rule: D07, tool: ga4, event: purchase, {SIGNED}}}")
    assert [report.rule for report in check_decisions([finding], decisions, TODAY)] == reported


@pytest.mark.parametrize("typed", ["2027/03/31", "31.03.2027", "3/31/2027", "31 March 2027", "'2027-03-31'"])
def test_an_expiry_that_can_mean_only_one_day_is_read(load, typed):
    [decision] = load(f"- {{rule: D07, owner: ana, reason: Known, expires: {typed}}}")
    assert decision.expires == date(2027, 3, 31)


@pytest.mark.parametrize("text", ["", "[]", "decisions:", "# none yet"])
def test_an_empty_file_holds_no_decisions(load, text):
    assert load(text) == ()


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (f"- {{{SIGNED}}}", "say what it covers"),
        (f"- {{rule: D07, event: [], {SIGNED}}}", "`event` is empty"),
        (f"- {{rule: D07, rules: D10, {SIGNED}}}", "given twice"),
        (f"- {{rule: D07, evnt: purchase, {SIGNED}}}", 'Did you mean "event"?'),
        (f"- {{rule: completeness, {SIGNED}}}", "not the code of a rule"),
        (f"- {{rule: D07, fixed_in: soon, {SIGNED}}}", "not an app version"),
        (f"- {{rule: D07, severity: PASS, {SIGNED}}}", "'WARN' or 'INFO'"),
        ("- {rule: D07, owner: ana, reason: Known, expires: 05/01/2027}", '"05/01/2027"'),
        ("- {rule: D07, owner: ana, reason: Known}", '"expires" is missing'),
        ("- {rule: D07, owner: ana, reason: ' ', expires: 2026-11-03}", "reason"),
    ],
)
def test_a_mistake_is_told_with_its_line(load, text, told):
    with pytest.raises(InputError) as raised:
        load(text)
    assert "line 1" in str(raised.value)
    assert told in str(raised.value)
