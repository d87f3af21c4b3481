"""An imported plan, with notes on what the two tables cannot express."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal

from audit_pipeline.onboarding.plan_folder import Cells
from audit_pipeline.project.plan import columns
from audit_pipeline.project.plan.model import EVERY_EVENT, Condition, PropertyType, Scope
from audit_pipeline.storage.tables import cells
from audit_pipeline.storage.tables.files import unpadded
from audit_pipeline.wording import counted, listed

TRAIT_CALLS = ("identify", "group")
SourceParser = Callable[[str], Sequence[str]]
_LABELS: dict[str, Callable[[str], object]] = {"tier": columns.tier, "status": columns.status, "owner": str}


@dataclass(frozen=True)
class LeftOut:
    """Something that is not imported at all. Those with the same noun and cause can be counted."""

    noun: str
    name: str
    cause: str

    def __str__(self) -> str:
        return f"the {self.noun} {self.name}, {self.cause}"


@dataclass(frozen=True)
class ImportedProperty:
    name: str
    type: PropertyType | None = None
    required: bool = False
    allowed_values: tuple[str, ...] = ()
    scope: Scope = "event"
    more: Mapping[str, str] = field(default_factory=dict)
    """Further cells, by column."""
    not_carried: tuple[str, ...] = ()
    pattern: str = ""
    min: Decimal | None = None
    max: Decimal | None = None
    required_if: Condition | None = None

    def noting(self, *notes: str) -> "ImportedProperty":
        return replace(self, not_carried=(*self.not_carried, *notes))

    def required_when(self, when: Condition) -> "ImportedProperty":
        """A row has one condition, which may have several values."""
        earlier = self.required_if
        if self.required:
            return self
        if earlier and earlier.property == when.property:
            values = (*earlier.values, *when.values) if earlier.values and when.values else ()
            return replace(self, required_if=Condition(when.property, tuple(dict.fromkeys(values))))
        with suppress(ValueError):
            if not earlier and columns.condition(columns.condition_cell(when)) == when:
                return replace(self, required_if=when)
        return self.noting(f"a condition under which it is required ({when})")

    def either(self, other: "ImportedProperty") -> "ImportedProperty":
        """What holds for a row that may follow this definition or the other."""
        types = {self.type, other.type}
        are_both_lists = self.allowed_values and other.allowed_values
        values = (*self.allowed_values, *other.allowed_values) if are_both_lists else ()
        either_pattern = "|".join(dict.fromkeys((self.pattern, other.pattern)))
        conditions = {each.required_if for each in (self, other) if not each.required}
        return replace(
            self,
            pattern=either_pattern if self.pattern and other.pattern else "",
            min=None if self.min is None or other.min is None else min(self.min, other.min),
            max=None if self.max is None or other.max is None else max(self.max, other.max),
            required_if=conditions.pop() if len(conditions) == 1 else None,
            type="number" if types == {"integer", "number"} else self.type if len(types) == 1 else None,
            required=self.required and other.required,
            allowed_values=tuple(dict.fromkeys(values)),
            not_carried=tuple(dict.fromkeys((*self.not_carried, *other.not_carried))),
        )


@dataclass
class ImportedEvent:
    name: str
    more: Cells = field(default_factory=dict)
    properties: dict[tuple[str, str], ImportedProperty] = field(default_factory=dict)
    not_carried: list[str | LeftOut] = field(default_factory=list)

    @property
    def notes(self) -> list[str | LeftOut]:
        return list(dict.fromkeys(self.not_carried))

    def add(self, found: ImportedProperty) -> None:
        name = unpadded(found.name.strip())
        if not columns.fits_a_cell(name):
            self.not_carried.append(f"the property {found.name!r}, whose name a table cannot hold")
            return
        if name != found.name:
            found = replace(found, name=name).noting("the spaces around its name")
        earlier = self.properties.get((name, found.scope))
        self.properties[name, found.scope] = earlier.either(found) if earlier else found

    def allow_also(self, other: "ImportedEvent") -> None:
        """Widens the properties to those of a second definition: a row may follow either."""
        ours, theirs = dict(self.properties), other.properties
        for found in theirs.values():
            self.add(found)
        one_sided = {name for name, _ in ours.keys() ^ theirs.keys()}
        switch = next((key for key in ours if key in theirs and _tells_apart(ours[key], theirs[key])), None)
        for key, found in self.properties.items():
            # What a list's entries or an object need still holds when only one definition has that parent.
            parent = found.required_if.property if found.required_if else found.name.rpartition("[]")[0]
            if found.name in one_sided and parent not in one_sided:
                found = replace(found, required=False, required_if=None)
            for side in (ours, theirs) if switch and "[]" not in found.name else ():
                if switch and key in side and (when := _when_required(side[key], side[switch])):
                    found = found.required_when(when)
            self.properties[key] = found

    def label(self, labels: Iterable[str]) -> None:
        """Labels such as `Tier 1 - Revenue` and `Owner: Growth` fill those columns."""
        labels = list(labels)
        self.more["labels"] = cells.joined(labels)
        for label in labels:
            key, _, value = re.sub(r"(?i)^\W*tier(?![a-z])\W*", "tier:", label).partition(":")
            column = key.strip().lower()
            if column in _LABELS:
                try:
                    self.fill(column, str(_LABELS[column](value.strip())))
                except ValueError:
                    self.not_carried.append(f'the label "{label}", which names no {column} of the plan')

    def fill(self, column: str, cell: str) -> None:
        """The first value stays, except that the highest tier wins."""
        earlier = self.more.get(column)
        self.more[column] = min(earlier, cell) if column == "tier" and earlier and cell else earlier or cell

    def sent_from(self, names: Iterable[str], parse: SourceParser = columns.sources_named_in) -> list[str]:
        """Sources are compared only when all are known: a partial list would report the rest as unplanned."""
        found = {name: parse(name) for name in names}
        if unclear := [repr(name) for name, sources in found.items() if not sources]:
            self.not_carried.append(
                f"its sources, as {unclear[0]} is not clearly web, ios, android or server"
            )
            return []
        sources = list(dict.fromkeys(source for each in found.values() for source in each))
        self.more["sources"] = cells.joined(sources)
        return sources


def _tells_apart(ours: ImportedProperty, theirs: ImportedProperty) -> bool:
    """Whether its value says which of two definitions a row follows."""
    are_lists = ours.allowed_values and theirs.allowed_values and "[]" not in ours.name
    return bool(are_lists) and set(ours.allowed_values).isdisjoint(theirs.allowed_values)


def _when_required(found: ImportedProperty, switch: ImportedProperty) -> Condition | None:
    if found.required and found is not switch:
        return Condition(switch.name, switch.allowed_values)
    return found.required_if if found.required_if and found.required_if.property == switch.name else None


@dataclass
class Imported:
    vendor: str
    events: dict[str, ImportedEvent] = field(default_factory=dict)
    """EVERY_EVENT holds the properties that all events share."""
    left_out: list[str | LeftOut] = field(default_factory=list)
    reading: dict[str, list[str]] = field(default_factory=dict)
    """How a team's own sheet was read: lines to print, under their titles."""

    def add(self, event: ImportedEvent) -> None:
        """A second definition of a name is an alternative to the first: a row may follow either."""
        name = unpadded(event.name.strip())
        if not columns.fits_a_cell(name) or name.startswith("# "):
            self.left_out.append(f"the event {event.name!r}, whose name a table cannot hold")
            return
        if name != event.name:
            event.not_carried.append("the spaces around its name")
        event.name = name
        if (first := self.events.setdefault(name, event)) is event:
            return
        if first.properties != event.properties:
            first.not_carried.append(
                "the differences between its definitions: the plan allows what any allows"
            )
        first.not_carried += event.not_carried
        first.fill("tier", event.more.get("tier", ""))
        first.allow_also(event)
        known, added = (cells.items(each.more.get("sources", "")) for each in (first, event))
        first.more["sources"] = cells.joined(dict.fromkeys(known + added)) if known else ""

    def add_traits(self, call: ImportedEvent) -> None:
        """Those of an identify or group call are user properties of every event. Add them last."""
        for found in call.properties.values():
            shared = self.events.setdefault(EVERY_EVENT, ImportedEvent(EVERY_EVENT))
            if call.name == "group" and found.required and "[]" not in found.name:
                found = replace(found, required=False).noting("required of groups only: imported as optional")
            shared.add(replace(found, scope="user"))
        self.left_out += [f"of {call.name} calls, {note}" for note in call.notes]

    def for_call(self, kind: str, name: str) -> ImportedEvent | None:
        """What holds the rules of a kind of call. None for a kind that is left out."""
        if kind in ("track", "common", *TRAIT_CALLS):
            return ImportedEvent({"track": name, "common": EVERY_EVENT}.get(kind, kind))
        named = f" named {name}" if name else ""
        self.left_out.append(f"the rules for {kind} calls{named}: the plan holds events and traits")
        return None

    def not_carried(self) -> list[str]:
        return [f"{subject}: {what}" if subject else str(what) for subject, what in self._notes()]

    def not_carried_summary(self) -> list[str]:
        """A line for each cause, the most frequent first. What a note has in brackets is its detail."""
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for subject, what in self._notes():
            if isinstance(what, LeftOut):
                groups[what.noun, what.cause].append(f"{what.name} of {subject}" if subject else what.name)
            else:
                groups["", what.partition(" (")[0]].append(subject)
        lines = []
        for (noun, cause), names in sorted(
            groups.items(), key=lambda group: (not group[0][0], -len(group[1]))
        ):
            amount = f"{counted(len(names), noun, re.sub('y$', 'ie', noun) + 's')}, " if noun else ""
            lines.append(f"{amount}{cause}: {listed(names, most=3 if noun else 1)}" if any(names) else cause)
        return lines

    def _notes(self) -> Iterator[tuple[str, str | LeftOut]]:
        yield from (("", what) for what in self.left_out)
        for event in self.events.values():
            yield from ((event.name, what) for what in event.notes)
            for found in event.properties.values():
                yield from ((f"{event.name}, {found.name}", what) for what in found.not_carried)

    def event_rows(self) -> list[Cells]:
        return [
            {"event": name, **event.more, "not_carried": "; ".join(map(str, event.notes))}
            for name, event in self.events.items()
            if name != EVERY_EVENT
        ]

    def property_rows(self) -> list[Cells]:
        return [
            {
                "event": event.name,
                "property": found.name,
                "type": found.type or "",
                "required": "yes" if found.required else "no",
                "allowed_values": cells.joined(found.allowed_values),
                "required_if": columns.condition_cell(found.required_if) if found.required_if else "",
                "pattern": found.pattern,
                "min": "" if found.min is None else f"{found.min:f}",
                "max": "" if found.max is None else f"{found.max:f}",
                "scope": "" if found.scope == "event" else found.scope,
                **found.more,
                "not_carried": "; ".join(found.not_carried),
            }
            for event in self.events.values()
            for found in event.properties.values()
        ]
