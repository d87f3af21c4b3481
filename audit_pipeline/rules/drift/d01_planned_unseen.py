"""D01: every planned event arrives, and keeps arriving."""

import math
from collections.abc import Iterator
from dataclasses import replace

from pydantic import NonNegativeInt, PositiveFloat

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import EventStats, Inventory
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan
from audit_pipeline.events.volumes import Volumes
from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.project.calendar import Calendar, Period
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.vendors.ga4 import event_name_fault
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.wording import counted, listed

_NEVER_SEEN = "Decide: fix the emitter, or move the status back to approved. Search every emitter first."
_DAYS_TO_APPEAR = 7
"""An export's first few days lack its rarer events, which is no cause for an alert."""


class Limits(Thresholds):
    silent_days: NonNegativeInt = 2
    """A silence of up to this many days is never a stop."""
    expected_rows: PositiveFloat = 7
    """Nor is one in which the event's daily rate would have brought no more than this many rows."""
    plan_age_days: NonNegativeInt = 90
    """An event that was never seen goes to its owner when its `added_on` is older than this."""


def check(
    inventory: Inventory,
    plan: ToolPlan,
    volumes: Volumes,
    vendor: Vendor,
    calendar: Calendar,
    thresholds: Limits,
) -> Iterator[Finding]:
    arrived, undated, too_early = [], [], []
    searched = _searched(inventory, volumes)
    is_young = volumes.span.kind == "recent" and len(inventory.export.rows_by_day) < _DAYS_TO_APPEAR
    unplanned = {
        normalized(name): name
        for name, stats in inventory.events.items()
        if stats.is_current and name not in plan.by_name
    }
    for event in (event for event in plan.events if event.is_active):
        # A gate cares that the action is recorded, under either name of a rename.
        names = plan.rename_of(event) if volumes.span.kind == "gate" else [event]
        seen = [inventory.events[one.name] for one in names if one.name in inventory.events]
        history = add_up(stats.history for stats in seen)
        if any(not stats.is_counted for stats in seen):
            message = f"{event.name} is listed without counts, so it was seen at some time."
            yield Finding(INFO, message, event=event.planned.name, last_seen=history.last_day)
        elif is_young and not history:
            too_early.append(event.planned.name)
        elif not history.within(volumes.span):
            found = _unseen(event, history, searched, vendor, _hint(event, unplanned))
            yield found if history.last_day else _by_age(found, event, volumes.span, calendar, thresholds)
        else:
            arrived.append(event.planned.name)
            if not history.last_day:
                undated.append(event.planned.name)
            yield from _stops(event, seen, history, volumes, thresholds)

    if too_early:
        message = f"No rows yet, in an export of under {_DAYS_TO_APPEAR} days: {listed(too_early)}."
        yield Finding(NOT_CHECKED, message, aspect="new export", disposition="Later days will tell.")
    if undated:
        message = f"No dates were given, so a stop inside the window would not show: {listed(undated)}."
        yield Finding(NOT_CHECKED, message, aspect="dates", disposition="Add the date to the report.")
    if arrived:
        days = inventory.counted_days or volumes.span
        kept = "" if undated else ", with no silence long enough to be a stop"
        what = f"{counted(len(arrived), 'planned event')} ({listed(arrived, 4)})"
        message = f"{what} had rows in {days}{kept}."
        if not plan.has_name_column:
            message += " The plan has no name column for this tool, so canonical names were compared."
        yield Finding(PASS, message)


def _searched(inventory: Inventory, volumes: Volumes) -> str:
    if inventory.is_listing:
        return "the listing"
    first_day = min(inventory.export.rows_by_day, default=None)
    if first_day and first_day >= volumes.span.start:
        return f"the export, from {first_day} to {volumes.span.end}"
    return f"{volumes.span} or the lookback"


def _hint(event: ToolEvent, unplanned: dict[str, str]) -> str:
    for name in (event.name, event.planned.name):
        if twin := unplanned.get(normalized(name)):
            return f" It may be arriving as {twin}."
    return ""


