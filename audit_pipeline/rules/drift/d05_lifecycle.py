"""D05: the events that arrive are the ones whose status says they should."""

from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import EventStats, Inventory
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.rules.drift.shared import seen_events
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, listed, percent


def check(inventory: Inventory, plan: ToolPlan) -> Iterator[Finding]:
    seen = list(seen_events(plan, inventory))
    for event, stats in seen:
        if event.planned.status not in ("implemented", "verified"):
            yield _against_status(event, stats, plan, inventory)
    for event in plan.events:
        stats = inventory.events.get(event.name, EventStats(event.name))
        if inventory.rows and not (event.is_active or stats.rows or inventory.is_listing):
            since = f"since {stats.last_seen}" if stats.last_seen else "in these days or the lookback"
            message = f"{event.name} is {event.planned.status}, and has no rows {since}."
            yield Finding(PASS, message, event=event.planned.name, last_seen=stats.last_seen)
    listed_only = [name for name, stats in inventory.events.items() if not stats.is_counted]
    if uncounted := [plan.canonical(name) for name in listed_only if name in plan.by_name]:
        yield Finding(NOT_CHECKED, f"Listed without counts: {listed(uncounted)}.", aspect="counts")
    if seen:
        yield Finding(
            PASS, f"{counted(len(seen), 'planned event')} with rows: each is implemented or verified."
        )


def _against_status(event: ToolEvent, stats: EventStats, plan: ToolPlan, inventory: Inventory) -> Finding:
    status, rows = event.planned.status, stats.rows.total
    severity = FAIL if status == "retired" else WARN
    message = f"{event.name} is {status}, and has {counted(rows, 'row')}."
    if inventory.counted_days:
        message += f" The count is of {inventory.counted_days}, not of the window."
    successor = plan.by_canonical_name.get(event.planned.replaced_by)
    if successor and successor.name != event.name:
        new_rows = inventory.events.get(successor.name, EventStats("")).rows.total
        message += (
            f" Adoption of {successor.name}: {percent(new_rows, new_rows + rows)} of the two names' rows."
        )
        shared = sorted(set(event.planned.consumers) & set(successor.planned.consumers))
        if status == "deprecated" and new_rows and shared:
            severity = FAIL
            message += f" Both names are read by {listed(shared)}, where one action can count twice."
    return Finding(
        severity,
        message,
        event=event.planned.name,
        affected=rows,
        unit="rows",
        last_seen=stats.last_seen,
        tally=stats.rows,
        disposition="Amend the plan: the event has shipped." if event.is_active else "",
    )


RULE = Rule(
    code="D05",
    name="Lifecycle",
    evidence=ToolEvidence,
    check=check,
    kind=Kind(defect=Defect.UNWANTED_ROWS, fix="Stop sending {events}"),
    summary="Retired, deprecated and unshipped events have no rows.",
    why="Rows for a retired event come from a forgotten emitter, or from installs that never updated.",
    verdicts=(
        "FAIL for a retired event, and for a deprecated one when a consumer reads it and its replacement "
        "while both have rows. WARN for other deprecated events, and for proposed or approved ones."
    ),
    bad_example="legacy_signup was retired in May, and still has 300 rows a week.",
    good_example="legacy_signup is retired, and has no rows.",
    disposition="Stop the emitter, or record a decision that sets the event's end date.",
)
