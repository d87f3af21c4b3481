"""Which of an event's properties hold the amount that a system of record is compared with."""

import re
from dataclasses import dataclass

from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan, ToolProperty
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.config.systems_of_record import SystemOfRecord
from audit_pipeline.project.plan.currencies import is_currency
from audit_pipeline.runs.evidence import Missing, NotApplicable
from audit_pipeline.wording import listed

_MINOR_UNITS = re.compile(r"(?<![a-z])(cents?|pence|minor)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Money:
    """By the tool's own names."""

    event: str
    key: str
    """Empty when the event has no occurrence key."""
    amount: str
    currency: str


def systems_of(config: Config, tool: str, plan: ToolPlan) -> dict[str, SystemOfRecord]:
    """Those that the tool is compared with."""
    return {
        key: system
        for key, system in config.systems_of_record.items()
        if (not system.tools or tool in system.tools) and system.event in plan.by_canonical_name
    }


def money_read(config: Config, tool: str, plan: ToolPlan) -> list[Money]:
    systems = systems_of(config, tool, plan).values()
    return sorted({money for system in systems for money in money_of(system, plan)})


def money_of(system: SystemOfRecord, plan: ToolPlan) -> list[Money]:
    """One for each name of a renamed event. None when amounts are not compared."""
    if isinstance(amount := amount_property(system, plan), Missing):
        return []
    return [
        Money(
            event.name,
            event.keys.get(event.planned.occurrence_key, ""),
            _key_of(event, amount.name) or amount.key,
            _currency_key(event, system),
        )
        for event in plan.rename_of(plan.by_canonical_name[system.event])
    ]


def amount_property(system: SystemOfRecord, plan: ToolPlan) -> ToolProperty | Missing:
    """The one named, or else the event's only money property."""
    found = [
        one
        for one in plan.by_canonical_name[system.event].properties
        if one.planned.scope == "event"
        if (one.name == system.property if system.property else one.planned.role == "money")
    ]
    if not found:
        remedy = "Give the amount the role `money` in the plan."
        return NotApplicable(f"The plan sends this tool no money property of {system.event}.", remedy)
    if found[1:]:
        reason = f"{system.event} has several money properties: {listed(one.name for one in found)}."
        return Missing(reason, "Name the one to compare in the system of record's `property`.")
    if system.type == "sql" and not system.amount:
        remedy = "Select the amount in the query, and name its column in `amount`."
        return Missing(f"The query for {system.event} gives no amounts.", remedy)
    return found[0]


def is_in_minor_units(unit: str) -> bool:
    """As the plan's `USD cents`."""
    return bool(_MINOR_UNITS.search(unit))


def currency_in(unit: str) -> str:
    """The code in the plan's unit, if it has one."""
    words = re.findall(r"(?<![A-Za-z])[A-Za-z]{3}(?![A-Za-z])", unit)
    return next((word.upper() for word in words if is_currency(word)), "")


def _key_of(event: ToolEvent, name: str) -> str:
    return next((one.key for one in event.properties if one.name == name and one.slot[0] == "event"), "")


def _currency_key(event: ToolEvent, system: SystemOfRecord) -> str:
    names = (system.currency_property,) if system.currency_property else ("currency", "currency_code")
    planned = {one.name.lower(): one.key for one in event.properties if one.slot[0] == "event"}
    return next((planned[name.lower()] for name in names if name.lower() in planned), names[0])
