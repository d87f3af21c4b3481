"""What the audit only reads, as external assets: each tool's events, the ad spend and the CRM."""

import dagster as dg

from audit_pipeline.events.vendors.catalog import VENDORS
from audit_pipeline.orchestration.owners import owners
from audit_pipeline.project.config.base import Location
from audit_pipeline.project.config.root import Config
from audit_pipeline.wording import listed


def source_key(tool: str) -> dg.AssetKey:
    return dg.AssetKey([tool, "source"])


def ads_key(name: str) -> dg.AssetKey:
    return dg.AssetKey([name, "spend"])


def crm_key(name: str) -> dg.AssetKey:
    return dg.AssetKey([name, "records"])


def source_specs(config: Config) -> list[dg.AssetSpec]:
    tools = [
        dg.AssetSpec(
            source_key(key),
            description=f"{VENDORS[tool.type].title}'s events. The audit only reads them.",
            metadata={
                "location": _place(tool, *tool.datasets, str(tool.listing or "")),
                "time_zone": tool.timezone,
            },
            group_name=key,
            kinds={tool.type, _store(config, tool)},
            owners=owners(tool.owner),
        )
        for key, tool in config.tools.items()
    ]

    def marketing(key: dg.AssetKey, what: str, kind: str, location: Location) -> dg.AssetSpec:
        return dg.AssetSpec(
            key,
            description=f"{what}. The audit only reads this.",
            metadata={"location": _place(location)},
            group_name=key.path[0],
            kinds={kind, _store(config, location)},
        )

    return [
        *tools,
        *(marketing(ads_key(key), "Spend by campaign", ads.type, ads) for key, ads in config.ads.items()),
        *(marketing(crm_key(key), "Leads and deals", crm.type, crm) for key, crm in config.crm.items()),
    ]


def _place(location: Location, *more: str) -> str:
    return listed(filter(None, [location.dataset, location.table, *location.files, *more]))


def _store(config: Config, location: Location) -> str:
    return config.warehouses[location.warehouse].type if location.warehouse else "file"
