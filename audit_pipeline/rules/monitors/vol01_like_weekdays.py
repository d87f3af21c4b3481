"""Finds the days on which volumes stray from the same weekday of earlier weeks."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import median, median_high, median_low
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from audit_pipeline.rules.rule import Thresholds

Direction = Literal["drop", "spike"]
WEEK = timedelta(weeks=1)
MOST_WEEKS_BACK = 8
A_MONTH_AGO = [timedelta(days=days) for days in (28, 29, 30, 31)]


class Limits(Thresholds):
    drop_pct: Annotated[float, Field(gt=0, le=100)] = 40
    """A day is a drop when it is at least this far below the usual count."""
    spike_pct: PositiveFloat = 80
    """A day is a spike when it is at least this far above the usual count."""
    weeks: Annotated[int, Field(ge=1, le=MOST_WEEKS_BACK)] = 4
    """The usual count is the median of the same weekday in up to this many earlier weeks."""
    minimum_weeks: Annotated[int, Field(ge=1, le=MOST_WEEKS_BACK)] = 2
    """A day with fewer like weekdays before it is not judged."""
    minimum_rows: PositiveInt = 20
    """A count that is usually below this is not judged."""
    chance: PositiveFloat = 4
    """The change must also be this many times the square root of the count, which chance alone is not."""


@dataclass(frozen=True)
class Stray:
    direction: Direction
    rows: int
    usual: float


@dataclass
class Series:
    """One count by day. A day that strays is left out of later days' baselines, so a break stays one."""

    rows: Mapping[date, int]
    first_day: date
    usual: dict[date, float] = field(default_factory=dict)
    """For the days that could be judged."""
    strays: dict[date, Stray] = field(default_factory=dict)
    unusual_days: set[date] = field(default_factory=set)

    def like_days(self, day: date, judged: set[date], limits: Limits) -> list[int]:
        earlier = (day - WEEK * weeks for weeks in range(1, MOST_WEEKS_BACK + 1))
        days = [one for one in earlier if one in judged and one > self.first_day]
        calm = [one for one in days if one not in self.unusual_days]
        # Once the calm weeks are out of reach, the new level is the usual one.
        is_new_level = len(calm) < limits.minimum_weeks and len(days) > limits.weeks
        return [self.rows.get(one, 0) for one in (days if is_new_level else calm)[: limits.weeks]]


@dataclass
class Comparison:
    """Of all the events of one tool or source, which say what the day was like for each other."""

    whole: Series
    events: dict[str, Series]
    loading: dict[date, Stray] = field(default_factory=dict)
    """Days that are short all over, and may only be waiting for the rest of their rows."""


def compare(
    events: Mapping[str, Mapping[date, int]],
    days: Iterable[date],
    unsettled: set[date],
    limits: Limits,
) -> Comparison:
    """`days` are those that were delivered. An event's first day may be half a day, and is no baseline."""
    judged = set(days)
    start = min(judged, default=date.min)
    total: Counter[date] = Counter()
    for rows in events.values():
        total.update(rows)

    def series(rows: Mapping[date, int]) -> Series:
        return Series(rows, date.min if min(rows, default=start) <= start else min(rows))

    busy = {
        name: series(rows)
        for name, rows in events.items()
        if max(rows.values(), default=0) >= limits.minimum_rows
    }
    comparison = Comparison(series(total), busy)
    for day in sorted(judged):
        _Day(comparison, day, judged - unsettled, limits).judge(day in unsettled)
    return comparison


class _Day:
    """Judges one day, and writes what it finds into the comparison."""

    def __init__(self, comparison: Comparison, day: date, settled: set[date], limits: Limits) -> None:
        self.comparison, self.day, self.limits = comparison, day, limits
        self.whole = self._baseline(comparison.whole, settled)
        baselines = {name: self._baseline(series, settled) for name, series in comparison.events.items()}
        self.events = {name: like for name, like in baselines.items() if like}

    def judge(self, may_be_loading: bool) -> None:
        day, whole, events = self.day, self.comparison.whole, self.comparison.events
        if not self.whole:
            return
        rows = {name: events[name].rows.get(day, 0) for name in self.events}
        usual = {name: median(like) for name, like in self.events.items()}
        ratios = [rows[name] / usual[name] for name in rows] or [whole.rows.get(day, 0) / median(self.whole)]
        low, high = median_low(ratios), median_high(ratios)

        def rest(name: str) -> float | None:
            """The day's other rows against their usual count."""
            others = median(self.whole) - usual.get(name, 0)
            is_enough = others >= self.limits.minimum_rows
            return (whole.rows.get(day, 0) - rows.get(name, 0)) / others if is_enough else None

        # The total also moves with its busiest event alone, so the middle event and the rest must agree.
        but_busiest = rest(max(usual, key=usual.__getitem__, default=""))
        stray = self._stray(whole, self.whole)
        levels = (level for level in (low, high, but_busiest) if level is not None)
        is_broad = stray and all(self._direction(level) == stray.direction for level in levels)
        if stray and is_broad and may_be_loading and stray.direction == "drop":
            self.comparison.loading[day] = stray
            return
        is_whole = bool(is_broad) and but_busiest is not None
        self._keep(whole, self.whole, stray if is_whole else None, bool(stray))
        for name, like in self.events.items():
            # A day that is quiet or busy all over excuses that much of an event's drop or spike.
            level = rest(name)
            quiet, busy = (1, 1) if level is None else (min(1, max(level, high)), max(1, level, low))
            self._keep(events[name], like, self._stray(events[name], like, quiet, busy), is_whole)

    def _keep(self, series: Series, like: list[int], stray: Stray | None, is_unusual: bool) -> None:
        series.usual[self.day] = median(like)
        if stray:
            series.strays[self.day] = stray
        if stray or is_unusual:
            series.unusual_days.add(self.day)

    def _baseline(self, series: Series, settled: set[date]) -> list[int]:
        like = series.like_days(self.day, settled, self.limits)
        is_enough = len(like) >= min(self.limits.minimum_weeks, self.limits.weeks)
        return like if is_enough and median(like) >= self.limits.minimum_rows else []

    def _stray(self, series: Series, like: list[int], quiet: float = 1, busy: float = 1) -> Stray | None:
        """A drop is measured from what a day this `quiet` would have, and a spike from a day this `busy`."""
        rows, usual = series.rows.get(self.day, 0), median(like)
        is_down = rows < usual
        expected = usual * (quiet if is_down else busy)
        direction = self._direction(rows / expected) if expected else None
        if direction != ("drop" if is_down else "spike") or min(like) <= rows <= max(like):
            return None
        if abs(rows - expected) < self.limits.chance * math.sqrt(max(rows, expected)):
            return None
        # Renewals and invoices come once a month.
        if not is_down and self._is_monthly(series, rows):
            return None
        return Stray("drop" if is_down else "spike", rows, usual)

    def _is_monthly(self, series: Series, rows: int) -> bool:
        """Some of the days about a month ago were as busy, but not all, and last week was not."""
        peaks = sum(
            self._direction(rows / max(1, series.rows.get(self.day - ago, 0))) != "spike"
            for ago in A_MONTH_AGO
        )
        return 0 < peaks < len(A_MONTH_AGO) and self.day - WEEK not in series.unusual_days

    def _direction(self, ratio: float) -> Direction | None:
        if 100 * ratio <= 100 - self.limits.drop_pct:
            return "drop"
        return "spike" if 100 * ratio >= 100 + self.limits.spike_pct else None
