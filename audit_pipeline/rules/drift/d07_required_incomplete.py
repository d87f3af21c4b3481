"""D07: required properties are on every row."""

from collections.abc import Iterator
from itertools import takewhile

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Inventory
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan, ToolProperty
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.tally import Tally
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.base import Percent
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.drift.shared import (
    about,
    is_on_any_call,
    null_ids,
    planned_properties,
    unchecked,
    unit_of,
)
from audit_pipeline.rules.grading import CHANCE_ROWS, by_sample, share
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.wording import counted, listed, percent

CHANCE_OF_A_STOP = 0.001


class Limits(Thresholds):
    fail_below_pct: Percent = 95
    """FAIL when fewer of the rows than this have the property."""


def check(
    counts: Inventory, plan: ToolPlan, vendor: Vendor, period: Period, minimum_sample: int, thresholds: Limits
) -> Iterator[Finding]:
    checked, unclear, identified = [], [], []
    traits: dict[str, tuple[ToolEvent, ToolProperty]] = {}
    for event, stats, prop, found in planned_properties(plan, counts):
        if prop.planned.is_optional:
            continue
        condition = None if prop.planned.required else prop.planned.required_if
        if stats.is_traits and not condition and prop.carrier is None:
            traits.setdefault(prop.name, (event, prop))
            continue
        is_absent_user_id = normalized(prop.key) == "user_id" and not found.types
        if is_absent_user_id and null_ids([stats], "user_id") < stats.rows.total:
            identified.append(event.planned.name)
            continue
        is_every_row = prop.carrier is None and not condition
        carriers = stats.read_rows if is_every_row else found.expected
        senders = {source: _sends(event, prop, source, vendor) for source in carriers}
        if stats.is_traits and not carriers:
            continue
        if any(senders.values()) or (prop.condition and not carriers):
            checked.append((event.planned.name, prop.name))
        if not (carriers or prop.condition) or None in senders.values():
            unclear.append(f"{prop.name} on {event.planned.name}")
        for source, missing in found.missing.items():
            if not senders.get(source):
                continue
            rows, unit = carriers[source], f"{unit_of(prop)}s"
            is_whole_window = period.kind == "window" and not condition
            is_never = missing.total == rows and (is_whole_window or rows >= CHANCE_ROWS)
            severity, remark = WARN, ""
            if is_never or (event.is_tier_1 and event.is_from_server(source)):
                severity = FAIL
            elif share(rows - missing.total, rows) < thresholds.fail_below_pct:
                severity, remark = by_sample(rows, minimum_sample)
                if severity is WARN and event.is_tier_1 and period.kind != "window" and is_every_row:
                    stop = _stop(missing, stats.by_source[source])
                    severity, remark = (FAIL, stop) if stop else (severity, remark)
            if severity is FAIL and not any(one.types for one in stats.properties.values()):
                remark += " The event has no properties at all: confirm that the export includes them."
            key = prop.name if prop.key == prop.name else f"{prop.name} (as {prop.key})"
            yield about(event, prop)(
                severity,
                f"{key} is missing on {missing.total:,} of {rows:,} {unit} of {event.name}"
                f"{f' from {source}' if source else ''}{f' where {condition}' if condition else ''}"
                f" ({percent(missing.total, rows)}).{remark}",
                source=source,
                affected=missing.total,
                denominator=rows,
                limit_pct=round(100 - thresholds.fail_below_pct, 9),
                tally=missing,
                base=stats.by_source[source] if is_every_row else None,
            )

    calls = sum(table.rows.total for table in counts.traits.values())
    for table, prop in traits.values():
        if not is_on_any_call(prop, counts) and period.kind == "window":
            severity, remark = by_sample(calls, minimum_sample)
            message = (
                f"The trait {prop.name} is on none of {counted(calls, 'identify or group call')}.{remark}"
            )
            yield about(table, prop)(severity, message, affected=calls, denominator=calls)

    yield from unchecked(plan, counts, lambda planned: not planned.is_optional)
    if unclear:
        message = f"The export does not show which rows should carry {listed(unclear)}."
        yield Finding(NOT_CHECKED, message, aspect="carriers")
    if identified:
        message = f"The user ID is {vendor.title}'s own field, not a property, on {listed(identified)}."
        step = "Name user_id in the event's `identifiers`, and D14 judges it."
        yield Finding(NOT_CHECKED, message, aspect="user ID", disposition=step)
    if checked:
        events, names = (sorted(set(column)) for column in zip(*checked, strict=True))
        what = counted(len(checked), "required property", "required properties")
        yield Finding(PASS, f"{what} ({listed(names, 4)}): on every row of {listed(events, 4)}.")
    elif traits:
        yield Finding(PASS, f"Each required trait is on some calls: {listed(traits, 4)}.")
    else:
        message = "No event with rows has a required property that could be looked at."
        yield Finding(NOT_CHECKED, message, disposition="Fill in the plan's `required` column.")


def _stop(missing: Tally, rows: Tally) -> str:
    """A sentence if the latest days never have the property, on too many rows for its earlier gaps to explain."""
    days = list(
        takewhile(lambda day: missing.days.get(day) == rows.days[day], sorted(rows.days, reverse=True))
    )
    count = sum(rows.days[day] for day in days)
    if not CHANCE_ROWS <= count < rows.total:
        return ""
    if ((missing.total - count) / (rows.total - count)) ** count >= CHANCE_OF_A_STOP:
        return ""
    return f" All {count:,} rows since {days[-1]} lack it."


def _is_asked_of(event: ToolEvent) -> bool:
    return not all(prop.planned.is_optional or prop.unseen_because for prop in event.properties)


def _sends(event: ToolEvent, prop: ToolProperty, source: str, vendor: Vendor) -> bool | None:
    """Whether rows under this source should carry the property. None when the label cannot tell."""
    if not prop.sources:
        return True
    possible = {source} if source else set(event.sources)
    if not vendor.has_server_source and "server" in event.sources:
        possible = {"server"} | (possible & event.sources) | ({"web"} if event.is_companion else set())
    verdicts = {one in prop.sources for one in possible}
    return verdicts.pop() if len(verdicts) == 1 else None


RULE = Rule(
    code="D07",
    name="Required property incomplete",
    evidence=ToolEvidence,
    check=check,
    kind=Kind(
        defect=Defect.MISSING,
        brief="{property} is missing",
        brief_has_share=True,
        fix="Send {properties} on {events}",
        parts=("gaps",),
        alert_by=("tool", "event", "source", "affected"),  # missing from the same rows
    ),
    is_asked_of=_is_asked_of,
    summary="Each required property has a real value on every row, from every source.",
    why="A large gap is a platform or a path that never sends it. A server loses nothing to consent or blockers.",
    verdicts=(
        "FAIL below the threshold, when the property is never present, or for any gap on a tier 1 server "
        "event. WARN for a smaller gap, or a low sample, unless a tier 1 event has lost the property altogether "
        "in the recent days, on 7 rows or more. Null, empty text and sentinels such as `undefined` "
        "and `(not set)` are missing; 0 and false are present. An event's occurrence key is always required. "
        "Under `required_if` only the rows that meet the condition count, and in a list its entries do. "
        "An identify call carries only some traits, so a required trait is reported only when no call has it."
    ),
    bad_example="currency is on 61% of purchases from Android.",
    good_example="seats is 0 on some rows, and present on all.",
    disposition="Fix the implementation: capture a payload from the failing path, and find the code that omits it.",
)
