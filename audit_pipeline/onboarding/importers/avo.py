"""Avo's JSON Schema export, from its webhook or its API."""

# Pydantic copies a default for each instance.
# ruff: noqa: RUF012

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from audit_pipeline.onboarding.importers import json_schema
from audit_pipeline.onboarding.importers.imported import Imported, ImportedEvent
from audit_pipeline.onboarding.importers.json_schema import Document, NameMapping, Schema, add_properties
from audit_pipeline.project.config.tools import TOOL_TYPES
from audit_pipeline.project.plan.columns import sources_named_in
from audit_pipeline.storage.tables.files import unpadded

VENDOR = "Avo"
_GA4 = re.compile(r"firebase|googleanalytics|ga4")


def _by_id(value: Any) -> Any:
    """Avo lists things, or maps them by ID; and refers to one by its ID alone, or by an object."""
    if isinstance(value, dict):
        return [{"id": key} | item if isinstance(item, dict) else item for key, item in value.items()]
    if isinstance(value, list):
        return [{"id": item} if isinstance(item, str) else item for item in value]
    return value


class _Destination(Document):
    id: str = ""
    name: str = ""
    type: str = ""

    @property
    def tool(self) -> str:
        text = re.sub(r"\W", "", f"{self.type} {self.name}".lower())
        return next((tool for tool in TOOL_TYPES if tool in text), "ga4" if _GA4.search(text) else "")


class _Source(Document):
    id: str = ""
    name: str = ""
    developmentPlatform: str = ""
    destinations: Annotated[list[_Destination], BeforeValidator(_by_id)] = []


class _Event(Document):
    name: str
    description: str = ""
    tags: list[str] = []
    sources: Annotated[list[_Source], BeforeValidator(_by_id)] = []
    rules: Schema = Schema()
    nameMapping: list[NameMapping] = []
    nameMappings: list[NameMapping] = []


class _Workspace(Document):
    events: list[_Event]
    sources: Annotated[list[_Source], BeforeValidator(_by_id)] = []
    destinations: Annotated[list[_Destination], BeforeValidator(_by_id)] = []


def is_avo(document: Any) -> bool:
    events = document.get("events") if isinstance(document, dict) else None
    return isinstance(events, list) and any(isinstance(event, dict) and "rules" in event for event in events)


def from_json(path: Path, document: Any) -> Imported:
    workspace = json_schema.validated(_Workspace, document, path)
    of_events = [
        found for event in workspace.events for source in event.sources for found in source.destinations
    ]
    tools = {found.id: found.tool for found in (*of_events, *workspace.destinations) if found.tool}
    platforms = {
        source.id: source.developmentPlatform
        for source in workspace.sources
        if sources_named_in(source.developmentPlatform)
    }
    imported = Imported(VENDOR)
    for found in workspace.events:
        event = ImportedEvent(found.name, {"description": found.description.strip()})
        event.label(found.tags)
        event.sent_from(platforms.get(source.id) or source.name or source.id for source in found.sources)
        payload = add_properties(event, found.rules)
        event.more |= _mapped([found, found.rules], tools, "_name", event.not_carried.append)
        for key, planned in event.properties.items():
            lost = list(planned.not_carried)
            names = _mapped([payload.properties.get(planned.name, Schema())], tools, "_property", lost.append)
            event.properties[key] = replace(planned, more={**planned.more, **names}, not_carried=tuple(lost))
        imported.add(event)
    _mark_not_sent(imported, workspace, tools)
    return imported


def _mapped(
    holders: Iterable[_Event | Schema], tools: dict[str, str], suffix: str, note: Callable[[str], None]
) -> dict[str, str]:
    mappings = [mapping for holder in holders for mapping in (*holder.nameMapping, *holder.nameMappings)]
    names: dict[str, str] = {}
    for mapping in sorted(mappings, key=lambda mapping: mapping.destination != "all"):
        if mapping.destination == "all":
            names |= dict.fromkeys([tool + suffix for tool in tools.values() or TOOL_TYPES], mapping.name)
        elif mapping.destination in tools:
            names[tools[mapping.destination] + suffix] = mapping.name
        else:
            note(f"the name {mapping.name} in destination {mapping.destination}, which is no audited tool")
    return names


def _mark_not_sent(imported: Imported, workspace: _Workspace, tools: dict[str, str]) -> None:
    reached: dict[str, set[str]] = {}
    for event in workspace.events:
        ids = [found.id for source in event.sources for found in source.destinations]
        reached.setdefault(unpadded(event.name.strip()), set()).update(tools.get(each, "") for each in ids)
    for name, planned in imported.events.items():
        # A CDP, or a destination that is not known, may forward the event to any tool.
        if reached[name] and not reached[name] & {"", "segment", "rudderstack"}:
            planned.more |= {
                f"{tool}_name": "not sent" for tool in tools.values() if tool not in reached[name]
            }
