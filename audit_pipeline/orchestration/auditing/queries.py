"""An asset for each declared query."""

import re
from collections.abc import Iterator
from typing import Any

import dagster as dg

from audit_pipeline.audit.steps import inventory_key
from audit_pipeline.orchestration.auditing.resource import AuditResource
from audit_pipeline.orchestration.auditing.sources import engine_of, place_of
from audit_pipeline.project.config.root import Config
from audit_pipeline.runs.query import Query


def query_asset(config: Config, query: Query[Any]) -> dg.AssetsDefinition:
    key = dg.AssetKey(query.key)
    spec = dg.AssetSpec(
        key,
        deps=[dg.AssetKey(inventory_key(tool)) for tool in query.tools_read],
        description=query.description,
        metadata={"setting": query.setting, "location": place_of(query.location)},
        group_name=query.key[-2] if query.key[0] == "outputs" else query.key[0],
        kinds={engine_of(config, query.location)},
    )

    # A step that raises would make Dagster skip the report, so an unreadable source only fails the check.
    @dg.multi_asset(
        name=re.sub(r"\W", "_", "__".join(query.key), flags=re.ASCII),
        specs=[spec],
        check_specs=[dg.AssetCheckSpec("readable", asset=key, description="Its tables could be read.")],
    )
    def pull(audit_pipeline: AuditResource) -> Iterator[dg.MaterializeResult[None]]:
        run = audit_pipeline.run
        faults = query.faults_in(audit_pipeline.execute(query.key))
        reasons = " ".join(map(str, faults))
        check = dg.AssetCheckResult(passed=not faults, check_name="readable", description=reasons)
        yield dg.MaterializeResult(metadata={"window": str(run.calendar.window)}, check_results=[check])

    return pull
