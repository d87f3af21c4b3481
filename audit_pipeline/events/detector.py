"""Finds the days on which daily series leave their usual band. docs/monitors.md explains the method.

Every series of a measure is a row of one array, with a column for each day. Days are judged in order,
each against the ordinary days before it.
"""

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass
from datetime import date
from math import isnan
from typing import Self

import numpy as np
from numpy.typing import NDArray

from audit_pipeline.events.changes import LEAST_HISTORY_DAYS, NEW_USUAL_DAYS, Change, Measure
from audit_pipeline.events.series_table import Floats, Key, SeriesTable
from audit_pipeline.findings.band import Point
from audit_pipeline.findings.dating import Direction, step_day
from audit_pipeline.project.calendar import Period

BASELINE_DAYS = 28
MOST_POOLED_DAYS = 7
"""Where a day has too few rows to tell, up to this many are judged together."""
RECOVERY_DEVIANCE = 6
"""A change ends when later days fit the usual level better than the changed one by this much."""
OVERWHELMING_POINTS, OVERWHELMING_FACTOR, OVERWHELMING_SCORE = 0.5, 5, 6
BLOCK_ROWS = 500
"""The baselines of this many series fit the processor's cache."""


@dataclass(frozen=True)
class Scale:
    """A measure's arithmetic. Each day is `hits` out of `size`, and their quotient is its mean.

    A ratio is judged as the numerator's share of both counts, and a level by its logarithm.
    """

    measure: Measure

    def counts(self, numerator: Floats, denominator: Floats) -> tuple[Floats, Floats]:
        size = np.where(denominator > 0, denominator, 0)
        if self.measure.form == "level":
            size = np.where(numerator > 0, size, 0)
            return np.where(size > 0, size * np.log(numerator / size), 0), size
        hits = np.where(size > 0, numerator, 0)
        return (hits, hits + size) if self.measure.form == "ratio" else (np.minimum(hits, size), size)

    def value(self, mean: Floats) -> Floats:
        if self.measure.form == "level":
            return np.exp(mean)
        return mean / (1 - mean) if self.measure.form == "ratio" else mean

    def deviance(self, mean: Floats, size: Floats, usual: Floats, usual_size: Floats) -> Floats:
        """The square of the distance between two samples, in standard errors of chance."""
        if self.measure.form == "level":
            return ((mean - usual) / self.measure.scatter) ** 2 * size * usual_size / (size + usual_size)
        both = (mean * size + usual * usual_size) / (size + usual_size)
        return 2 * (size * _divergence(mean, both) + usual_size * _divergence(usual, both))

    def matters(self, mean: Floats, usual: Floats) -> NDArray[np.bool_]:
        measure, now, before = self.measure, self.value(mean), self.value(usual)
        low, high = np.minimum(now, before), np.maximum(now, before)
        is_large = high >= measure.factor * low
        if measure.form == "share":
            is_large |= 1 - low >= measure.factor * (1 - high)
        return is_large & (high > low) & (high - low >= measure.points)

    def excess(self, mean: Floats, size: Floats, usual: Floats) -> Floats:
        if self.measure.form == "level":
            return size
        denominator = size * (1 - mean) if self.measure.form == "ratio" else size
        return np.abs(self.value(mean) - self.value(usual)) * denominator


def _divergence(share: Floats, expected: Floats) -> Floats:
    def term(one: Floats, other: Floats) -> Floats:
        return one * np.log(np.fmax(one / other, 1e-300))  # the logarithm of 0 or NaN is slow

    return np.fmax(0, term(share, expected) + term(1 - share, 1 - expected))


