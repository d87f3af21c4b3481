"""What closes a gate whichever rules are named: an export or a required event that no longer arrives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.findings.finding import FAIL, Finding
from audit_pipeline.findings.tally import add_up
from audit_pipeline.project.calendar import ONE_DAY
from audit_pipeline.rules.drift import d01_planned_unseen
from audit_pipeline.rules.loads import src01_export_gaps
from audit_pipeline.rules.monitors import vol01_volume
from audit_pipeline.rules.monitors.vol01_collapse import collapse
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.evidence import Missing

STOPS, GAPS, VOLUME = d01_planned_unseen.RULE, src01_export_gaps.RULE, vol01_volume.RULE
MOST_DAYS_BEHIND = 3
"""A tool's last day with data may be this old: yesterday's export can be late, and two more days are no stop."""


def stops(evidence: ToolEvidence, last_day: date, complete_days: Sequence[date]) -> Iterator[Finding]:
    """`evidence` runs from the window's first day to today, and is focused on one requirement."""
    if last_day < evidence.calendar.as_of - ONE_DAY * MOST_DAYS_BEHIND:
        message = f"The export has no rows after {last_day}."
        yield Finding(FAIL, message, GAPS.code, evidence.subject, disposition=GAPS.disposition)
    focus, planned = evidence.focus, evidence.optional_plan.by_canonical_name
    for event in (name for name in focus.events if name in planned):
        sources = planned[event].sources
        # Where several sources are named, one that goes on must not hide one that has stopped.
        apart = [(one,) for one in focus.sources if not sources or one in sources]
        for some in dict.fromkeys([focus.sources, *apart]):
            narrowed = replace(focus, events=(event,), sources=some)
            yield from _of_event(
                ToolEvidence(evidence.run, evidence.subject, evidence.period, narrowed), complete_days
            )


def _of_event(evidence: ToolEvidence, complete_days: Sequence[date]) -> Iterator[Finding]:
    """Whatever its tier, and under both names of a rename."""
    if isinstance(inventory := evidence.inventory, Missing):
        return
    [event], sources, period = evidence.focus.events, evidence.focus.sources, evidence.period
    seen = [stats for name, stats in inventory.events.items() if name in evidence.optional_plan.by_name]
    found = [one for one in run_rule(STOPS, evidence) if one.event == event and one.last_seen]
    if not (found or any(stats.rows for stats in seen)):
        found = [Finding(FAIL, f"{event} has no rows from {period}.", STOPS.code)]
    found = [replace(stop, disposition=STOPS.disposition) for stop in found]
    if all(stop.source for stop in found):
        rows = add_up(stats.history for stats in seen).days
        if drop := collapse(event, rows, complete_days):
            found.append(replace(drop, rule=VOLUME.code, aspect="drop", disposition=VOLUME.disposition))
    only_source = sources[0] if len(sources) == 1 else ""
    for one in found:
        yield replace(
            one, severity=FAIL, tool=evidence.subject, event=event, source=one.source or only_source
        )
