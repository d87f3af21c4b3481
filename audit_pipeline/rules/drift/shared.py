"""What several drift rules do alike."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from audit_pipeline.events.inventory.model import EventStats, Inventory, PropertyStats
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan, ToolProperty
from audit_pipeline.findings.finding import NOT_CHECKED, Finding
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.project.plan.model import Property
from audit_pipeline.wording import counted, listed


def seen_events(plan: ToolPlan, inventory: Inventory) -> Iterator[tuple[ToolEvent, EventStats]]:
    """The planned events that have rows. D01 reports the others."""
    for event in plan.events:
        if (stats := inventory.events.get(event.name)) and stats.rows:
            yield event, stats


def seen_traits(plan: ToolPlan, inventory: Inventory) -> list[tuple[ToolEvent, EventStats]]:
    return [(table, inventory.traits[table.name]) for table in plan.traits if table.name in inventory.traits]


def is_on_any_call(prop: ToolProperty, inventory: Inventory) -> bool:
    """A call carries only some traits, and a trait may be a user's or a group's."""
    return any(
        calls.properties.get(prop.slot, PropertyStats()).present for calls in inventory.traits.values()
    )


def planned_properties(
    plan: ToolPlan, inventory: Inventory
) -> Iterator[tuple[ToolEvent, EventStats, ToolProperty, PropertyStats]]:
    """Of the seen events and tables of traits, where the tool's export can show them."""
    unseen = PropertyStats()
    for event, stats in (*seen_events(plan, inventory), *seen_traits(plan, inventory)):
        if not stats.read_rows:
            continue
        for prop in event.properties:
            if not prop.unseen_because:
                yield event, stats, prop, stats.properties.get(prop.slot, unseen)


def unread(inventory: Inventory, names: Iterable[str]) -> Iterator[Finding]:
    """One line for the rows of these events whose properties were not exported."""
    events = [stats for name in sorted(set(names)) if (stats := inventory.events.get(name)) and stats.unread]
    if events:
        rows = counted(sum(sum(stats.unread.values()) for stats in events), "row")
        message = f"Only the table tracks, which has no properties, holds {rows} of {listed(e.name for e in events)}."
        yield Finding(
            NOT_CHECKED,
            message,
            aspect="unread",
            disposition="Sync or export each event's own table, under its name and with its standard columns.",
        )


def unchecked(
    plan: ToolPlan, inventory: Inventory, is_judged: Callable[[Property], object]
) -> Iterator[Finding]:
    """What keeps a rule from seeing the planned properties that it judges."""
    hidden = [
        p for event in plan.with_traits for p in event.properties if p.unseen_because and is_judged(p.planned)
    ]
    for reason, properties in sorted(grouped(hidden, lambda prop: prop.unseen_because).items()):
        names = sorted({prop.name for prop in properties})
        yield Finding(NOT_CHECKED, f"Not looked at, because {reason}: {listed(names)}.", aspect=reason)
    traits = sorted({p.name for table in plan.traits for p in table.properties if is_judged(p.planned)})
    if traits and not inventory.traits:
        message = f"There is no identify or group call in which to look at {listed(traits)}."
        yield Finding(
            NOT_CHECKED, message, aspect="traits", disposition="Sync or export the table identifies."
        )
    judged = (event for event in plan.events if any(is_judged(found.planned) for found in event.properties))
    yield from unread(inventory, (event.name for event in judged))


def scope_aspect(scope: str) -> str:
    """Tells a user or item property from an event property of the same name."""
    return "" if scope == "event" else scope


def about(event: ToolEvent, prop: ToolProperty) -> partial[Finding]:
    """`Finding`, with this property of this event as its subject."""
    aspect = scope_aspect(prop.planned.scope)
    return partial(
        Finding, event=event.planned.name, property=prop.name, aspect=aspect, unit=f"{unit_of(prop)}s"
    )


def unit_of(prop: ToolProperty) -> str:
    return "row" if prop.carrier is None else "item"


def values_unit(prop: ToolProperty, found: PropertyStats) -> str:
    """What its allowed values and constraints are counted in: a list's are for each entry."""
    return "item" if prop.planned.type == "array" or "array" in found.types else unit_of(prop)


def null_ids(events: Iterable[EventStats], key: str) -> int:
    """The rows with no `user_id`, or no `device_id`."""
    nulls = (event.identifiers.get(("identity", key), {}).get("null") for event in events)
    return sum(tally.total for tally in nulls if tally)
