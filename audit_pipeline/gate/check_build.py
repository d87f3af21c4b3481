"""The gate's checks of the latest build, and of the dbt sources behind it."""

from audit_pipeline.gate.verdict_draft import VerdictDraft
from audit_pipeline.outputs.build import AssetBuilds, latest_attempt
from audit_pipeline.outputs.dbt.artifacts import Artifacts, dbt_settings
from audit_pipeline.outputs.dbt.loads import missed_loads, read_times, record_loads, updated_loads
from audit_pipeline.outputs.dbt.readiness import freshness_doubts, lineage_of
from audit_pipeline.outputs.digest import digest
from audit_pipeline.outputs.records import Reason


def check_build(draft: VerdictDraft, asset_builds: AssetBuilds) -> None:
    attempt = latest_attempt(draft.run, draft.key, asset_builds)
    draft.build_id = attempt.id
    remedy = "Fix the cause, and build it again."
    if draft.output.build and draft.output.build.command:
        remedy = f"`audit-pipeline publish {draft.key}` builds it."
    draft.reasons += [Reason("build", problem, remedy) for problem in attempt.problems]


def check_dbt_sources(draft: VerdictDraft) -> None:
    if not (dbt := dbt_settings(draft.run.project.config, draft.key)):
        return
    artifacts, output, now = Artifacts(dbt), draft.output, draft.run.now
    lineage = lineage_of(artifacts.manifest, output.models)
    remedy = "Load the source, then run `dbt source freshness` and build again."
    draft.reasons += [_reason(doubt.sentence, remedy) for doubt in freshness_doubts(artifacts, lineage, now)]
    update = updated_loads if draft.is_preview else record_loads
    history = update(draft.run.project.state, draft.key, artifacts, draft.build_id, now)
    if any(reason.kind == "build" for reason in draft.reasons):
        return
    if output.build is None or output.build.dbt:
        read_at = read_times(artifacts, lineage)
    else:
        # The artifacts need not be this build's, which was made by the time that the gate first saw it.
        read_at = {node.unique_id: history.build_seen_at for node in lineage}
    remedy = "Run `dbt source freshness`, then build again, and check that dbt gets as far as the models."
    draft.reasons += [_reason(problem, remedy) for problem in missed_loads(artifacts, history, read_at, now)]


def _reason(problem: str, remedy: str) -> Reason:
    return Reason("data", problem, remedy, f"dbt {digest(problem)}")
