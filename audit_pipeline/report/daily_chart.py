"""The small chart of rows by day, as the paths of an SVG."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

from audit_pipeline.findings.finding import Finding
from audit_pipeline.project.calendar import Calendar, Period
from audit_pipeline.report.text import day_and_month
from audit_pipeline.wording import counted

HEIGHT = 40
LEAST_HEIGHT = 2
"""A day with any rows shows, however few they are beside the busiest day's."""


@dataclass(frozen=True)
class DailyChart:
    """Each day is one unit wide, and each bar a vertical stroke from the foot of the chart."""

    period: Period
    base: str
    affected: str
    description: str
    provisional_days: int = 0
    """How many of its last days can still change."""


def finding_chart(finding: Finding, calendar: Calendar) -> DailyChart | None:
    """The window, and the recent days too where they were looked at."""
    course, window = finding.course, calendar.window
    affected = course.affected if course else finding.tally.days if finding.tally else {}
    base = course.rows if course else finding.base.days if finding.base else {}
    if not (days := affected.keys() | base.keys()):
        return None
    # Rows that stopped before the window are only seen by looking further back.
    start = min(days) if max(days) < window.start else window.start
    end = max(window.end, course.end if course else max(days))
    chart = daily_chart(Period(start, end), base, affected)
    return chart and replace(chart, provisional_days=max(0, (end - calendar.last_final_day).days))


def daily_chart(period: Period, base: Mapping[date, int], affected: Mapping[date, int]) -> DailyChart | None:
    days = period.days
    bases, hits = [base.get(day, 0) for day in days], [affected.get(day, 0) for day in days]
    if not (most := max(bases + hits, default=0)):
        return None
    what, counts = ("Affected on", hits) if any(hits) else ("Rows on", bases)
    peak = max(counts)
    description = (
        f"{what} {sum(map(bool, counts))} of {counted(len(days), 'day')}, "
        f"most on {day_and_month(days[counts.index(peak)])} ({peak:,})."
    )
    return DailyChart(period, _bars(bases, most), _bars(hits, most), description)


def _bars(counts: list[int], most: int) -> str:
    return "".join(
        f"M{x} {HEIGHT}v-{max(LEAST_HEIGHT, math.ceil(HEIGHT * count / most))}"
        for x, count in enumerate(counts)
        if count > 0
    )