class Detection:
    """Every series of one measure, judged on every day. `frozen` is how they stood on `frozen_day`."""

    def __init__(
        self,
        table: SeriesTable,
        measure: Measure,
        frozen_day: date,
        partial: Collection[date],
        spreads: float,
    ) -> None:
        self.measure, self.scale, self.spreads = measure, Scale(measure), spreads
        self.days = list(table.span.days)
        self.is_whole = np.array([day not in partial for day in self.days], bool)
        keys = [key for key in table.series if key.measure == measure.name]
        counts = np.array([table.series[key] for key in keys]).reshape(len(keys), 2, len(table.span))
        numerator, denominator = counts.swapaxes(0, 1)
        if not measure.on_partial_days:
            denominator *= self.is_whole
        with np.errstate(all="ignore"):
            hits, size = self.scale.counts(numerator, denominator)
            mean, has_rows = hits / size, size > 0
            earlier = np.cumsum(has_rows & self.is_whole, axis=1) - (has_rows & self.is_whole)
            self._keys, self._has_rows = keys, has_rows
            self._is_judged = has_rows & (earlier >= LEAST_HISTORY_DAYS)
            # Most series never move enough to matter, and need no more work.
            moves = self.scale.matters(
                *(most.reduce(mean, axis=1, initial=np.nan) for most in (np.fmax, np.fmin))
            )
            self.keys = [keys[row] for row in np.flatnonzero(moves)]
            self.numerator, self.denominator = numerator[moves], denominator[moves]
            self.hits, self.size, self.mean = hits[moves], size[moves], mean[moves]
            self._begin()
            frozen_days = sum(day <= frozen_day for day in self.days)
            self._judge(0, frozen_days)
            self.frozen = self._first_days(frozen_days)
            self._judge(frozen_days, len(self.days))

    def coverage(self, period: Period) -> dict[Key, bool]:
        """The series with rows in the period, and whether they had enough history."""
        within = self._within(period)
        is_judged = self._is_judged[:, within].any(axis=1).tolist()
        rows = np.flatnonzero(self._has_rows[:, within].any(axis=1))
        return {self._keys[row]: is_judged[row] for row in rows}

    def changes(self, period: Period) -> list[Change]:
        """Those with a changed day in the period."""
        within = self._within(period)
        with np.errstate(all="ignore"):
            rows = np.flatnonzero(self.sign[:, within].any(axis=1))
            return [change for row in rows for change in self._changes_of(int(row), within)]

    def _within(self, period: Period) -> NDArray[np.bool_]:
        return np.array([day in period for day in self.days], bool)

    def _begin(self) -> None:
        shape = self.mean.shape
        self.is_ordinary = (self.size > 0) & self.is_whole
        self.usual, self.usual_size, self.dispersion, self.low, self.high = np.full((5, *shape), np.nan)
        self.sign = np.zeros(shape, np.int8)
        """1 or -1 on a changed day."""
        self.start = np.full(shape, -1, np.int16)
        """The first day of the change that is open on each day."""
        self.became_usual = np.zeros(shape, bool)
        """On the first day of such a change."""
        self._doubt = np.zeros(shape[0])

    def _first_days(self, count: int) -> Self:
        """A copy that later days leave as it is. They rewrite flags and starts, and never a figure."""
        first = copy(self)
        first.days = self.days[:count]
        for name, array in vars(self).items():
            if isinstance(array, np.ndarray) and array.ndim == 2:
                setattr(first, name, array[:, :count] if array.dtype == float else array[:, :count].copy())
        return first

    def _judge(self, first: int, end: int) -> None:
        for day in range(max(first, LEAST_HISTORY_DAYS), end) if self.keys else ():
            self.start[:, day] = self.start[:, day - 1]
            self._move_on(day)
            for row in range(0, len(self.keys), BLOCK_ROWS):
                self._learn(slice(row, row + BLOCK_ROWS), day)
            self._follow(day)
            self._open(day)
            self.is_ordinary[:, day] &= self.start[:, day] < 0

    def _move_on(self, day: int) -> None:
        start = self.start[:, day]
        for row in np.flatnonzero((start >= 0) & (day - start >= NEW_USUAL_DAYS)):
            first = start[row]
            self.is_ordinary[row, :first] = False
            self.is_ordinary[row, first:day] = (self.size[row, first:day] > 0) & self.is_whole[first:day]
            self.became_usual[row, first], start[row] = True, -1

    def _learn(self, block: slice, day: int) -> None:
        """The usual level and spread before `day`. The oddest day is left out: it may be an incident."""
        days = slice(max(0, day - BASELINE_DAYS), day)
        size = self.size[block, days] * self.is_ordinary[block, days]
        mean, rows = np.where(size > 0, self.mean[block, days], np.nan), np.arange(len(size))
        count = (size > 0).sum(axis=1)
        middle = np.sort(mean, axis=1)[rows, count // 2, None]
        oddest = np.nan_to_num(self.scale.deviance(mean, size, middle, size), nan=-1).argmax(axis=1)
        size[rows, oddest], mean[rows, oddest] = 0, np.nan
        total = size.sum(axis=1)
        usual = np.where(count >= LEAST_HISTORY_DAYS, np.nansum(mean * size, axis=1) / total, np.nan)
        deviance = np.nansum(self.scale.deviance(mean, size, usual[:, None], total[:, None]), axis=1)
        # A few days, less the oddest, understate the spread.
        self.dispersion[block, day] = np.maximum(1, deviance / (count - 2) * (1 + 12 / count))
        self.usual[block, day], self.usual_size[block, day] = usual, total
        self.low[block, day] = np.fmin.reduce(mean, axis=1)
        self.high[block, day] = np.fmax.reduce(mean, axis=1)

    def _follow(self, day: int) -> None:
        """An open change goes on while days are nearer to its level than to the usual one."""
        rows = np.flatnonzero((self.start[:, day] >= 0) & (self.size[:, day] > 0))
        if not len(rows):
            return
        first = self.start[rows, day]
        is_changed = (self.sign[rows] != 0) & (np.arange(len(self.days)) >= first[:, None])
        changed_size = (self.size[rows] * is_changed).sum(axis=1)
        level = (self.hits[rows] * is_changed).sum(axis=1) / changed_size
        mean, size, usual = self.mean[rows, day], self.size[rows, day], self.usual[rows, first]
        sign, weight = np.sign(level - usual), self.usual_size[rows, first]
        doubt = self.scale.deviance(mean, size, level, weight) - self.scale.deviance(
            mean, size, usual, weight
        )
        self.sign[rows, day] = np.where(doubt < 0, sign, 0)
        self._doubt[rows] = np.maximum(0, self._doubt[rows] + doubt / self.dispersion[rows, first])
        self.start[rows[(doubt >= 0) & (self._doubt[rows] > RECOVERY_DEVIANCE)], day] = -1

    def _open(self, day: int) -> None:
        """A change begins on the day, of the last few, from which the series stands out most."""
        firsts = np.arange(day, max(day - MOST_POOLED_DAYS, LEAST_HISTORY_DAYS - 1), -1)
        scores, signs = self._scores(firsts)
        for row in np.flatnonzero((scores >= self.spreads).any(axis=1)):
            best = np.flatnonzero(scores[row] == np.nanmax(scores[row]))[-1]
            days = slice(firsts[best], day + 1)
            self.sign[row, days] = signs[row, best] * (self.size[row, days] > 0)
            self.start[row, days], self.is_ordinary[row, days], self._doubt[row] = firsts[best], False, 0

    def _scores(self, firsts: NDArray[np.int_]) -> tuple[Floats, NDArray[np.int_]]:
        """How many spreads the days are from the usual, or 0 where that is no change; and which way.

        `firsts` counts back from the latest day, and each column pools the days from one of them on.
        """
        scale, last, usual = self.scale, firsts[0], self.usual[:, firsts]
        size = self.size[:, firsts].cumsum(axis=1)
        mean = self.hits[:, firsts].cumsum(axis=1) / size
        sign = np.where(mean > usual, 1, -1)
        is_change = scale.matters(mean, usual) & (scale.excess(mean, size, usual) >= self.measure.least_rows)
        is_change &= (self.size[:, firsts] > 0) & (sign * (self.mean[:, last, None] - usual) > 0)
        is_change &= np.logical_and.accumulate(self.start[:, firsts] < 0, axis=1)
        if self.measure.direction != "both":
            is_change &= sign == (1 if self.measure.direction == "up" else -1)
        if not is_change.any():
            return np.zeros_like(mean), sign
        is_beyond = (mean[:, 0] < self.low[:, last]) | (mean[:, 0] > self.high[:, last])
        is_change[:, 0] &= is_beyond & ~self._recurs(last, sign[:, 0])
        # Pooling days averages out chance, but not a busy week.
        dispersion = 1 + (self.dispersion[:, firsts] - 1) * (last - firsts + 1)
        score = np.sqrt(scale.deviance(mean, size, usual, self.usual_size[:, firsts]) / dispersion)
        return np.where(is_change, score, 0), sign

    def _recurs(self, day: int, sign: NDArray[np.int_]) -> NDArray[np.bool_]:
        """The same weekday was about as far out last week, and passed."""
        usual, earlier = self.usual[:, day], day - 7
        is_as_far = sign * (self.mean[:, earlier] - usual) >= 0.7 * sign * (self.mean[:, day] - usual)
        return np.asarray(self.is_ordinary[:, earlier] & is_as_far)

    def _changes_of(self, row: int, within: NDArray[np.bool_]) -> Iterator[Change]:
        directions: dict[Direction, int] = {"up": 1, "down": -1}
        for direction, sign in directions.items():
            changed = np.flatnonzero((self.sign[row] == sign) & within)
            if len(changed) and not self._is_return(row, self.start[row, changed[-1]]):
                yield self._change(row, direction, changed, within)

    def _is_return(self, row: int, first: int) -> bool:
        """Back to the level from before a change that had become usual: a fix, not a break."""
        earlier = np.flatnonzero(self.became_usual[row, :first])
        if not len(earlier):
            return False
        mean, usual, former = self.mean[row, first], self.usual[row, first], self.usual[row, earlier[-1]]
        return bool(abs(mean - former) < abs(usual - former) / 2)

    def _change(
        self, row: int, direction: Direction, changed: NDArray[np.intp], within: NDArray[np.bool_]
    ) -> Change:
        scale, days, size = self.scale, self.days, self.size[row]
        first = int(self.start[row, changed[-1]])
        run = np.flatnonzero((self.start[row] == first) & (self.sign[row] != 0))
        seen = [*np.flatnonzero(self.is_ordinary[row, :first])[-BASELINE_DAYS:], *run]
        counts, totals = (
            {days[i]: float(of[row, i]) for i in seen} for of in (self.numerator, self.denominator)
        )
        step = step_day(counts, totals, direction) or days[first]
        run = np.array([day for day in run if days[day] >= step])
        usual, mean = self.usual[row, first], self.hits[row, run].sum() / size[run].sum()
        before, now = float(scale.value(usual)), float(scale.value(mean))
        if self.measure.form == "share":
            is_vast = abs(now - before) >= OVERWHELMING_POINTS
        else:
            is_vast = max(now, before) >= OVERWHELMING_FACTOR * min(now, before)
        deviance = scale.deviance(mean, size[run].sum(), usual, self.usual_size[row, first])
        usuals = self.usual[row, np.maximum(0, self.start[row])]
        excess = np.nan_to_num(scale.excess(self.mean[row], size, usuals))
        rows = self.denominator[row]
        if self.measure.form == "ratio":
            rows = self.numerator[row] + excess * (self.sign[row] < 0)
        key = self.keys[row]
        return Change(
            measure=self.measure,
            event=key.event,
            property=key.property,
            dimension=key.dimension,
            segment=key.segment,
            direction=direction,
            since=days[run[0]],
            last_day=days[run[-1]],
            is_ongoing=bool(self.start[row, -1] == first),
            is_new_usual=bool(self.became_usual[row, first]),
            usual=before,
            now=now,
            rows=float(self.denominator[row, run].mean()),
            excess=float(excess[run].mean()),
            is_overwhelming=is_vast and bool(deviance / self.dispersion[row, first] >= OVERWHELMING_SCORE**2),
            excess_by_day={days[i]: round(excess[i]) for i in changed},
            rows_by_day={days[i]: round(rows[i]) for i in np.flatnonzero(within & (size > 0))},
            find_points=lambda: self._points(row),
            denominators={days[i]: float(self.denominator[row, i]) for i in np.flatnonzero(size > 0)},
        )

    def _points(self, row: int) -> dict[date, Point]:
        with np.errstate(all="ignore"):
            band, values = self._band(row).tolist(), self.scale.value(self.mean[row]).tolist()
        low, high = ([None if isnan(edge) else edge for edge in side] for side in band)
        return {
            self.days[i]: Point(values[i], low[i], high[i], bool(self.sign[row, i]))
            for i in np.flatnonzero(self.size[row] > 0)
        }

    def _band(self, row: int) -> Floats:
        """The least and the most that would have passed on each day, found by trying values on both sides."""
        days = np.where(self.start[row] >= 0, self.start[row], np.arange(len(self.days)))
        usual, weight, dispersion = (of[row, days] for of in (self.usual, self.usual_size, self.dispersion))
        limits = np.array((-20, 20) if self.measure.form == "level" else (0, 1 - 1e-9))[:, None]
        near, far = usual, limits + (usual if self.measure.form == "level" else 0)
        for _ in range(48):
            mean = (near + far) / 2
            deviance = self.scale.deviance(mean, self.size[row], usual, weight)
            is_out = self.scale.matters(mean, usual) & (deviance >= dispersion * self.spreads**2)
            near, far = np.where(is_out, near, mean), np.where(is_out, mean, far)
        return self.scale.value(near)
