"""SRC-01: the export has every day."""

from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Export
from audit_pipeline.findings.finding import FAIL, INFO, PASS, Finding
from audit_pipeline.findings.tally import Tally
from audit_pipeline.project.calendar import Period
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, listed, percent


def check(export: Export, period: Period) -> Iterator[Finding]:
    delivered = [day for day in period.days if day in export.rows_by_day]
    if missing := [day for day in period.days if day in export.missing_days]:
        yield Finding(
            FAIL,
            f"The export has no rows for {counted(len(missing), 'day')}: {listed(missing)}.",
            affected=len(missing),
            unit="days",
            denominator=len(period),
            last_seen=max((day for day in export.rows_by_day if day <= period.end), default=None),
            since=missing[0],
            tally=Tally(len(missing), dict.fromkeys(missing, 1)),
            base=Tally(len(missing) + len(delivered), dict.fromkeys(sorted([*missing, *delivered]), 1)),
        )
    provisional = [day for day in delivered if day in export.provisional_days]
    if provisional and period.kind == "window":
        yield Finding(
            INFO, f"Provisional, and may still change: {listed(provisional)}.", aspect="provisional"
        )
    if excluded := sum(export.excluded_by_day.get(day, 0) for day in delivered):
        rows = sum(export.rows_by_day[day] for day in delivered)
        message = (
            f"{counted(excluded, 'row')} of test traffic ({percent(excluded, rows)}): left out of every rule."
        )
        yield Finding(INFO, message, aspect="excluded", affected=excluded, unit="rows", denominator=rows)
    if any(export.rows_by_day[day] for day in delivered):
        late = f" It begins on {delivered[0]}." if min(export.rows_by_day) > period.start else ""
        yield Finding(
            PASS, f"The export has {counted(len(delivered), 'day')} up to {delivered[-1]}, with no gap.{late}"
        )


RULE = Rule(
    code="SRC-01",
    name="Export gaps",
    evidence=ToolEvidence,
    check=check,
    summary="The tool's export has rows for every day since it began.",
    why="A missing day lowers every total, and would otherwise look like every event stopping at once.",
    verdicts=(
        "One FAIL that counts the missing days. Days before the export began are not missing, nor are today "
        "and yesterday. INFO lines give the provisional days and the excluded test traffic."
    ),
    bad_example="There is no table for the 14th or the 15th.",
    good_example="The export was switched on ten days ago, and has had a table every day since.",
    disposition="Check the export's link, billing and quota, and load the missing days if the vendor still has them.",
)
