"""Dates a change by its largest step."""

import math
from collections.abc import Mapping
from datetime import date
from itertools import accumulate
from statistics import median
from typing import Literal

Direction = Literal["up", "down"]
LEAST_DEVIANCE = 12
"""The best of a month's possible steps reaches this by chance about once in two hundred times."""
_MEDIAN_DEVIANCE = 0.455
"""Of one day, by chance alone."""


def step_day(
    counts: Mapping[date, float], totals: Mapping[date, float] | None = None, direction: Direction = "up"
) -> date | None:
    """The first day of the level that differs most from the days before it, or None if none stands out.

    With `totals`, the level is `counts` out of them, on the days that have a total.
    Without, it is the count itself, on the days that `counts` has.
    """
    sizes = dict.fromkeys(counts, 1.0) if totals is None else totals
    days = sorted(day for day, size in sizes.items() if size > 0)
    pairs = [(counts.get(day, 0), sizes[day]) for day in days]
    is_share = totals is not None and all(count <= size for count, size in pairs)
    sign = 1 if direction == "up" else -1
    hits = list(accumulate((count for count, _ in pairs), initial=0.0))
    rows = list(accumulate((size for _, size in pairs), initial=0.0))

    def level(start: int, end: int) -> float:
        return (hits[end] - hits[start]) / (rows[end] - rows[start])

    def deviance(start: int, end: int, expected: float) -> float:
        count, size = hits[end] - hits[start], rows[end] - rows[start]
        rest = _deviance(size - count, size * (1 - expected)) if is_share else 0
        return _deviance(count, size * expected) + rest

    # The days after a fix would dilute the step.
    end = len(days)
    while end > 1 and sign * (level(end - 1, end) - level(0, len(days))) <= 0:
        end -= 1
    steps = {
        start: deviance(0, start, level(0, end)) + deviance(start, end, level(0, end))
        for start in range(1, end)
        if sign * (level(start, end) - level(0, start)) > 0
    }
    if not steps:
        return None
    start = max(steps, key=steps.__getitem__)
    before, after = level(0, start), level(start, end)
    noise = median(deviance(day, day + 1, before if day < start else after) for day in range(end))
    least = LEAST_DEVIANCE * max(1, noise / _MEDIAN_DEVIANCE)
    if steps[start] < least:
        return None
    # A release goes out during a day, which then has a part of the step.
    if start > 1:
        before, part = level(0, start - 1), level(start - 1, start)
        is_part = sign * (part - before) >= sign * (after - before) / 4
        start -= is_part and deviance(start - 1, start, before) >= least
    return days[start]


def _deviance(count: float, expected: float) -> float:
    if count <= 0 or expected <= 0:
        return 2 * max(0, expected)
    return 2 * (count * math.log(count / expected) - count + expected)
