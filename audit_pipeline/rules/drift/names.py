"""Sorts a tool's unplanned names into dynamic names, variants and orphans, so each gets one finding."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from audit_pipeline.events.inventory.model import EventStats, Inventory, PropertyStats
from audit_pipeline.events.nesting import ENTRIES
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.project.plan.spelling import ID_MASK, masked, normalized
from audit_pipeline.project.vendors.ga4 import EXPORTED_ITEM_FIELDS
from audit_pipeline.project.vendors.vendor import Vendor

_PER_PAGE = re.compile(r"(Viewed|Loaded) (?!a (?:Page|Screen)$).+ (Page|Screen)")


@dataclass(frozen=True)
class Spellings:
    """One action under several names."""

    base: EventStats
    """The planned spelling; else the vendor's own, else the busiest."""
    variants: list[EventStats]
    is_planned: bool


@dataclass(frozen=True)
class EventNames:
    inventory: Inventory
    plan: ToolPlan
    vendor: Vendor
    pattern_names: int
    """This many names with one mask make a pattern."""

    @cached_property
    def per_page(self) -> dict[str, list[EventStats]]:
        groups = defaultdict(list)
        for event in self._unplanned:
            if match := _PER_PAGE.fullmatch(event.name):
                groups[f"{match[1]} <name> {match[2]}"].append(event)
        return groups

    @cached_property
    def patterns(self) -> dict[str, list[EventStats]]:
        """Names from the whole lookback count, so that a pattern is still found in a quiet week."""
        others = (event for event in self._unplanned if not _PER_PAGE.fullmatch(event.name))
        groups = grouped(others, lambda event: masked(event.name))
        return {
            pattern: events
            for pattern, events in groups.items()
            if len(events) >= self.pattern_names
            or any(event.kind == "folded" or event.folded_names >= self.pattern_names for event in events)
        }

    @cached_property
    def spellings(self) -> list[Spellings]:
        bases = {normalized(name): name for name in self.inventory.events if name in self.vendor.own_events}
        bases |= {normalized(name): name for name in self.plan.by_name}
        found = []
        for action, events in grouped(self._static, lambda event: normalized(event.name)).items():
            events.sort(key=lambda event: (-event.rows.total, -event.history.total, event.name))
            if name := bases.get(action):
                base = self.inventory.events.get(name) or EventStats(name)
                found.append(Spellings(base, events, name in self.plan.by_name))
            elif action and len(events) > 1:
                found.append(Spellings(events[0], events[1:], is_planned=False))
        return found

    @cached_property
    def orphans(self) -> list[EventStats]:
        variants = {event.name for spellings in self.spellings for event in spellings.variants}
        return [event for event in self._static if event.name not in variants]

    @cached_property
    def _unplanned(self) -> list[EventStats]:
        return [
            event
            for event in named_events(self.inventory)
            if event.name not in self.plan.by_name and event.name not in self.vendor.own_events
        ]

    @cached_property
    def _static(self) -> list[EventStats]:
        dynamic = {
            event.name for group in (*self.patterns.values(), *self.per_page.values()) for event in group
        }
        return [event for event in self._unplanned if event.name not in dynamic]


def named_events(inventory: Inventory) -> list[EventStats]:
    """Without those whose names were redacted, or not kept."""
    return [event for event in inventory.events.values() if event.kind in ("plain", "folded")]


def unplanned_keys(
    event: EventStats, plan: ToolPlan, vendor: Vendor
) -> Iterator[tuple[str, str, PropertyStats]]:
    """The scope, key and counts of what an event carries beyond the plan and the vendor's own."""
    planned = (plan.by_canonical_name if event.is_traits else plan.by_name).get(event.name)
    properties = planned.properties if planned else ()
    slots = planned.by_slot if planned else {}
    if event.properties.keys() <= slots.keys():
        return
    named = set(planned.keys.values()) if planned else set()
    named |= {p.condition.key for p in properties if p.condition}
    parents = planned.parents if planned else frozenset()
    # Typed columns spread an object over one column for each of its fields.
    whole = (p for p in properties if p.planned.type == "object" and p.slot not in parents)
    spread = tuple(f"{vendor.key_of(p.key)}_" for p in whole if vendor.has_typed_columns)
    for (scope, key), stats in event.properties.items():
        is_known = (scope, key) in slots or key in named or key.startswith(spread)
        is_known = is_known or (scope, key) in parents or is_entries(scope, key, event)
        is_own = vendor.owns_property(event.name, key) or (scope == "item" and key in EXPORTED_ITEM_FIELDS)
        if not (is_known or is_own) and (stats.present or not stats.types):
            yield scope, key, stats


def is_entries(scope: str, key: str, event: EventStats) -> bool:
    """Stands for the entries of a list that the event carries."""
    return key.endswith(ENTRIES) and (scope, key.removesuffix(ENTRIES)) in event.properties


def key_patterns(
    inventories: Iterable[Inventory], plan: ToolPlan, vendor: Vendor, pattern_names: int
) -> set[str]:
    """The masks that stand for dynamic property keys."""
    keys: dict[str, int] = {}
    for inventory in {id(one): one for one in inventories}.values():  # the window's is its own `usual`
        for event in inventory.events.values():
            keys |= {key: stats.folded_names or 1 for _, key, stats in unplanned_keys(event, plan, vendor)}
    counts: dict[str, int] = defaultdict(int)
    for key, names in keys.items():
        if ID_MASK in (pattern := masked(key)):
            counts[pattern] += names
    return {pattern for pattern, names in counts.items() if names >= pattern_names}
