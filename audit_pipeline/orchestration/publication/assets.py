"""An output's build asset, the blocking OPS-04 check on it, and its sync asset."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg

from audit_pipeline.gate.recording import judge_on_record
from audit_pipeline.gate.send import SendResult
from audit_pipeline.gate.text import headline, verdict_text
from audit_pipeline.orchestration.owners import owners
from audit_pipeline.orchestration.publication.asset_builds import asset_builds
from audit_pipeline.orchestration.publication.steps import (
    opened,
    pass_gate,
    passage_metadata,
    refusal,
    verdict_metadata,
)
from audit_pipeline.outputs.build import run_build
from audit_pipeline.outputs.destinations.syncs import deliver
from audit_pipeline.outputs.loads import name_of
from audit_pipeline.outputs.records import Records, Verdict
from audit_pipeline.project.config.outputs import Output
from audit_pipeline.wording import length, listed

OUTPUTS = "outputs"
CHECK = "OPS_04"
ASKED_AT = "audit_pipeline/asked_at"
"""A run tag, for a run that was asked for some time before Dagster made it."""


def build_key(key: str) -> dg.AssetKey:
    return dg.AssetKey([OUTPUTS, key, "build"])


def sync_key(key: str) -> dg.AssetKey:
    return dg.AssetKey([OUTPUTS, key, "sync"])


def build_asset(path: Path, key: str, output: Output, judged: Sequence[dg.AssetKey]) -> dg.AssetsDefinition:
    """`judged` are the sources whose events its gate looks at."""
    upstream = output.build and output.build.asset
    is_ours = output.build and output.build.command

    @dg.asset(
        key=build_key(key),
        deps=[*([dg.AssetKey.from_user_string(upstream)] if upstream else []), *judged],
        kinds={"shell"} if is_ours else {"dbt"} if output.build and output.build.dbt else None,
        metadata=_policy(output, path.parent),
        group_name=key,
        owners=owners(output.owner),
        description=f"Runs the build command of {key}."
        if is_ours
        else f"Stands for the latest build of {key}.",
    )
    def build(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        run_id = context.run.run_id
        with opened(path, key) as project:
            settings = project.config.outputs[key].build
            if not (settings and settings.command):
                return dg.MaterializeResult()
            attempt = run_build(project, key, run_id, _asked_at(context))
            if attempt.problems:
                # Dagster will skip the check, and the verdict and the label must still follow.
                verdict = judge_on_record(project, key, run_id, asset_builds(context.instance))
                raise dg.Failure(verdict_text(verdict), _refused(verdict))
        return dg.MaterializeResult(metadata={"build_id": attempt.id})

    return build


def gate_check(path: Path, key: str) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=build_key(key),
        name=CHECK,
        blocking=True,
        description="The latest build succeeded, its tables are fresh and as usual, and its required rules hold.",
    )
    def check(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
        run_id = context.run.run_id
        with opened(path, key) as project, Records(project.state, key).lock():
            verdict = judge_on_record(project, key, run_id, asset_builds(context.instance))
        return dg.AssetCheckResult(
            passed=not verdict.standing,
            severity=dg.AssetCheckSeverity.WARN if verdict.is_open else dg.AssetCheckSeverity.ERROR,
            description=headline(verdict),
            metadata=verdict_metadata(verdict) if verdict.is_open else _refused(verdict),
        )

    return check


def sync_asset(path: Path, key: str, output: Output) -> dg.AssetsDefinition:
    assert output.sync
    kinds = {kind for kind in ("hightouch", "census", "webhook") if getattr(output.sync, kind)} or {"shell"}

    @dg.asset(
        key=sync_key(key),
        deps=[build_key(key)],
        group_name=key,
        owners=owners(output.owner),
        kinds=kinds,
        description=f"Judges the gate of {key} again, and sends its latest build at most once.",
        output_required=False,
    )
    def sync(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None] | dg.AssetObservation]:
        with opened(path, key) as project:
            if not (settings := project.config.outputs[key].sync):
                raise refusal(f"{key} no longer has a `sync`. Reload the definitions.")
            passage = pass_gate(
                context.op_execution_context, project, key, partial(deliver, settings, project.folder)
            )
        if passage.send:
            yield dg.MaterializeResult(metadata=passage_metadata(passage))
        else:
            yield dg.AssetObservation(sync_key(key), metadata=passage_metadata(passage))

    return sync


def _policy(output: Output, folder: Path) -> dict[str, Any]:
    """No command or address, since either can hold a secret."""
    reads = (
        name_of(read, folder) + (f", within {length(read.sla)}" if read.sla else "") for read in output.reads
    )
    requires = (
        " on ".join(filter(None, (listed(one.rules) or "every rule", listed(one.events))))
        for one in output.requires
    )
    policy = {
        "kind": output.kind,
        "mode": output.mode,
        "reads": "; ".join(reads),
        "requires": "; ".join(requires),
    }
    return {name: text for name, text in policy.items() if text}


def _asked_at(context: dg.AssetExecutionContext) -> datetime:
    # A re-execution inherits its parent's tags, and is a new request.
    if ASKED_AT in context.run.tags and not context.run.parent_run_id:
        return datetime.fromisoformat(context.run.tags[ASKED_AT])
    record = context.instance.get_run_record_by_id(context.run.run_id)
    # SQLite rounds the time down to a second, and an earlier build must never pass for a later one.
    return record.create_timestamp + timedelta(seconds=1) if record else datetime.now(UTC)


def _refused(verdict: Verdict) -> dict[str, Any]:
    return passage_metadata(SendResult(verdict))
