"""An override or a decision holds while its defect is about as large as when it was accepted."""

import json
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

import pytest

from audit_pipeline.findings.decision_sizes import AUDIT
from audit_pipeline.findings.finding import FAIL, WARN, Finding
from audit_pipeline.findings.size import HOURS, Size, accepted_size
from audit_pipeline.findings.tally import Tally
from audit_pipeline.gate.check_events import check_rules
from audit_pipeline.gate.override import draft_override, grant_override
from audit_pipeline.gate.verdict import judge
from audit_pipeline.gate.verdict_draft import VerdictDraft
from audit_pipeline.outputs.build import without_dagster
from audit_pipeline.outputs.records import Override
from audit_pipeline.runs.decisions import decided
from audit_pipeline_tests.support.exports import days_to, deal, write_ga4

TODAY = date(2026, 11, 20)
NOW = datetime.combine(TODAY, time(6), UTC)
DAY = timedelta(days=1)


def sample(affected, rows):
    return Size(affected, rows, "rows", is_sample=True)


@pytest.mark.parametrize(
    ("accepted", "now", "has_grown"),
    [
        (sample(18, 300), sample(10, 100), False),
        (sample(18, 300), sample(25, 100), True),
        (sample(18, 300), sample(2, 5), False),
        (sample(18, 300), sample(5, 5), True),
        (sample(600, 1000), sample(900, 1000), True),
        (sample(90, 100), sample(1000, 1000), True),
        (sample(100, 100), sample(1000, 1000), False),
        (Size(1, 1000), Size(2, 1000), False),
        (Size(1, 3), Size(3, 3), True),
        (Size(25, unit=HOURS), Size(30, unit=HOURS), False),
        (Size(25, unit=HOURS), Size(200, unit=HOURS), True),
    ],
)
def test_growth_is_told_from_chance(accepted, now, has_grown):
    assert now.has_outgrown(accepted) == has_grown


def test_a_late_table_may_age_while_its_override_lasts():
    assert not Size(97, unit=HOURS).has_outgrown(Size(25, unit=HOURS), elapsed=3 * DAY)


def test_a_small_day_is_what_was_accepted_only_when_it_is_beyond_chance():
    assert accepted_size([sample(3, 5), sample(20, 100)]) == sample(20, 100)
    assert accepted_size([sample(90, 100), sample(100, 300)]) == sample(90, 100)


def test_an_override_of_one_repeated_key_does_not_cover_a_table_of_them(upload):
    upload.configure(build=None).load(ids=[1, *range(1, 50)])
    draft = draft_override("Ada", "known", "12h", datetime.now(UTC))
    assert grant_override(upload.project, "upload", "a-run", without_dagster, draft)[1].is_open
    upload.load(ids=[1] * 50)
    with upload.run() as run:
        [reason] = judge(run, "upload").standing
    assert "The override by Ada accepted 2%" in reason.remedy


def test_an_override_that_was_stored_without_sizes_holds_until_it_expires(upload):
    gap = Finding(FAIL, "Missing.", "D07", affected=9, denominator=10)
    upload.records.add_override(Override("Ada", "known", NOW, NOW + DAY, {f"{gap.id} defect": "Missing."}))
    with upload.run(NOW) as run:
        case = VerdictDraft(run, "upload", NOW)
        case.close(gap)
        case.apply_overrides()
    assert case.verdict().label == "overridden"


def decide(upload, **more):
    decision = {"rule": "D07", "owner": "Ada", "reason": "known", "expires": "2027-01-01"} | more
    (upload.folder / "decisions.yaml").write_text(json.dumps([decision]))
    upload.sections["decisions"] = "decisions.yaml"
    return upload.configure()


def gap(*lacking, last=TODAY - DAY, source="web"):
    """Of 100 rows on each day."""
    days = days_to(last, len(lacking))
    tally = Tally(sum(lacking), dict(zip(days, lacking, strict=True)))
    base = Tally(100 * len(days), dict.fromkeys(days, 100))
    found = Finding(FAIL, "Missing.", "D07", "ga4", "purchase", "value", source, tally=tally, base=base)
    return replace(found, affected=tally.total, denominator=base.total)


def applied(upload, *findings, applier=AUDIT):
    with upload.run(NOW) as run:
        return decided(run, findings, applier)


def test_a_decision_keeps_the_size_that_it_first_met(upload):
    decide(upload)
    for lacking, severity in [((6, 6, 6), WARN), ((6, 9, 8), WARN), ((0, 0, 30), FAIL), ((6, 6, 6), WARN)]:
        [finding] = applied(upload, gap(*lacking))
        assert (finding.severity, bool(finding.citation)) == (severity, severity is WARN)
    [finding] = applied(upload, gap(6, 6, 100), applier="upload")
    assert finding.notes == ("The decision by Ada accepted 6%, and this has reached 100%.",)
    assert applied(upload, gap(100, 100, 100, source="ios"))[0].severity is FAIL
    assert applied(decide(upload, expires="2027-02-01"), gap(6, 6, 100))[0].severity is WARN


def test_days_from_before_a_gate_first_applied_it_are_not_growth(upload):
    applied(decide(upload), gap(6, 6, 6), applier="upload")
    assert applied(upload, gap(50, 50, 50, last=TODAY - 4 * DAY))[0].severity is WARN


def test_a_decision_with_a_max_share_holds_up_to_it(upload):
    decide(upload, max_share="50%")
    severities = [applied(upload, gap(lacking))[0].severity for lacking in (51, 6, 50)]
    assert severities == [FAIL, WARN, WARN]


def test_the_max_share_of_an_output_wins_over_a_decision(upload):
    (upload.folder / "events.csv").write_text("event\npurchase\n")
    (upload.folder / "properties.csv").write_text("event,property,required\npurchase,value,yes\n")
    rows = deal(100, "purchase", TODAY - DAY, value=lambda n: None if n < 30 else 9)
    upload.sections = {
        "plan": {"events": "events.csv", "properties": "properties.csv"},
        "tools": {"ga4": write_ga4(upload.folder, rows)},
    }
    for max_share, reasons in ((None, 0), (10, 1)):
        decide(upload).configure(requires={"rules": "D07", "max_share": max_share})
        with upload.run(NOW) as run:
            check_rules(case := VerdictDraft(run, "upload", NOW))
        assert len(case.reasons) == reasons


def test_a_dry_run_does_not_set_the_size_of_a_decision(upload):
    (upload.folder / "events.csv").write_text("event\npurchase\n")
    (upload.folder / "properties.csv").write_text("event,property,required\npurchase,value,yes\n")
    rows = deal(100, "purchase", TODAY - DAY, value=lambda n: None if n < 30 else 9)
    upload.sections = {
        "plan": {"events": "events.csv", "properties": "properties.csv"},
        "tools": {"ga4": write_ga4(upload.folder, rows)},
    }
    with decide(upload).configure(requires={"rules": "D07"}).run(NOW) as run:
        judge(run, "upload", is_preview=True)
        before = set(upload.project.state.root.rglob("*.json"))
        judge(run, "upload")
    assert set(upload.project.state.root.rglob("*.json")) > before
