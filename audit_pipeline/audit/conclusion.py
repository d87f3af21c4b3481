"""Combines an audit's findings, writes its files and sends its alerts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from audit_pipeline.alerts.deliver import send_alerts
from audit_pipeline.audit.judging import judged, steps_of
from audit_pipeline.audit.retention import prune
from audit_pipeline.audit.review.reviewing import review
from audit_pipeline.errors import SourceError
from audit_pipeline.events.days import refreshed
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.day_store import day_stores
from audit_pipeline.events.tool_days import ToolDays
from audit_pipeline.findings.audits import LAST_FILE
from audit_pipeline.findings.result import AuditResult, GateSummary, ToolSummary
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import Project
from audit_pipeline.report.files import render_files
from audit_pipeline.report.matrix import cross_tool_matrix
from audit_pipeline.runs.evidence import Missing, or_missing
from audit_pipeline.runs.run import Run
from audit_pipeline.wording import USUAL_CONFIG


@dataclass(frozen=True)
class AuditFiles:
    result: AuditResult
    files: dict[str, bytes]
    """By name."""
    folder: str
    """Where the state keeps them. Empty when they could not be written there."""
    warnings: tuple[str, ...]
    """About alerts that were not sent, and old days that were not removed."""


def conclude(run: Run, gates: Sequence[GateSummary] = ()) -> AuditResult:
    config = run.project.config
    steps = [judged(run, step) for step in steps_of(config)]
    tools = {key: days for key in config.tools if (days := _days(run, key))}
    findings = [finding for step in steps for finding in step.findings]
    reviewed = review(run, findings, [finding for step in steps for finding in step.recent], tools)
    summaries = tuple(tool_summary(run, key) for key in config.tools)
    errors = [error for step in steps for error in step.errors]
    errors += [*(tool.error for tool in summaries if tool.error), *reviewed.errors]
    return replace(
        reviewed,
        tools=summaries,
        gates=tuple(gates),
        matrix=cross_tool_matrix(reviewed.findings, tools),
        charts=tuple(chart for step in steps for chart in step.charts),
        warehouses=tuple(run.connections.use()),
        errors=tuple(dict.fromkeys(errors)),
        config=USUAL_CONFIG if run.project.path == USUAL_CONFIG.absolute() else run.project.path,
    )


def deliver(run: Run, result: AuditResult) -> AuditFiles:
    state, files = run.project.state, render_files(result)
    folder = str(state.root / "runs" / run.id)
    try:
        for name, content in files.items():
            state.write(f"runs/{run.id}/{name}", content)
    except SourceError as error:
        folder, result = "", replace(result, errors=tuple(dict.fromkeys([*result.errors, str(error)])))
        files = render_files(result)
    return AuditFiles(result, files, folder, (*send_alerts(run.project, result), *_drop_old_files(run)))


def has_report(project: Project, run_id: str) -> bool:
    """Whether the run got as far as its last file. False when the state cannot be read."""
    return isinstance(or_missing(lambda: project.state.read(f"runs/{run_id}/{LAST_FILE}")), bytes)


def _drop_old_files(run: Run) -> list[str]:
    """No hash outlives the lookback, even of a tool that is no longer read. Returns the problems to show."""
    state, today = run.project.state, Calendar.of(run.project.config.window, run.now.date())
    try:
        state.sweep()
        for store in day_stores(state):
            store.drop_abandoned(min(today.lookback_start, run.calendar.lookback_start))
        prune(run.project, run.project.config.retention, run.now)
    except SourceError as error:
        return [f"Old days or reports were not removed. {error}"]
    return []


def tool_summary(run: Run, key: str) -> ToolSummary:
    evidence = ToolEvidence(run, key, run.calendar.window)
    summary = ToolSummary(key, evidence.profile.type, evidence.profile.timezone)
    if isinstance(inventory := evidence.inventory, Missing):
        return replace(summary, error=str(inventory))
    if inventory.is_listing or isinstance(days := refreshed(run, key), Missing):
        return replace(summary, rows=inventory.rows)
    export = inventory.export
    return replace(
        summary,
        rows=inventory.rows,
        excluded_rows=sum(rows for day, rows in export.excluded_by_day.items() if day in evidence.period),
        rows_by_day=export.rows_by_day,
        provisional_days=tuple(sorted(export.provisional_days)),
        days_read=len(days.days_read),
        days_reused=len(days.labels) - len(days.days_read),
    )


def _days(run: Run, key: str) -> ToolDays | None:
    window = ToolEvidence(run, key, run.calendar.window)
    if isinstance(window.inventory, Missing):
        return None
    recent = ToolEvidence(run, key, run.calendar.recent).inventory
    return ToolDays(window.optional_plan, window.inventory, None if isinstance(recent, Missing) else recent)
