"""Takes the rules' findings through each step of the review, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain

from audit_pipeline.audit.review.causes import cause_notes
from audit_pipeline.audit.review.confirm_sql import confirm_sql
from audit_pipeline.audit.review.confirmation import Confirmation
from audit_pipeline.audit.review.coverage import CheckedSubjects
from audit_pipeline.audit.review.ownership import with_owners
from audit_pipeline.audit.review.producers import SecondProducer, second_producers
from audit_pipeline.audit.review.requests import change_requests
from audit_pipeline.audit.review.segments import with_segments
from audit_pipeline.audit.review.timeline import Timeline, timeline_of, with_known_start, with_rises
from audit_pipeline.audit.review.tracking import known_cases, observation_of, track, with_status
from audit_pipeline.errors import SourceError
from audit_pipeline.events.tool_days import ToolDays
from audit_pipeline.findings.decision_sizes import AUDIT
from audit_pipeline.findings.decisions import check_decisions
from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.history import changes
from audit_pipeline.findings.result import AuditResult
from audit_pipeline.project.calendar import ONE_DAY
from audit_pipeline.runs.decisions import decided, decisions_for
from audit_pipeline.runs.run import Run


def review(
    run: Run, findings: Sequence[Finding], recent: Sequence[Finding], tools: Mapping[str, ToolDays]
) -> AuditResult:
    """Takes the rules' findings on the window and on the recent days, and updates the history."""
    today, decisions = run.calendar.as_of, decisions_for(run, [*findings, *recent])
    coverage = CheckedSubjects(findings), CheckedSubjects(recent)
    timelines = _timelines(run, (findings, recent), coverage, tools)
    producers = [second_producers(found) for found in (findings, recent)]
    both = with_owners([*findings, *recent], run.project, tools)
    errors: tuple[str, ...] = ()
    try:
        both = decided(run, both, AUDIT)
    except SourceError as error:
        errors = (f"The decisions were not applied. {error}",)
    findings, recent = (
        _explained(found, timelines, by, tools)
        for found, by in zip((both[: len(findings)], both[len(findings) :]), producers, strict=True)
    )
    findings = with_segments(run, findings, run.calendar.window)
    recent = with_segments(run, recent, run.calendar.recent)
    findings = [*findings, *check_decisions([*findings, *recent], decisions, today)]

    in_window, in_recent = ({one.id: one for one in found if one.is_flagged} for found in (findings, recent))
    timelines |= {id: Timeline() for id in in_window if id not in timelines}
    observations = [
        observation_of(run, in_window.get(id), in_recent.get(id), timelines[id], tools) for id in timelines
    ]
    history = None
    try:
        if not _is_ahead_of_time(run, tools):
            confirm = Confirmation(run.calendar, tools, *coverage, timelines)
            history = track(run, {"window": findings, "recent": recent}, observations, confirm)
    except SourceError as error:
        errors += (f"The history was not brought up to date. {error}",)

    cases, previous = (history.cases, history.previous_as_of) if history else ({}, None)
    findings, recent = with_status(findings, cases, run), with_status(recent, cases, run)
    worst = {one.id: one for one in sorted((*recent, *findings), key=lambda one: -one.severity.rank)}
    query_for = partial(confirm_sql, run, tools, timelines)
    # A request's query is made from the source's tables, which a replayed morning does not open.
    requests = (
        ()
        if run.is_replay
        else change_requests(worst.values(), timelines, chain(*producers), tools, query_for)
    )
    return AuditResult(
        run_id=run.id,
        name=run.project.config.name,
        finished_at=datetime.now(UTC),
        calendar=run.calendar,
        findings=findings,
        recent=recent,
        changes=tuple(changes(cases, today, is_first=previous is None)),
        previous_as_of=previous,
        change_requests=tuple(requests),
        errors=errors,
    )


def _timelines(
    run: Run,
    findings: Sequence[Sequence[Finding]],
    coverage: Sequence[CheckedSubjects],
    tools: Mapping[str, ToolDays],
) -> dict[str, Timeline]:
    """By the id of each defect. The arguments hold the window first, and then the recent days."""
    periods = run.calendar.window, run.calendar.recent
    by_id = [{finding.id: finding for finding in found} for found in findings]
    defects = {id: finding for found in by_id for id, finding in found.items() if finding.is_flagged}
    timelines = {}
    for id, finding in defects.items():
        results = {
            period: found.get(id)
            for period, found, covered in zip(periods, by_id, coverage, strict=True)
            if (id in found and found[id].is_flagged) or covered.includes(finding)
        }
        timelines[id] = timeline_of(finding, results, tools.get(finding.tool))
    cases, timelines = known_cases(run), with_rises(timelines, defects, run.calendar)
    return {id: with_known_start(timeline, cases.get(id)) for id, timeline in timelines.items()}


def _explained(
    findings: Sequence[Finding],
    timelines: Mapping[str, Timeline],
    producers: Sequence[SecondProducer],
    tools: Mapping[str, ToolDays],
) -> list[Finding]:
    shared = {finding.id: producer.note for producer in producers for finding in producer.findings}

    def explain(finding: Finding) -> Finding:
        timeline = timelines[finding.id] if finding.is_flagged else Timeline()
        notes = [shared[finding.id]] if finding.id in shared else []
        if tool := tools.get(finding.tool):
            notes += cause_notes(finding, timeline, tool)
        return replace(
            finding,
            since=finding.since or timeline.since,
            still_happening=timeline.goes_on,
            course=timeline.course,
            notes=(*notes, *finding.notes),
        )

    return list(map(explain, findings))


def _is_ahead_of_time(run: Run, tools: Mapping[str, ToolDays]) -> bool:
    """A mistyped date in the future would hold the history, and every alert, until that day came."""
    newest = [tool.complete_days[-1] for tool in tools.values() if tool.complete_days]
    has_data = any(day >= run.calendar.last_final_day for day in newest)
    return run.calendar.as_of > run.now.date() + ONE_DAY and not has_data
