"""Segment Protocols: the Public API's rules, Typewriter's plan.json, the older Config API, and the CSV."""

from pathlib import Path
from typing import Any

from pydantic import AliasChoices, Field

from audit_pipeline.findings.grouping import grouped
from audit_pipeline.onboarding.importers import json_schema
from audit_pipeline.onboarding.importers.imported import TRAIT_CALLS, Imported, ImportedEvent
from audit_pipeline.onboarding.importers.json_schema import Document, Schema, add_members, add_properties
from audit_pipeline.onboarding.importers.rows import comma_list, entities
from audit_pipeline.storage.tables import Layout, Row, SavedTable, cells

VENDOR = "Segment Protocols"
LAYOUT = Layout(
    required=("event_type", "event_name", "property_name"),
    optional=(
        *("version", "description", "labels", "property_data_type"),
        *("enum_values", "allowed_property_values", "required"),
    ),
    aliases={
        **dict.fromkeys(("property_status", "property_required", "is_required", "status"), "required"),
        **dict.fromkeys(("property_type", "data_type"), "property_data_type"),
    },
    exact_when=("event_name", "property_name"),
)

_OWN_HEADINGS = {"version", "labels", "property status", "property data type", "allowed property values"}
_CALLS = {"track", "common", "identify", "group", "page", "screen"}

_MOST_STEPS = 30

_Definition = tuple[str, float, ImportedEvent]
"""The kind of call, the version, and the rules."""
_OLD_SECTIONS = {"global": "COMMON", "identify": "IDENTIFY", "group": "GROUP"}


class _SegmentRule(Document):
    key: str = Field("", validation_alias=AliasChoices("key", "name"))
    type: str = "TRACK"
    version: float = 1
    description: str = ""
    deprecatedAt: str = ""
    message: Schema = Field(Schema(), validation_alias=AliasChoices("jsonSchema", "rules"))


def rules_in(document: Any) -> list[Any] | None:
    """The rules in the newer shape, from whichever envelope holds them; None if it is no Segment plan."""
    if isinstance(document, list):
        return document if all(isinstance(rule, dict) and "jsonSchema" in rule for rule in document) else None
    if not isinstance(document, dict):
        return None
    if isinstance(rules := document.get("rules"), list):
        return rules
    if isinstance(rules, dict) and isinstance(events := rules.get("events", []), list):
        others = [
            {"type": kind, "rules": rules[key]} for key, kind in _OLD_SECTIONS.items() if rules.get(key)
        ]
        return [*events, *others]
    inner = (document[key] for key in ("data", "trackingPlan", "tracking_plan") if key in document)
    return rules_in(next(inner, None))


def has_next_page(document: Any) -> bool:
    match document:
        case {"data": {"pagination": {"next": cursor}}}:
            return bool(cursor)
    return False


def from_json(path: Path, rules: list[Any]) -> Imported:
    imported, definitions = Imported(VENDOR), []
    for rule in json_schema.validated(list[_SegmentRule], rules, path):
        kind = rule.type.lower()
        if not (event := imported.for_call(kind, rule.key)):
            continue
        if kind not in TRAIT_CALLS:
            event.more["description"] = (rule.description or rule.message.description).strip()
            if rule.deprecatedAt and not rule.deprecatedAt.startswith("0001"):
                event.more["status"] = "deprecated"
            event.label(f"{key}:{value}" for key, value in rule.message.labels.items())
        add_properties(event, rule.message, "traits" if kind in TRAIT_CALLS else "properties")
        definitions.append((kind, rule.version, event))
    return _with_newest(imported, definitions)


def is_export(table: SavedTable) -> bool:
    """A team's own sheet may have the three required columns too."""
    headings = {heading.lower() for heading in table.headings.values()}
    return bool(headings & _OWN_HEADINGS) and any(row["event_type"].lower() in _CALLS for row in table.rows)


def from_table(table: SavedTable) -> Imported:
    imported, definitions = Imported(VENDOR), []
    for rows in entities(table, "event_name", "event_type", "version"):
        first = rows[0]
        kind = first["event_type"].lower() or "track"
        if not (event := imported.for_call(kind, first["event_name"])):
            continue
        if kind not in TRAIT_CALLS:
            event.more["description"] = next(
                (row["description"] for row in rows if not row["property_name"]), ""
            )
            event.label(comma_list(first["labels"]))
        add_members(event, _schema_of(rows))
        definitions.append((kind, first.parse("version", cells.number) or 1, event))
    return _with_newest(imported, definitions)


def _schema_of(rows: list[Row]) -> Schema:
    """The CSV writes a nested property as `address.country`, and one in a list as `products.$.sku`."""
    root: dict[str, Any] = {}
    names = {row["property_name"] for row in rows}
    for row in (row for row in rows if row["property_name"]):
        name, types = row["property_name"], comma_list(row["property_data_type"].lower())
        steps = name.split(".")
        is_nested = ("$" in steps[1:] or steps[0] in names) and len(steps) <= _MOST_STEPS
        schema = root
        for step in steps if is_nested else [name]:
            is_entry = step == "$" and schema is not root
            schema = (
                schema.setdefault("items", {})
                if is_entry
                else schema.setdefault("properties", {}).setdefault(step, {})
            )
        # Without a column that says so, only the null among an optional property's types tells them apart.
        has_flag = "required" in row.table.headings
        schema |= {
            "required": bool(
                row.parse("required", cells.yes_no) if has_flag else types and "null" not in types
            ),
            "type": types,
            "enum": comma_list(row["enum_values"]),
            "pattern": row["allowed_property_values"],
            "description": row["description"],
        }
    return Schema.model_validate(root)


def _with_newest(imported: Imported, definitions: list[_Definition]) -> Imported:
    traits_last = sorted(definitions, key=lambda one: one[0] in TRAIT_CALLS)
    for same in grouped(traits_last, lambda one: (one[0], one[2].name)).values():
        newest = max(version for _, version, _ in same)
        older = [f"version {one:g}: only the newest is imported" for _, one, _ in same if one < newest]
        for kind, version, event in same:
            if version == newest:
                event.not_carried += older
                (imported.add_traits if kind in TRAIT_CALLS else imported.add)(event)
    return imported
