"""The gate's checks of the latest build, and of the dbt sources behind it."""

import hashlib

from audit_pipeline.evidence.dbt.artifacts import Artifacts
from audit_pipeline.evidence.dbt.readiness import stale_sources
from audit_pipeline.evidence.publication.records import Reason
from audit_pipeline.evidence.publication.settings import dbt_settings
from audit_pipeline.gate.build import AssetBuilds, latest_attempt
from audit_pipeline.gate.case import Case


def check_build(case: Case, asset_builds: AssetBuilds) -> None:
    attempt = latest_attempt(case.run, case.key, asset_builds)
    case.build_id = attempt.id
    is_ours = case.output.build and case.output.build.command
    remedy = (
        f"`audit-pipeline publish {case.key}` builds it."
        if is_ours
        else "Mend the cause, and build it again."
    )
    case.reasons += [Reason("build", problem, remedy) for problem in attempt.problems]


def check_dbt_sources(case: Case) -> None:
    if dbt := dbt_settings(case.run.project.config, case.key):
        remedy = "Load the source, then run `dbt source freshness` and build again."
        for problem in stale_sources(Artifacts(dbt), case.output.models, case.run.now):
            key = f"dbt {hashlib.sha256(problem.encode()).hexdigest()[:12]}"
            case.reasons.append(Reason("data", problem, remedy, key))
