"""Adds an audit to the history, unless it is of an earlier date than the history's."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from audit_pipeline.audit.review.timeline import Timeline
from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.history import QUIET, Cases, Confirm, Notice, Observation, advance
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
from audit_pipeline.runs.run import Run

NEW_NORMAL = timedelta(weeks=5)
HOLIDAY = timedelta(days=3)
"""From the first low day of a long weekend to its last."""


def observation_of(
    run: Run, window: Finding | None, recent: Finding | None, timeline: Timeline
) -> Observation:
    """Takes the finding on the recent days, unless the window shows the same episode as worse."""
    calendar, finding = run.calendar, window or recent
    assert finding
    is_new_episode = timeline.latest_since is not None and timeline.latest_since > calendar.window.end
    if recent and (is_new_episode or recent.severity.rank <= finding.severity.rank):
        note = f"Provisional: counted on the days from {calendar.recent.start}."
        finding = recent if is_silence(recent) else replace(recent, notes=(*recent.notes, note))
    last_day = timeline.last_day or (calendar.window.end if window else calendar.as_of)
    minimum_sample = run.project.config.window.minimum_sample
    finding = replace(finding, since=timeline.latest_since or finding.since)
    return Observation(
        finding,
        last_day,
        is_worth_alerting=is_worth_alerting(finding),
        is_dated=timeline.last_day is not None,
        is_fresh=finding is not window or timeline.last_day is None,
        has_jumped=timeline.days is not None and timeline.days.has_leapt(minimum_sample),
        has_collapsed=_has_collapsed(finding),
        story=_story(finding),
    )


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
            if before.is_at(calendar) and before.data_version == version:
                return before
            previous = before.previous_as_of if before.as_of == calendar.as_of else before.as_of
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


def _has_collapsed(finding: Finding) -> bool:
    """The latest low day of a tool or source is under half of the lowest in the two weeks before it."""
    if finding.event or not (is_shortfall(finding) and finding.course and finding.course.affected):
        return False
    lost, usual = finding.course.affected, finding.course.rows
    *earlier, latest = (1 - lost[day] / usual[day] for day in sorted(lost) if max(lost) - day <= 2 * QUIET)
    return bool(earlier) and 2 * latest < min(earlier)


def _story(finding: Finding) -> str:
    """Relates a drop to the stop that follows it, and one shared property's defects on all events."""
    if is_shortfall(finding):
        return f"{finding.tool}/{finding.event}"
    if kind_of(finding).is_shared_property:
        return "/".join((finding.tool, finding.rule, finding.property, finding.aspect, finding.owner))
    return ""


def _is_worth_sending(notice: Notice, cases: Cases) -> bool:
    """The end of a spike, a day's dip or a holiday is not alerted as a fix, nor is a new normal."""
    finding = notice.finding
    if notice.turn != "fixed" or not is_volume_change(finding) or not finding.since:
        return True
    shortest = ONE_DAY if finding.event else HOLIDAY + ONE_DAY
    return is_shortfall(finding) and shortest <= cases[finding.id].last_day - finding.since < NEW_NORMAL


def _version(findings: Iterable[Finding]) -> str:
    figures = sorted(f"{one.id} {one.severity} {one.affected} {one.denominator}" for one in findings)
    return hashlib.sha256("\n".join(figures).encode()).hexdigest()