def _unseen(event: ToolEvent, history: Tally, searched: str, vendor: Vendor, hint: str) -> Finding:
    name, status = event.planned.name, event.planned.status
    fault = event_name_fault(event.name) if vendor.type == "ga4" else ""
    cause = f" The likely cause: its name {fault}." if fault else ""
    cause += hint
    if history.last_day:
        message = f"{event.name} stopped: its last row is from {history.last_day}.{cause}"
        return _stop(event, history, message, is_serious=True)
    if status in ("proposed", "approved"):
        return Finding(INFO, f"{event.name} is {status}, and has not shipped.{cause}", event=name)
    return Finding(
        FAIL if _is_relied_on(event) else WARN,
        f"{event.name} is marked {status}, and has no rows in {searched}.{cause}",
        event=name,
        affected=1,
        unit="events",
        disposition="Give it a name that GA4 accepts." if fault else _NEVER_SEEN,
    )


def _by_age(found: Finding, event: ToolEvent, span: Period, calendar: Calendar, limits: Limits) -> Finding:
    """Of an event that was never seen: it may be too new to judge, or so old that it needs a decision."""
    if not (added := event.planned.added_on):
        return found
    if added > span.end and span.kind != "gate":
        return Finding(
            INFO, f"{event.name} was added to the plan on {added}, after {span}.", event=found.event
        )
    if (age := (calendar.as_of - added).days) <= limits.plan_age_days:
        return found
    return replace(
        found,
        severity=WARN if found.severity is INFO else found.severity,
        message=f"{found.message} It has been in the plan for {age:,} days, since {added}.",
        affected=1,
        unit="events",
        disposition=f"Ask {event.planned.owner or 'its owner'} to decide: ship it, or retire it from the plan.",
    )


def _stops(
    event: ToolEvent, seen: list[EventStats], history: Tally, volumes: Volumes, limits: Limits
) -> Iterator[Finding]:
    tallies = {"": history}
    for source in sorted(event.sources):
        tallies[source] = add_up(
            part[source] for stats in seen for part in (stats.earlier, stats.by_source) if source in part
        )
    for source, tally in tallies.items():
        if not (rows := tally.within(volumes.span)):
            continue  # D06 reports a source with no rows at all
        silence, days = volumes.silent_days(tally), volumes.days
        if silence > max(limits.silent_days, math.ceil(limits.expected_rows * days / rows)):
            message = (
                f"{event.name} stopped{f' on {source}' if source else ''} after {tally.last_day}: no rows "
                f"for {counted(silence, 'day')}, against {rows / days:,.1f} a day over {days} days."
            )
            yield _stop(event, tally, message, is_serious=_is_relied_on(event), source=source)
            if not source:
                return


def _stop(event: ToolEvent, tally: Tally, message: str, *, is_serious: bool, source: str = "") -> Finding:
    again = " Its status goes back to implemented until its tests pass again."
    return Finding(
        FAIL if is_serious else WARN,
        message,
        event=event.planned.name,
        source=source,
        affected=1,
        unit="events",
        last_seen=tally.last_day,
        base=tally,
        disposition=RULE.disposition + (again if event.planned.status == "verified" else ""),
    )


def _is_relied_on(event: ToolEvent) -> bool:
    return event.is_tier_1 or event.planned.status == "verified"


def kind(finding: Finding) -> Kind:
    fix = "Get {events} sending"
    if finding.last_seen:
        return Kind(defect=Defect.STOPPED, brief="Paused" if finding.is_past else "Has been silent", fix=fix)
    return Kind(defect=Defect.ABSENT, brief="Has never arrived", fix=fix, alert_by=("tool", "severity"))


RULE = Rule(
    code="D01",
    name="Planned event unseen",
    evidence=ToolEvidence,
    check=check,
    kind=kind,
    summary="Each planned event has rows, and neither it nor one of its planned sources has gone silent.",
    why="An event that a release broke last week still has rows in the window, so a count alone misses it.",
    verdicts=(
        "FAIL when an event stopped before the window, or when a tier 1 or verified event stopped inside it "
        "or was never seen. WARN for other events. INFO for events that have not shipped, and WARN once "
        "their `added_on` is over 90 days old. INFO for one that was added after the window. Days that the "
        "export missed, or that can still change, are not silence. Deprecated and retired events are skipped."
    ),
    bad_example="sign_up had 180 rows a day until the 12th, and none since.",
    good_example="refund comes once a week, and last came six days ago.",
    disposition="Fix the implementation: look for a release near the last day with rows.",
)
