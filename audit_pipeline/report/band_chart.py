"""A monitor's series against its usual band, as the paths of an SVG."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from audit_pipeline.findings.band import Band, Point
from audit_pipeline.project.calendar import Period
from audit_pipeline.report.text import day_and_month

HEIGHT = 100


@dataclass(frozen=True)
class BandChart:
    """Each day is one unit wide, and the scale starts at zero, or lower for a negative value."""

    label: str
    period: Period
    top: str
    bottom: str
    band: str
    line: str
    changed: str
    description: str


def band_chart(band: Band | None) -> BandChart | None:
    if not (band and band.points):
        return None
    points, period = band.points, Period(min(band.points), max(band.points))
    values = [value for point in points.values() for value in (point.value, point.high or 0)]
    bottom, top = min(0, *values), max(values) or 1

    def y(value: float) -> str:
        return f"{HEIGHT * (top - max(value, bottom)) / (top - bottom):.1f}"

    def text(value: float) -> str:
        return f"{_rounded(100 * value)}%" if band.is_share else _rounded(value)

    placed = [((day - period.start).days, points[day]) for day in sorted(points)]
    # A day without a value breaks the line. A run's first point is drawn twice, so that a lone one shows.
    runs = [[one for _, one in run] for _, run in groupby(enumerate(placed), lambda one: one[1][0] - one[0])]
    return BandChart(
        band.label,
        period,
        text(top),
        text(bottom),
        band="".join(
            f"M{x - 0.5} {y(point.low)}h1V{y(point.high)}h-1z"
            for x, point in placed
            if point.low is not None and point.high is not None
        ),
        line="".join("M" + "L".join(f"{x} {y(one.value)}" for x, one in (run[0], *run)) for run in runs),
        changed="".join(f"M{x} {y(point.value)}h0" for x, point in placed if point.is_changed),
        description=_description(points, text),
    )


def _description(points: dict[date, Point], text: Callable[[float], str]) -> str:
    day = max((day for day, point in points.items() if point.is_changed), default=max(points))
    point = points[day]
    value = f"{text(point.value)} on {day_and_month(day)}"
    if point.low is None or point.high is None:
        return f"{value}."
    low, high = text(point.low), text(point.high)
    words = f"{value}, against an expected {low if low == high else f'{low} to {high}'}."
    if point.is_changed and (point.low <= point.value <= point.high or text(point.value) in (low, high)):
        return f"{words} One such day could be chance, but not the marked days together."
    return words


def _rounded(value: float) -> str:
    """To two or three figures."""
    return f"{value:,.0f}" if abs(value) >= 10 else f"{round(value, 4):.2g}"
