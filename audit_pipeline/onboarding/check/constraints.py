"""Patterns, ranges, conditions and nested properties that no data could meet, or no warehouse check."""

from collections.abc import Iterator
from contextlib import suppress

from audit_pipeline.events.nesting import entries_holding
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.onboarding.check.consistency import PlanWarning, Remark
from audit_pipeline.project.plan.model import EVERY_EVENT, Plan, Property, Scope
from audit_pipeline.warehouses import patterns
from audit_pipeline.wording import did_you_mean


def check_constraints(plan: Plan) -> Iterator[Remark]:
    rows = {(row.event, row.scope, row.name): row for row in plan.properties}
    events = {event.name: event for event in plan.events}
    for planned in plan.properties:
        yield from _check_pattern(planned)
        yield from _check_range(planned)
        yield from _check_parent(planned, rows)
        if planned.required_if:
            own = plan.events if planned.event == EVERY_EVENT else [events[planned.event]]
            yield from _check_condition(planned, [row for event in own for row in plan.properties_of(event)])


def check_on_warehouse(plan: ToolPlan, dialect: str) -> Iterator[Remark]:
    """What only this tool's warehouse cannot run."""
    rows = {id(found.planned): found.planned for event in plan.events for found in event.properties}
    for planned in rows.values():
        pattern = planned.pattern
        if pattern and not patterns.fault(pattern) and (fault := patterns.fault(pattern, dialect)):
            yield Remark(planned, f'the pattern of "{planned.name}" {fault}')


def _check_pattern(planned: Property) -> Iterator[Remark]:
    name, pattern = f'"{planned.name}"', planned.pattern
    if not pattern:
        return
    if fault := patterns.fault(pattern):
        yield Remark(planned, f"the pattern of {name} {fault}")
    elif planned.allowed_values and (broken := patterns.unmatched(pattern, planned.allowed_values)):
        yield Remark(planned, f'{name} allows "{broken[0]}", which its pattern does not match')
    elif planned.type in ("boolean", "object"):
        yield PlanWarning(planned, f"{name} has a pattern, but the type {planned.type}")
    elif "\\\\d" in pattern or "\\\\w" in pattern or "\\\\." in pattern:
        yield PlanWarning(planned, f"the pattern of {name} has doubled backslashes, as in JSON. Write one")


def _check_range(planned: Property) -> Iterator[Remark]:
    if planned.min is None and planned.max is None:
        return
    name = f'"{planned.name}"'
    low = float("-inf") if planned.min is None else planned.min
    high = float("inf") if planned.max is None else planned.max
    if low > high:
        yield Remark(planned, f"{name} has a min of {low:.15g}, above its max of {high:.15g}")
        return
    if planned.type in ("string", "boolean", "object", "timestamp") and "epoch" not in planned.unit.lower():
        advice = ". For a length, use a pattern such as ^.{1,40}$" if planned.type == "string" else ""
        yield PlanWarning(
            planned, f"{name} has the type {planned.type}, and min and max limit numbers{advice}"
        )
    for value in planned.allowed_values:
        with suppress(ValueError):
            if not low <= float(value) <= high:
                yield Remark(planned, f'{name} allows "{value}", which is outside its min and max')
                return


def _check_condition(planned: Property, beside: list[Property]) -> Iterator[Remark]:
    name, when = f'"{planned.name}"', planned.required_if
    assert when
    others = [row for row in beside if row.name == when.property]
    names = {row.name for row in beside}
    is_parent = any(each.startswith((f"{when.property}.", f"{when.property}[]")) for each in names)
    if when.property == planned.name:
        yield Remark(planned, f"the required_if of {name} names itself")
    elif not others and not is_parent:
        cause = f'names "{when.property}", which is no property of its event.'
        yield Remark(planned, f"the required_if of {name} {cause}{did_you_mean(when.property, names)}")
    elif entries_holding(when.property) not in ("", entries_holding(planned.name)):
        yield Remark(planned, f'the required_if of {name} names "{when.property}", which is in another list')
    elif planned.required:
        yield PlanWarning(planned, f"{name} is always required, so its required_if adds nothing")
    elif others and all(row.allowed_values for row in others):
        allowed = {value for row in others for value in row.allowed_values}
        if never := [value for value in when.values if value not in allowed]:
            yield Remark(
                planned,
                f'the required_if of {name} needs "{never[0]}", which "{when.property}" does not allow',
            )


def _check_parent(planned: Property, rows: dict[tuple[str, Scope, str], Property]) -> Iterator[Remark]:
    path = planned.name.rpartition(".")[0]
    name, kind = (
        (path.split("[]")[0], "array") if path.endswith("[]") and path.count("[]") == 1 else (path, "object")
    )
    parent = rows.get((planned.event, planned.scope, name))
    # A key may really hold a dot, so only a list is sure to be meant as a parent.
    if parent and parent.type not in (None, kind) and "array" in (kind, parent.type):
        advice = f'. In a list, write "{name}[]{planned.name.removeprefix(name)}"' if kind == "object" else ""
        yield PlanWarning(
            planned, f'"{planned.name}" is inside "{name}", whose type is {parent.type}{advice}'
        )
