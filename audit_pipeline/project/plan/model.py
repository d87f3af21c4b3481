"""The tracking plan, before any tool's names are applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal

from audit_pipeline.project.plan.currencies import is_currency

Status = Literal["proposed", "approved", "implemented", "verified", "deprecated", "retired"]
PropertyType = Literal["string", "integer", "number", "boolean", "timestamp", "array", "object"]
Role = Literal["identifier", "money"]
Policy = Literal["reject", "send_unknown_and_alert"]
Scope = Literal["event", "user", "item"]

SOURCES = ("web", "ios", "android", "server")
EVERY_EVENT = "*"


@dataclass(frozen=True)
class Identifier:
    name: str
    nullable: bool = False
    """The plan gives a null rule, as in `workspace_id (null for system)`."""


@dataclass(frozen=True)
class Event:
    name: str
    status: Status = "implemented"
    tier: int = 2
    sources: tuple[str, ...] = ()
    """Each is one of SOURCES, or `tool:source`, in lower case."""
    identifiers: tuple[Identifier, ...] = ()
    occurrence_key: str = ""
    delivery_path: str = ""
    owner: str = ""
    consumers: tuple[str, ...] = ()
    replaced_by: str = ""
    added_on: date | None = None
    tool_names: Mapping[str, str | None] = field(default_factory=dict)
    """One entry per `<tool>_name` column, by lower-case tool. None is "not sent"; an empty cell
    gives the canonical name."""

    @property
    def is_active(self) -> bool:
        return self.status not in ("deprecated", "retired")


@dataclass(frozen=True)
class Condition:
    """Another property of the event is present, with one of `values` if any are given."""

    property: str
    """Its canonical name."""
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.property} is {' or '.join(self.values) or 'present'}"


@dataclass(frozen=True)
class Property:
    event: str
    """An event's canonical name, or EVERY_EVENT."""
    name: str
    type: PropertyType | None = None
    required: bool = False
    role: Role | None = None
    unit: str = ""
    allowed_values: tuple[str, ...] = ()
    policy: Policy | None = None
    tool_names: Mapping[str, str] = field(default_factory=dict)
    """Filled `<tool>_property` cells by lower-case tool; `ga4_parameter` is under `ga4`."""
    sources: tuple[str, ...] = ()
    scope: Scope = "event"
    excluded_destinations: tuple[str, ...] = ()
    """Keys or types of tools, in lower case."""
    pattern: str = ""
    """As in JSON Schema: found anywhere in the value, unless anchored."""
    min: float | None = None
    max: float | None = None
    """Both are included."""
    required_if: Condition | None = None
    added_on: date | None = None

    @property
    def is_optional(self) -> bool:
        return not (self.required or self.required_if)


@dataclass(frozen=True)
class Plan:
    events: tuple[Event, ...] = ()
    properties: tuple[Property, ...] = ()
    """As written. `properties_of` gives what they mean for an event."""

    def properties_of(self, event: Event) -> list[Property]:
        """Its own rows over those for every event. Its occurrence key is a required identifier, row or no row."""
        found = self._by_event.get(EVERY_EVENT, {}) | self._by_event.get(event.name, {})
        if key := event.occurrence_key:
            written = found.get(("event", key)) or Property(event.name, key)
            found["event", key] = replace(written, required=True, role="identifier")
        return list(found.values())

    @cached_property
    def _by_event(self) -> dict[str, dict[tuple[Scope, str], Property]]:
        by_event: dict[str, dict[tuple[Scope, str], Property]] = {}
        for one in self.properties:
            meant = replace(one, role="money") if one.unit and is_currency(one.unit) else one
            by_event.setdefault(one.event, {})[one.scope, one.name] = meant
        return by_event
