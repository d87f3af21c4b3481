"""SRC-02: GA4's daily export stays under its limit."""

from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Export
from audit_pipeline.findings.finding import FAIL, PASS, WARN, Finding
from audit_pipeline.findings.tally import Tally
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.base import Percent
from audit_pipeline.project.config.tools import Tool
from audit_pipeline.rules.grading import share
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.wording import counted, percent


class Limits(Thresholds):
    near_pct: Percent = 90
    """WARN for a day with this share of the tool's `daily_export_limit`, or more."""


def check(export: Export, profile: Tool, period: Period, thresholds: Limits) -> Iterator[Finding]:
    rows = {day: total for day, total in export.rows_by_day.items() if day in period}
    if not any(rows.values()):
        return
    limit, busiest = profile.daily_export_limit, max(rows, key=rows.__getitem__)
    peak = f"The busiest day, {busiest}, had {rows[busiest]:,} events: {percent(rows[busiest], limit)} of the limit."
    if not (near := [day for day, total in rows.items() if share(total, limit) >= thresholds.near_pct]):
        yield Finding(PASS, f"None of {counted(len(rows), 'day')} came near the daily export limit. {peak}")
        return
    over = [day for day in near if rows[day] >= limit]
    # A paused daily export leaves no table, or only the streamed one.
    lost = export.missing_days | export.partial_days if period.kind == "window" else export.missing_days
    is_paused = bool(over) and any(over[0] < day <= period.end for day in lost)
    pause = " Daily tables are missing after that, so Google may have paused the export." if is_paused else ""
    yield Finding(
        FAIL if is_paused else WARN,
        f"{counted(len(near), 'day')} came near or over the daily export limit of {limit:,} events. {peak}{pause}",
    ).counting(Tally(len(near), dict.fromkeys(near, 1)), Tally(len(rows), dict.fromkeys(rows, 1)), "days")


RULE = Rule(
    code="SRC-02",
    name="GA4 daily export limit",
    evidence=ToolEvidence,
    check=check,
    tool_types=("ga4",),
    summary="No day comes near the number of events that GA4's daily export allows.",
    why="Google pauses the daily export of a standard property that stays over the limit, and never fills the gap.",
    verdicts="WARN for days near or over the limit. FAIL when daily tables are missing after a day over it.",
    bad_example="A standard property exports 1,040,000 events a day.",
    good_example="The busiest day has 400,000 events.",
    disposition="Filter events out of the export or stream it. For Analytics 360, set the tool's `daily_export_limit`.",
)
