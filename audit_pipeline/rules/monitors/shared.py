"""Turns the detector's changes into findings, in the same words for every monitor."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from pydantic import PositiveFloat

from audit_pipeline.events.changes import LEAST_HISTORY_DAYS, NEW_USUAL_DAYS, SPREADS, Change, Measure
from audit_pipeline.events.series import DailySeries
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.findings.band import Band, Point
from audit_pipeline.findings.finding import FAIL, INFO, NOT_APPLICABLE, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.grouping import distinct, grouped
from audit_pipeline.findings.tally import Tally
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Thresholds
from audit_pipeline.wording import counted, listed, sentences

TOO_LITTLE_HISTORY = "history"
"""The aspect of the one NOT CHECKED that closes no gate."""
SAME_CAUSE_DAYS = 2
"""A rare event shows a change this much later than a busy one."""


class Sensitivity(Thresholds):
    spreads: PositiveFloat = SPREADS
    """A change is at least this many times the series' ordinary spread from its usual level."""


def changed(fix: str, brief: str = "") -> Kind:
    """A monitor's kind. No single query shows a change, so its request has none."""
    return Kind(defect=Defect.CHANGED, brief=brief, fix=fix, parts=())


def changes_in(series: DailySeries, measures: Iterable[Measure], limits: Sensitivity) -> list[Change]:
    return [change for measure in measures for change in series.changes(measure, limits.spreads)]


def began_together(one: Change, other: Change) -> bool:
    return abs((one.since - other.since).days) <= SAME_CAUSE_DAYS


def by_cause(changes: Iterable[Change], key: Callable[[Change], Hashable]) -> list[list[Change]]:
    """Changes with one key and direction that began together. The one on the most rows leads."""
    causes: list[list[Change]] = []
    for alike in grouped(changes, lambda change: (key(change), change.direction)).values():
        for number, change in enumerate(sorted(alike, key=lambda change: change.since)):
            if not (number and began_together(change, causes[-1][0])):
                causes.append([])
            causes[-1].append(change)
    return [sorted(cause, key=lambda one: (-one.excess, one.event, one.property)) for cause in causes]


def finding_of(
    change: Change,
    plan: ToolPlan,
    what: str,
    worth: str = "",
    others: Sequence[Change] = (),
    is_critical: bool = False,
    aspect: str = "",
) -> Finding:
    """`what` names the series and opens the message. `is_critical` is for money, keys and items."""
    planned = plan.by_name.get(change.event)
    severity = WARN
    if change.is_new_usual:
        severity = WARN if change.is_overwhelming and change.since in change.excess_by_day else INFO
    elif is_critical and change.is_overwhelming and planned and planned.is_tier_1:
        severity = FAIL
    names = {found.key: found.name for found in planned.properties} if planned else {}
    also = distinct(plan.canonical(other.event) for other in others if other.event != change.event)
    excess, rows = change.excess_by_day, change.rows_by_day
    return Finding(
        severity,
        sentences(
            f"{what} {movement(change)}.",
            worth,
            f"The same happened to {listed(also)}." if also else "",
            f"After {NEW_USUAL_DAYS} days, this is now the usual level." if change.is_new_usual else "",
        ),
        event=plan.canonical(change.event),
        property=names.get(change.property, change.property),
        aspect=aspect or " ".join(distinct([change.measure.name, change.segment, change.direction])),
        affected=sum(excess.values()),
        unit="rows",
        denominator=sum(rows.get(day, 0) for day in excess),
        since=change.since,
        still_happening=None if change.is_new_usual else change.is_ongoing,
        tally=Tally(sum(excess.values()), excess),
        base=Tally(sum(rows.values()), rows),
        band=Band(what, change.measure.form == "share", change.points, change.is_new_usual),
    )


def as_counts(change: Change) -> Change:
    """A ratio's change in terms of its numerator, where the ratio itself would mean little to a reader."""

    def scaled(point: Point, by: float) -> Point:
        low, high = (None if edge is None else edge * by for edge in (point.low, point.high))
        return Point(round(point.value * by), low, high, point.is_changed)

    points = {day: scaled(point, change.denominators[day]) for day, point in change.points.items()}
    usual, now = change.usual * change.rows, change.now * change.rows
    return replace(change, usual=usual, now=now, find_points=lambda: points)


def movement(change: Change) -> str:
    """Such as "fell from a usual 98% to 8% on 2026-03-09"."""
    verb = "rose" if change.direction == "up" else "fell"
    usual, now = (figure(value, change.measure.form == "share") for value in (change.usual, change.now))
    when = f"on {change.since}"
    if not (change.is_ongoing or change.is_new_usual):
        when += " alone" if change.since == change.last_day else f", until {change.last_day}"
    return f"{verb} from a usual {usual} to {now} {when}"


def figure(value: float, is_share: bool = False) -> str:
    """Two digits, or as many more as keep a share from rounding to 100%."""
    if is_share:
        return f"{round(100 * value, 1):g}%" if 0.99 < value < 1 else f"{figure(100 * value)}%"
    return f"{value:,.0f}" if value >= 10 else f"{float(f'{value:.2g}'):f}".rstrip("0").rstrip(".")


def closing(series: DailySeries, measures: Iterable[Measure], what: str) -> Finding:
    """The line about the whole tool. `what` is plural, such as "Fill rates"."""
    seen, judged = series.coverage(measures)
    if not seen:
        return Finding(NOT_APPLICABLE, f"{what} have no complete day with rows from {series.period}.")
    if not judged:
        message = f"{what} need {LEAST_HISTORY_DAYS} earlier days with rows to compare with."
        return Finding(
            NOT_CHECKED, message, aspect=TOO_LITTLE_HISTORY, disposition="Later days will have them."
        )
    too_new = f"Too new or too rare to compare: {seen - judged:,}." if seen > judged else ""
    return Finding(
        PASS,
        sentences(f"{what} kept to their usual range in {counted(judged, 'series', 'series')}.", too_new),
    )
