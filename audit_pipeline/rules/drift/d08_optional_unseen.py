"""D08: an optional property is sent at least sometimes."""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import PositiveInt

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Inventory, PropertyStats
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan, ToolProperty
from audit_pipeline.findings.finding import NOT_APPLICABLE, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.plan.model import EVERY_EVENT
from audit_pipeline.rules.drift.shared import is_on_any_call, planned_properties, scope_aspect, unchecked
from audit_pipeline.rules.grading import CHANCE_ROWS
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, listed


class Limits(Thresholds):
    rows: PositiveInt = 1000
    """An event needs this many rows before a property's absence means something."""


def check(
    counts: Inventory, usual: Inventory | Missing, plan: ToolPlan, period: Period, thresholds: Limits
) -> Iterator[Finding]:
    unseen: dict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
    seen = too_few = later = 0
    for event, stats, prop, found in planned_properties(plan, counts):
        if not (prop.planned.is_optional and event.is_active):
            continue
        if stats.is_traits and event.name != max(counts.traits):  # once for identifies and groups together
            continue
        if prop.sources and not event.is_from_server():
            rows = sum(total for source, total in stats.read_rows.items() if source in prop.sources)
        else:
            rows = sum(stats.read_rows.values())
        if found.present or (stats.is_traits and is_on_any_call(prop, counts)):
            seen += 1
        elif rows < thresholds.rows or _is_rare(event, prop, rows, usual):
            too_few += 1
        elif (prop.planned.added_on or period.end) > period.end:
            later += 1
        else:
            name = "" if prop.planned.event == EVERY_EVENT else event.planned.name
            unseen[name, prop.planned.scope, prop.name][event.planned.name] = rows

    for (name, scope, key), events in unseen.items():
        rows = sum(events.values())
        message = f"The optional {key} is on none of {counted(rows, 'row')} of {listed(events)}."
        yield Finding(
            WARN, message, event=name, property=key, aspect=scope_aspect(scope), affected=rows, unit="rows"
        )
    hidden = list(unchecked(plan, counts, lambda planned: not planned.required))
    yield from hidden
    if not any(event.properties for event in plan.with_traits):
        yield Finding(NOT_CHECKED, "The plan lists no properties for this tool.")
    elif seen:
        rest = f" {too_few:,} did not, on events with too few rows to tell." if too_few else ""
        yield Finding(PASS, f"{counted(seen, 'optional property', 'optional properties')} arrived.{rest}")
    elif unseen or hidden:
        return
    elif later:
        added = counted(later, "optional property", "optional properties")
        yield Finding(NOT_APPLICABLE, f"{added} entered the plan after {period}.")
    elif too_few:
        absent = counted(too_few, "optional property", "optional properties")
        yield Finding(NOT_APPLICABLE, f"{absent} did not arrive, on events with too few rows to tell.")
    elif any(
        not p.planned.required for event in plan.with_traits if event.is_active for p in event.properties
    ):
        yield Finding(NOT_CHECKED, "No event with an optional property has rows.")
    else:
        yield Finding(NOT_APPLICABLE, "The plan has no optional property on a live event.")


def _is_rare(event: ToolEvent, prop: ToolProperty, rows: int, usual: Inventory | Missing) -> bool:
    """The window has it, but so seldom that a few later days may well have none."""
    if isinstance(usual, Missing) or not (stats := usual.stats_of(event.name)):
        return False
    present = stats.properties.get(prop.slot, PropertyStats()).present
    return present > 0 and rows * present < CHANCE_ROWS * stats.rows.total


RULE = Rule(
    code="D08",
    name="Optional property unseen",
    evidence=ToolEvidence,
    check=check,
    kind=Kind(
        defect=Defect.UNSEEN_PROPERTY,
        brief="{property} is never sent",
        fix="",
        alert_by=("severity",),
        is_shared_property=True,
    ),
    summary="Each optional property of a busy event appears at least once.",
    why="A property that never comes was never built, and the plan promises analysts a field that is not there.",
    verdicts=(
        "WARN, never FAIL. A property that is planned for every event gets one line, and one whose `added_on` "
        "is after the days gets none. N/A when none is planned, or when none arrived "
        "and their events have too few rows to tell."
    ),
    bad_example="coupon is planned on purchase, and on none of 12,000 rows.",
    good_example="coupon is on 3% of purchases.",
    disposition="Decide: implement it, or drop it from the plan.",
)
