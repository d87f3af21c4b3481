"""Whether anything checks the age of an output's data, and what to add when nothing does."""

from audit_pipeline.outputs.dbt.artifacts import Artifacts, dbt_settings
from audit_pipeline.outputs.dbt.readiness import has_freshness_limit
from audit_pipeline.project.config.root import Config
from audit_pipeline.wording import counted


def freshness_checks(config: Config, key: str) -> list[str]:
    """What the gate checks the age of. Raises SourceError when dbt's manifest cannot be read."""
    output, dbt = config.outputs[key], dbt_settings(config, key)
    timed = sum(1 for read in output.reads if read.sla)
    checks = [f"the SLA of {timed} of {counted(len(output.reads), 'table')}"] if timed else []
    if dbt and has_freshness_limit(Artifacts(dbt), output.models):
        checks.append("the freshness limits of its dbt sources")
    return checks


def freshness_remedy(config: Config, key: str) -> str:
    line = "Add `sla: 24h` to its table under `reads`"
    if not config.outputs[key].reads:
        line = (
            f"Add `reads: {{files: FILE, sla: 24h}}` under {key}, or a `warehouse` and a `table` for `files`"
        )
    in_dbt = ", or give its dbt sources an `error_after`" if dbt_settings(config, key) else ""
    return f"{line}{in_dbt}. `sla: none` says that a table is meant to be old."
