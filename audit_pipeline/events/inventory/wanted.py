"""The part of the plan that the inventory statement needs.

Only this is in a stored day's fingerprint, so a new tier, status or owner reads nothing.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from audit_pipeline.events.tool_plan import ToolPlan, ToolProperty
from audit_pipeline.project.plan.personal import is_personal_name
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.vendors.vendor import Vendor

_ENTITY = re.compile(r"(user|account|workspace|org|organi[sz]ation|company|group|team|tenant)_?id")
_USUAL_ENTITY_KEYS = ("account_id", "workspace_id", "organization_id", "company_id")


def is_entity_id(name: str) -> bool:
    """The ID of a user or of a group of users, as opposed to an order's or a product's."""
    return bool(_ENTITY.fullmatch(normalized(name)))


@dataclass(frozen=True)
class Selection:
    """Some events and properties, by the tool's own names."""

    events: list[str]
    properties: list[str]


@dataclass(frozen=True)
class QueryParameters:
    """Every list is sorted, so the order of the plan's rows does not matter either."""

    events: list[str]
    keys: list[str]
    properties: list[tuple[str | None, ...]]
    """Rows of `planned_properties` in sql/inventory/property_rows.sql."""
    allowed_values: list[tuple[str, ...]]
    keyed_events: list[str]
    occurrence_keys: list[str]
    valued_keys: list[str]
    entity_keys: list[str]
    identifier_keys: list[str]
    item_keys: list[str]
    reads_items: bool
    key_events: list[str] | None
    """None when sessions are not wanted."""

    def narrowed(self, only: Selection) -> "QueryParameters":
        def kept(keys: list[str]) -> list[str]:
            return [key for key in keys if key in only.properties]

        def is_kept(row: tuple[str | None, ...]) -> bool:
            return row[0] in only.events and row[2] in only.properties

        return replace(
            self,
            events=only.events,
            keys=kept(self.keys),
            properties=list(filter(is_kept, self.properties)),
            allowed_values=list(filter(is_kept, self.allowed_values)),
            keyed_events=[event for event in self.keyed_events if event in only.events],
            occurrence_keys=kept(self.occurrence_keys),
            valued_keys=kept(self.valued_keys),
            entity_keys=kept(self.entity_keys),
            identifier_keys=kept(self.identifier_keys),
            item_keys=kept(self.item_keys),
            reads_items=self.reads_items and bool(kept([*self.item_keys, "items"])),
        )


def wanted_from(
    plan: ToolPlan, vendor: Vendor, key_events: Iterable[str] | None, withhold: bool
) -> QueryParameters:
    slots: dict[tuple[str, str, str], list[ToolProperty]] = {}
    keyed, entity_keys = {}, set(_USUAL_ENTITY_KEYS)
    for event in plan.events:
        for planned in event.properties:
            if not planned.unseen_because:
                slots.setdefault((event.name, *planned.slot), []).append(planned)
        if event.planned.occurrence_key:
            keyed[event.name] = event.keys[event.planned.occurrence_key]
        entity_keys |= {key for name, key in event.keys.items() if is_entity_id(name)}
    for name, key in keyed.items():
        slots.setdefault((name, "event", key), [])

    rows = []
    allowed: dict[tuple[str, ...], str] = {}
    for slot, group in sorted(slots.items()):
        is_key = slot[1] == "event" and keyed.get(slot[0]) == slot[2]
        if any(row := _checks_of(group, is_key, withhold or is_personal_name(slot[2]))):
            rows.append((*slot, *row))
        for enum in (found.planned for found in group if found.planned.allowed_values):
            if enum.policy == "send_unknown_and_alert":
                allowed[*slot, "unknown"] = "unknown"
            for value in enum.allowed_values:
                allowed.setdefault((*slot, _as_exported(value, enum.type)), "allowed")

    item_keys = {key for _, scope, key in slots if scope == "item"}
    renamed = {event.planned.name: event.name for event in plan.events}
    return QueryParameters(
        events=sorted(plan.by_name),
        keys=sorted({key for _, _, key in slots} | entity_keys | {""}),
        properties=rows,
        allowed_values=sorted((*value, status) for value, status in allowed.items()),
        keyed_events=sorted(keyed),
        occurrence_keys=sorted(set(keyed.values())),
        valued_keys=sorted({*keyed.values(), *(value[2] for value in allowed)}),
        entity_keys=sorted(entity_keys),
        identifier_keys=sorted(
            {p.key for group in slots.values() for p in group if p.planned.role == "identifier"}
        ),
        item_keys=sorted(item_keys),
        reads_items="item" in vendor.scopes
        and (bool(item_keys) or any(key == "items" for _, _, key in slots)),
        key_events=None if key_events is None else sorted({renamed.get(name, name) for name in key_events}),
    )


def _checks_of(group: list[ToolProperty], is_key: bool, withhold: bool) -> tuple[str | None, ...]:
    """The last four columns of `planned_properties`. Two planned events may share a name in the tool."""
    is_required = any(found.planned.required for found in group)
    is_enum = any(found.planned.allowed_values for found in group)
    accepted = {name for found in group if found.planned.type for name in found.accepted_types}
    return (
        "required" if is_required else None,
        f"|{'|'.join(sorted(accepted))}|" if accepted else None,
        ("withheld" if withhold else "named") if is_enum else None,
        "occurrence_key" if is_key else None,
    )


def _as_exported(value: str, planned_type: str | None) -> str:
    """A spreadsheet writes TRUE and 9.90 where the inventory has true and 9.9."""
    if planned_type == "boolean":
        return value.lower()
    if planned_type in ("integer", "number") and re.fullmatch(r"-?\d+\.\d+", value):
        return value.rstrip("0").rstrip(".")
    return value
