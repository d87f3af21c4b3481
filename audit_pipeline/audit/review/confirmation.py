"""When a defect counts as fixed. One that could not be looked for never does."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from audit_pipeline.audit.review.coverage import CheckedSubjects
from audit_pipeline.audit.review.timeline import Timeline
from audit_pipeline.events.tool_days import ToolDays
from audit_pipeline.findings.decisions import is_about_a_decision
from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.history import Case
from audit_pipeline.project.calendar import Calendar, Period
from audit_pipeline.rules.classify import is_against_status, is_by_day, is_silence, kind_of
from audit_pipeline.rules.kind import Defect
from audit_pipeline.wording import counted

CLEAN_DAYS, CLEAN_ROWS = 7, 1000
"""A fix is confirmed by whichever of these comes later."""
SOURCE_ROWS = 100
"""Of those rows, this many must come from the source that had the defect."""


@dataclass(frozen=True)
class Confirmation:
    calendar: Calendar
    tools: Mapping[str, ToolDays]
    window: CheckedSubjects
    recent: CheckedSubjects
    timelines: Mapping[str, Timeline]
    """Of the defects that this audit found."""

    def __call__(self, case: Case) -> str | None:
        finding, tool = case.finding, self.tools.get(case.finding.tool)
        timeline = self.timelines.get(finding.id)
        if not (is_about_a_decision(finding) or self.window.includes(finding)):
            return None
        if self._has_only_aged(case):
            return None
        if tool and kind_of(finding).defect is Defect.UNSEEN_PROPERTY and _is_still_unseen(case, tool):
            return None
        if not (case.is_dated and tool):
            is_gone = not timeline and self.calendar.window.end > case.last_day
            return f"The audit of {self.calendar.as_of} no longer finds it." if is_gone else None
        if timeline and (timeline.goes_on is not False or timeline.is_rare):
            return None
        event = tool.plan.by_canonical_name.get(finding.event)
        if not timeline and is_silence(finding) and not (event and event.is_active):
            return "The plan no longer expects this event."

        end = self.calendar.as_of if self.recent.includes(finding) else self.calendar.window.end
        days = [day for day in tool.days_after(case.last_day) if day <= end]
        if len(days) < CLEAN_DAYS:
            return None
        proof = f"Not found on the {len(days):,} days from {Period(days[0], days[-1])}"
        if not _needs_rows(finding, tool):
            return f"{proof}."
        # A source that the plan does not list is fixed by sending nothing.
        source = finding.source if event and finding.source in (event.sources or [finding.source]) else ""
        tallies = tool.rows_of(finding.event), tool.rows_of(finding.event, source)
        rows, of_source = (sum(tally.days.get(day, 0) for day in days) for tally in tallies)
        is_out_of_sight = case.last_day < self.calendar.lookback_start
        if (rows >= CLEAN_ROWS and of_source >= SOURCE_ROWS) or (of_source and is_out_of_sight):
            return f"{proof}, which had {counted(rows, 'row')} of {finding.event}."
        return None

    def _has_only_aged(self, case: Case) -> bool:
        """Time does not deliver a missing day, or undo a change whose level has become the usual one."""
        finding, tool = case.finding, self.tools.get(case.finding.tool)
        if finding.band:
            return finding.id not in self.timelines
        if not (is_by_day(finding) and case.is_dated):
            return False
        days = Period(finding.since or case.last_day, case.last_day).days
        is_missing = (
            tool is not None and finding.unit == "days" and tool.window.export.missing_days & set(days)
        )
        return bool(is_missing) or case.last_day < self.calendar.window.start


def _is_still_unseen(case: Case, tool: ToolDays) -> bool:
    """Its finding also goes when the rows are too few to tell, so the property itself must have arrived."""
    finding = case.finding
    subject = finding.aspect or "event", finding.property
    has_arrived = {
        event.planned.name: _has_arrived(tool, event.name, prop.slot, case.last_day)
        for event in tool.plan.with_traits
        if event.is_active and finding.event in ("", event.planned.name)
        for prop in event.properties
        if (prop.planned.scope, prop.name) == subject and prop.planned.is_optional
    }
    lacking = {name for name, arrived in has_arrived.items() if not arrived}
    if any(has_arrived.values()):  # it is planned for every event, and a quiet one may never show it
        return any(tool.rows_of(name).total >= CLEAN_ROWS for name in lacking - tool.window.traits.keys())
    return bool(lacking)


def _has_arrived(tool: ToolDays, event: str, slot: tuple[str, str], since: date) -> bool:
    counts = (inventory.stats_of(event) for inventory in (tool.window, tool.recent) if inventory)
    found = (stats.properties.get(slot) for stats in counts if stats)
    return any(one and one.present and one.last_day and one.last_day >= since for one in found)


def _needs_rows(finding: Finding, tool: ToolDays) -> bool:
    is_about_rows = kind_of(finding).has_observed_name or is_against_status(finding) or is_by_day(finding)
    return not is_about_rows and finding.event in tool.plan.by_canonical_name
