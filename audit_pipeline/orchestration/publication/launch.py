"""What the commands `publish`, `override` and `drill` do: check their arguments, and run a job."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import dagster as dg

from audit_pipeline.audit.opening import open_project
from audit_pipeline.gate.override import draft_override
from audit_pipeline.gate.requirements import require_output
from audit_pipeline.gate.text import verdict_text
from audit_pipeline.gate.verdict import judge, run_now
from audit_pipeline.orchestration.instance import QUIET, open_instance
from audit_pipeline.orchestration.publication.approvals import drill_job, override_job
from audit_pipeline.orchestration.publication.asset_builds import asset_builds
from audit_pipeline.orchestration.publication.assets import ASKED_AT
from audit_pipeline.orchestration.publication.drill import require_approver
from audit_pipeline.orchestration.publication.jobs import output_definitions, publish_name
from audit_pipeline.orchestration.publication.steps import AGAIN, OUTCOME, SEND_STATUS
from audit_pipeline.project.project import Project


@dataclass(frozen=True)
class CommandResult:
    text: str
    succeeded: bool
    sync_failed: bool = False


def publish(path: Path, key: str, asked_at: datetime, *, again: bool = False) -> CommandResult:
    definitions = output_definitions(_open(path, key), key)
    tags = {ASKED_AT: asked_at.isoformat()} | ({AGAIN: "true"} if again else {})
    return _execute(definitions.resolve_job_def(publish_name(key)), tags=tags)


def preview(path: Path, key: str) -> CommandResult:
    """Builds nothing, sends nothing and records no verdict."""
    with run_now(_open(path, key), str(uuid.uuid4())) as run, open_instance() as instance:
        verdict = judge(run, key, asset_builds(instance))
    return CommandResult(verdict_text(verdict), verdict.is_open)


def override(path: Path, key: str, by: str, reason: str, until: str) -> CommandResult:
    draft_override(by, reason, until, datetime.now(UTC))
    return _execute(
        override_job(_open(path, key).path), {"output": key, "by": by, "reason": reason, "until": until}
    )


def drill(path: Path, key: str, approved_by: str) -> CommandResult:
    settings = {"output": key, "approved_by": require_approver(approved_by)}
    return _execute(drill_job(_open(path, key).path), settings)


def _open(path: Path, key: str) -> Project:
    project = open_project(path)
    require_output(project, key)
    return project


def _execute(
    job: dg.JobDefinition, settings: dict[str, str] | None = None, tags: dict[str, str] | None = None
) -> CommandResult:
    """`settings` are the config of a job's only op."""
    ops = {"ops": {job.nodes[0].name: {"config": settings}}} if settings else {}
    with open_instance() as instance:
        result = job.execute_in_process({**QUIET, **ops}, instance=instance, raise_on_error=False, tags=tags)
    told = [metadata for metadata in _metadata(result) if OUTCOME in metadata]
    last = {name: entry.value for name, entry in told[-1].items()} if told else {}
    lines = [last[OUTCOME]] if last else []
    lines += _mishaps(result)
    return CommandResult("\n".join(lines), result.success, last.get(SEND_STATUS, "sent") != "sent")


def _metadata(result: dg.ExecuteInProcessResult) -> Iterator[Mapping[str, Any]]:
    for event in result.all_events:
        if event.is_step_materialization:
            yield event.step_materialization_data.materialization.metadata
        elif event.is_asset_observation:
            yield event.asset_observation_data.asset_observation.metadata
        elif event.event_type is dg.DagsterEventType.ASSET_CHECK_EVALUATION:
            yield event.asset_check_evaluation_data.metadata
        elif event.is_successful_output:
            yield event.step_output_data.metadata
        elif event.is_step_failure and (failure := event.step_failure_data.user_failure_data):
            yield failure.metadata


def _mishaps(result: dg.ExecuteInProcessResult) -> Iterator[str]:
    """Steps that ended with no word from the gate. An error's own text can quote rows, and is left out."""
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if failure.error and not failure.user_failure_data:
            cause = (failure.error.cause or failure.error).cls_name
            if cause != "DagsterAssetCheckFailedError":
                yield f"The step {event.step_key} was stopped by {cause}."
