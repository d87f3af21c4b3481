"""D11: an enum holds only its allowed values."""

from collections.abc import Iterator
from functools import partial

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Inventory, Values
from audit_pipeline.events.tool_plan import ToolPlan, ToolProperty
from audit_pipeline.findings.finding import INFO, NOT_CHECKED, PASS, Finding
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.drift.shared import about, planned_properties, scope_aspect, unchecked, values_unit
from audit_pipeline.rules.grading import by_policy, share
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.wording import counted, listed, out_of

MOST_VALUES_NAMED = 5


class Limits(Thresholds):
    fail_above_pct: Percent = 1
    """FAIL when more than this share of a property's values is out of its list."""


def check(counts: Inventory, plan: ToolPlan, minimum_sample: int, thresholds: Limits) -> Iterator[Finding]:
    checked, nested = [], []
    for event, stats, prop, found in planned_properties(plan, counts):
        if not prop.planned.allowed_values:
            continue
        if "object" in found.types:
            nested.append(f"{prop.name} on {event.planned.name}")
        if not (values := found.values):
            continue
        checked.append(f"{prop.name} on {event.planned.name}")
        rows = sum(values.allowed.values()) + values.unknown.total + values.outside.total
        subject = f"{prop.name} on {event.name}"
        unit = values_unit(prop, found)
        finding = partial(
            about(event, prop),
            unit=f"{unit}s",
            denominator=rows,
            limit_pct=thresholds.fail_above_pct,
            base=stats.rows if unit == "row" else None,
        )
        if unknown := values.unknown:
            message = f'{subject} is "unknown" on {out_of(unknown.total, rows, unit)}, as its policy allows.'
            aspect = f"{scope_aspect(prop.planned.scope)} unknown".strip()
            yield finding(INFO, message, aspect=aspect, affected=unknown.total, tally=unknown)
        if outside := values.outside:
            is_over = share(outside.total, rows) > thresholds.fail_above_pct
            severity, remark = by_policy(prop.planned.policy, is_over, rows, minimum_sample)
            figures = out_of(outside.total, rows, unit)
            message = f"{subject} is out of its list on {figures}: {_named(values, prop, unit)}.{remark}"
            yield finding(severity, message, affected=outside.total, tally=outside)

    yield from unchecked(plan, counts, lambda planned: planned.allowed_values)
    if nested:
        message = f"What lies inside an object is not compared with the list: {listed(nested)}."
        yield Finding(NOT_CHECKED, message, aspect="nested")
    if checked:
        amount = counted(len(checked), "enum property", "enum properties")
        yield Finding(PASS, f"Only allowed values in {amount}: {listed(checked, most=3)}.")
    elif not nested:
        message = "No property with `allowed_values` in the plan has a value to look at."
        yield Finding(NOT_CHECKED, message, disposition="Fill in the plan's `allowed_values` column.")


def _named(values: Values, prop: ToolProperty, unit: str) -> str:
    allowed = {value.casefold(): value for value in prop.planned.allowed_values}
    commonest = sorted(values.others.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_VALUES_NAMED]
    floor = "" if sum(values.others.values()) == values.outside.total else "at least "
    named = []
    for value, rows in commonest:
        twin = allowed.get(value.strip().casefold())
        variant = f', a case variant of "{twin}"' if twin else ""
        named.append(f'"{value}" ({floor}{rows:,}{variant})')
    if rest := values.outside.total - sum(rows for _, rows in commonest):
        kinds = "other, rare" if named else "rare"
        named.append(f"{counted(rest, unit)} with {kinds} or [redacted] values")
    return listed(named)


RULE = Rule(
    code="D11",
    name="Enum drift",
    evidence=ToolEvidence,
    check=check,
    kind=Kind(
        defect=Defect.INVALID,
        brief="{property} has values outside the plan",
        brief_has_share=True,
        fix="Keep {properties} on {events} to the planned values",
        parts=("values",),
    ),
    summary="A property with a list of allowed values holds no other.",
    why="Reports and audiences filter on the listed values, so rows with any other drop out of all of them.",
    verdicts=(
        "FAIL above the threshold, or for any value under the policy `reject`. WARN for a smaller share or a "
        "low sample. Each entry of a list is a value. "
        "INFO counts `unknown` under `send_unknown_and_alert`. The total is exact; a value "
        "that might be personal, or is rare among many, is counted and not named."
    ),
    bad_example='package allows free and pro, and 4% of rows say "Pro".',
    good_example="package is free or pro on every row that has it.",
    disposition="Decide: add a legitimate value to the plan and its enforcement copies, or fix the emitter's mapping.",
)
