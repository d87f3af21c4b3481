"""Adds an audit to the history, unless it is of an earlier date than the history's."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from audit_pipeline.audit.review.timeline import Timeline
from audit_pipeline.events.inventory.model import Inventory
from audit_pipeline.events.tool_days import ToolDays
from audit_pipeline.findings.finding import FAIL, Finding
from audit_pipeline.findings.history import Cases, Confirm, Notice, Observation, advance
from audit_pipeline.findings.history_store import (
    MOST_BATCHES,
    AlertBatch,
    History,
    load_history,
    save_history,
)
from audit_pipeline.findings.subjects import configured
from audit_pipeline.project.calendar import ONE_DAY
from audit_pipeline.rules.classify import (
    is_shortfall,
    is_silence,
    is_volume_change,
    is_worth_alerting,
    kind_of,
)
from audit_pipeline.runs.evidence import or_missing
from audit_pipeline.runs.run import Run

HOLIDAY = timedelta(days=3)
"""From the first low day of a long weekend to its last."""


def observation_of(
    run: Run,
    window: Finding | None,
    recent: Finding | None,
    timeline: Timeline,
    tools: Mapping[str, ToolDays],
) -> Observation:
    """Takes the finding on the recent days, unless the window shows the same episode as worse."""
    calendar, finding = run.calendar, window or recent
    assert finding
    is_new_episode = timeline.since is not None and timeline.since > calendar.window.end
    if recent and (is_new_episode or recent.severity.rank <= finding.severity.rank):
        note = f"Provisional: counted on the days from {calendar.recent.start}."
        finding = recent if is_silence(recent) else replace(recent, notes=(*recent.notes, note))
    last_day = timeline.last_day or (calendar.window.end if window else calendar.as_of)
    finding = replace(finding, since=timeline.since or finding.since)
    earlier_kinds: tuple[str, ...] = ()
    kinds = earlier_kinds
    if kind_of(finding).is_personal and (tool := tools.get(finding.tool)):
        earlier_kinds = _personal_kinds(finding, tool, tool.window)
        kinds = (*earlier_kinds, *_personal_kinds(finding, tool, tool.recent))
    return Observation(
        finding,
        last_day,
        is_worth_alerting=is_worth_alerting(finding),
        is_dated=timeline.last_day is not None,
        rise=timeline.rise if recent or finding.severity is FAIL else None,
        personal_kinds=kinds,
        earlier_kinds=earlier_kinds,
        story=_story(finding),
    )


def known_cases(run: Run) -> Cases:
    """None for an audit of an earlier date. `track` reports a history that cannot be read."""
    history = or_missing(lambda: load_history(run.project.state))
    return history.cases if isinstance(history, History) and not history.is_later_than(run.calendar) else {}


def track(
    run: Run, findings: Mapping[str, Sequence[Finding]], observations: Sequence[Observation], confirm: Confirm
) -> History | None:
    """The history as of this audit, or None when it has moved past it. `findings` is by period."""
    state, calendar = run.project.state, run.calendar
    everything = [finding for found in findings.values() for finding in found]
    version = _version(everything)
    subjects = configured(run.project.config, run.project.folder, calendar.as_of, everything)
    with state.lock("history"):
        before = load_history(state)
        if before and before.is_later_than(calendar):
            return None
        previous = None
        if before:
            previous = (before.as_of == calendar.as_of and before.previous_as_of) or before.as_of
            if before.is_at(calendar) and before.data_version == version:
                return replace(before, previous_as_of=previous)
            before = before.for_subjects(subjects, everything)
            subjects = before.subjects
        cases, turns = advance(
            before.cases if before else {}, observations, confirm, calendar, is_first=not before
        )
        bulletins = before.bulletins if before else ()
        if notices := tuple(notice for notice in turns if _is_worth_sending(notice, cases)):
            routes = tuple(run.project.config.alerts.routes)
            bulletins = (*bulletins, AlertBatch(run.id, routes, notices, not before))[-MOST_BATCHES:]
        history = History(
            calendar.as_of, calendar.window.end, version, dict(cases), bulletins, previous, subjects
        )
        rows = {period: with_status(found, cases, run) for period, found in findings.items()}
        save_history(state, history, run.id, rows)
    return history


def with_status(findings: Iterable[Finding], cases: Cases, run: Run) -> tuple[Finding, ...]:
    return tuple(
        replace(finding, status=cases[finding.id].status(run.calendar.as_of))
        if finding.is_flagged and finding.id in cases
        else finding
        for finding in findings
    )


def _personal_kinds(finding: Finding, tool: ToolDays, inventory: Inventory | None) -> tuple[str, ...]:
    event = inventory and inventory.stats_of(tool.plan.name_in_tool(finding.event))
    slot = finding.aspect or "event", tool.plan.key_in_tool(finding.event, finding.property)
    stats = event.properties.get(slot) if event else None
    return stats.personal_kinds if stats else ()


def _story(finding: Finding) -> str:
    """Relates a drop to the stop that follows it, and one shared property's defects on all events."""
    if is_shortfall(finding):
        return f"{finding.tool}/{finding.event}"
    if kind_of(finding).is_shared_property:
        return "/".join((finding.tool, finding.rule, finding.property, finding.aspect, finding.owner))
    return ""


def _is_worth_sending(notice: Notice, cases: Cases) -> bool:
    """The end of a spike, a day's dip or a holiday is not alerted as a fix."""
    finding = notice.finding
    if notice.turn != "fixed" or not is_volume_change(finding) or not finding.since:
        return True
    shortest = ONE_DAY if finding.event else HOLIDAY + ONE_DAY
    return is_shortfall(finding) and shortest <= cases[finding.id].last_day - finding.since


def _version(findings: Iterable[Finding]) -> str:
    figures = sorted(f"{one.id} {one.severity} {one.affected} {one.denominator}" for one in findings)
    return hashlib.sha256("\n".join(figures).encode()).hexdigest()
