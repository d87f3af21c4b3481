"""MON-01: a property is on as many rows as it usually is."""

from collections.abc import Iterator
from dataclasses import replace

from audit_pipeline.events.changes import Change, Measure
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.series import DailySeries
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.findings.finding import Finding
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.monitors.properties import (
    a_day,
    carriers,
    findings_of,
    is_critical,
    kinds,
    may_be_one_visitor,
    planned_as,
)
from audit_pipeline.rules.monitors.shared import Sensitivity, closing
from audit_pipeline.rules.rule import Rule

FILLED = Measure(family="fill", name="filled", direction="down", points=0.15, least_rows=3)
EMPTY = Measure(family="fill", name="empty", direction="up", points=0.15, least_rows=3)
BRIEFS = {FILLED: "{property} is missing far more often", EMPTY: "{property} is empty far more often"}
GONE = replace(FILLED, points=0.85)
GONE_SPREADS = 0.75
"""Of the usual limit. Five orders in a row without their money, key or items are reason enough."""
NEARLY_ALWAYS = 0.8
"""A property on fewer rows, such as a coupon, follows what customers do. It has to all but vanish."""
VANISHED = 0.1
"""Of its usual share."""
LEAST_FALL = 0.25
"""For what is not money, a key or items. A brand or a category comes and goes with the products that sell."""


def check(
    series: DailySeries, optional_plan: ToolPlan, vendor: Vendor, thresholds: Sensitivity
) -> Iterator[Finding]:
    gone = series.changes(GONE, GONE_SPREADS * thresholds.spreads)
    fallen = series.changes(FILLED, thresholds.spreads) + [
        one for one in gone if is_critical(one, optional_plan)
    ]
    lost = [
        change
        for change in fallen
        if _is_lost(change, optional_plan) and not _is_required(change, optional_plan)
    ]
    emptied = [one for one in series.changes(EMPTY, thresholds.spreads) if _is_lost(one, optional_plan)]
    yield from findings_of(lost + emptied, optional_plan, vendor, _words)
    yield closing(series, [FILLED], "Fill rates")


def _is_lost(change: Change, plan: ToolPlan) -> bool:
    if change.measure == EMPTY:
        change = replace(change, usual=1 - change.usual, now=1 - change.now)
    return change.now <= VANISHED * change.usual or (
        is_steep(change, plan) and not may_be_one_visitor(change)
    )


def is_steep(fall: Change, plan: ToolPlan) -> bool:
    """A fall, large enough to report, of a property that is nearly always there."""
    return fall.usual >= NEARLY_ALWAYS and (fall.usual - fall.now >= LEAST_FALL or is_critical(fall, plan))


def _is_required(change: Change, plan: ToolPlan) -> bool:
    """Then the rule about required properties already counts these rows."""
    found = planned_as(change, plan)
    return bool(found and not found.planned.is_optional)


def _words(change: Change) -> tuple[str, str]:
    key = f"the user property {change.property}" if change.dimension == "user" else change.property
    if change.measure == EMPTY:
        what = f"The share of {carriers(change)} whose {key} is empty"
        return what, f"{a_day(change, change.now)} have nothing in it."
    return (
        f"The share of {carriers(change)} with {key}",
        f"{a_day(change, 1 - change.now)} have no {change.property}.",
    )


RULE = Rule(
    code="MON-01",
    name="Fill rate fell",
    evidence=ToolEvidence,
    check=check,
    kind=kinds("Send {properties} on {events} again", BRIEFS),
    summary="Each property, planned or not, is on about as many rows or items as on earlier days.",
    why="A release can drop a field that no plan requires. The event still arrives, and its reports go blank.",
    verdicts=(
        "WARN when a property that was on 80% of rows or more falls by 25 points (15 for money, keys and items), "
        "when a rarer one all but vanishes, or when a list arrives empty. FAIL when half of a tier 1 event's "
        "rows lose their money, key or items. Required properties are left to D07."
    ),
    bad_example="value was on 96% of purchases, and is on 8% since Tuesday.",
    good_example="coupon is on 40% of purchases during a sale, and on 15% after it.",
    disposition="Compare a payload from before that day with one from after it, and restore the field.",
)
