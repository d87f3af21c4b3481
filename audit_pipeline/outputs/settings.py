"""What follows from an output's settings, for both its gate and its drill."""

import glob
import hashlib

from audit_pipeline.outputs.dbt.artifacts import Artifacts, settings_for
from audit_pipeline.outputs.dbt.readiness import has_freshness_limit
from audit_pipeline.project.config.controls import Dbt
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.wording import counted

_PATIENCE = {"timeout", "log"}


def dbt_settings(config: Config, key: str) -> Dbt | None:
    """Where the dbt artifacts are that speak of an output's models and sources."""
    output = config.outputs[key]
    is_dbts = output.models or (output.build and output.build.dbt)
    return settings_for(config.dbt, output.build) if is_dbts else None


def freshness_checks(config: Config, key: str) -> list[str]:
    """What the gate checks the age of. Raises SourceError when dbt's manifest cannot be read."""
    output, dbt = config.outputs[key], dbt_settings(config, key)
    timed = sum(1 for read in output.reads if read.sla)
    checks = [f"the SLA of {timed} of {counted(len(output.reads), 'table')}"] if timed else []
    if dbt and has_freshness_limit(Artifacts(dbt), output.models):
        checks.append("the freshness limits of its dbt sources")
    return checks


def checks_freshness(config: Config, key: str) -> bool:
    return bool(config.outputs[key].sla or freshness_checks(config, key))


def freshness_remedy(config: Config, key: str) -> str:
    line = "Add `sla: 24h` to its table under `reads`"
    if not config.outputs[key].reads:
        line = (
            f"Add `reads: {{files: FILE, sla: 24h}}` under {key}, or a `warehouse` and a `table` for `files`"
        )
    in_dbt = ", or give its dbt sources an `error_after`" if dbt_settings(config, key) else ""
    return f"{line}{in_dbt}. `sla: none` says that a table is meant to be old."


def gate_digest(project: Project, key: str) -> str:
    """Changes with whatever a drill vouches for, and not with an owner, a secret or the project's folder."""
    settings = project.config.outputs[key].model_dump_json(
        include={"kind", "mode", "build", "reads", "requires", "sync", "models", "label_file"},
        exclude={"build": _PATIENCE, "sync": _PATIENCE},
        exclude_defaults=True,
    )
    for folder in (glob.escape(str(project.folder)), str(project.folder)):
        settings = settings.replace(f'"{folder}/', '"')
    return hashlib.sha256(settings.encode()).hexdigest()[:16]
