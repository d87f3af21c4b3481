"""Each tool's events, as an external asset."""

import dagster as dg

from audit_pipeline.orchestration.owners import owners
from audit_pipeline.project.config.base import Location
from audit_pipeline.project.config.root import Config
from audit_pipeline.wording import listed


def source_key(tool: str) -> dg.AssetKey:
    return dg.AssetKey([tool, "source"])


def source_spec(config: Config, key: str) -> dg.AssetSpec:
    tool = config.tools[key]
    return dg.AssetSpec(
        source_key(key),
        description=f"{tool.vendor.title}'s events. The audit only reads them.",
        metadata={
            "location": place_of(tool, *tool.datasets, str(tool.listing or "")),
            "time_zone": tool.timezone,
        },
        group_name=key,
        kinds={tool.type, engine_of(config, tool) if tool.warehouse else "file"},
        owners=owners(tool.owner),
    )


def place_of(location: Location, *more: str) -> str:
    return listed(filter(None, [location.dataset, location.table, *location.files, *more]))


def engine_of(config: Config, location: Location) -> str:
    return config.warehouses[location.warehouse].type if location.warehouse else "duckdb"
