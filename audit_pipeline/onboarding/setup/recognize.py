"""Tells whose export a table is: an event export by its columns, a connector's schema by its tables."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from audit_pipeline.marketing.ads.connectors import PLATFORMS
from audit_pipeline.marketing.crm.systems import CRM_SYSTEMS
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.project.vendors.segment import PAGE_TABLES
from audit_pipeline.wording import counted, listed

MOST_REASONS = 12

SectionName = Literal["tools", "ads", "crm"]

TABLE_PER_EVENT = tuple(name for name, vendor in VENDORS.items() if vendor.export == "table_per_event")

_CONNECTOR_TABLES: tuple[tuple[SectionName, str, tuple[str, ...]], ...] = (
    *(
        ("ads", name, ("|".join(report.table for report in platform.reports), "campaign_history"))
        for name, platform in PLATFORMS.items()
    ),
    ("ads", "google_ads", (r"ads_campaignbasicstats_\d+",)),
    *(("crm", name, crm.recognized_by) for name, crm in CRM_SYSTEMS.items()),
)


@dataclass
class Found:
    """One entry of audit.yaml."""

    section: SectionName
    type: str
    place: dict[str, str | list[str]]
    """Its `files`, or its `warehouse` with a `dataset` or a `table`."""
    key: str = ""

    @property
    def parts(self) -> list[str]:
        values = (value for key, value in self.place.items() if key != "warehouse")
        return [part for value in values for part in ([value] if isinstance(value, str) else value)]

    @property
    def where(self) -> str:
        return (", " if "files" in self.place else ".").join(self.parts)


@dataclass
class Survey:
    found: list[Found] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What could not be read."""
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    """Files, by the reason why no entry matches them."""

    def passed_over_lines(self) -> list[str]:
        lines = [f"{listed(files, 5)}: {reason}" for reason, files in self.passed_over.items()]
        if rest := sum(map(len, list(self.passed_over.values())[MOST_REASONS:])):
            lines[MOST_REASONS:] = [f"{counted(rest, 'more file')}, for other reasons."]
        return lines


def tool_type(table: str, columns: Collection[str]) -> str | None:
    # `tracks` has no custom properties, so a `channel` column in it must be RudderStack's.
    if table.lower() == "tracks" and "channel" in columns and "received_at" in columns:
        return "rudderstack"
    if table.lower() in PAGE_TABLES:  # their rows name no event
        columns = {"event_text", *columns}
    for name, vendor in VENDORS.items():
        for signature in vendor.signatures:
            if all(any(column in columns for column in either.split("|")) for either in signature.split()):
                return name
    return None


def connectors(tables: Collection[str]) -> list[tuple[SectionName, str]]:
    """Saved as files, tables often gain the connector's name in front, or `_data` behind."""
    return [
        (section, name)
        for section, name, needed in _CONNECTOR_TABLES
        if all(_has_table(tables, pattern) for pattern in needed)
    ]


def _has_table(tables: Collection[str], pattern: str) -> bool:
    return any(re.fullmatch(rf"(.*[._])?({pattern})(_data)?", table.lower()) for table in tables)
