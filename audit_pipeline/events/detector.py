"""Finds the days on which daily series leave their usual band. docs/monitors.md explains the method.

Every series of a measure is a row of one array, with a column for each day. Days are judged in order,
each against the ordinary days before it.
"""

from collections.abc import Collection
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from audit_pipeline.events.changed_series import ChangedSeries
from audit_pipeline.events.changes import BASELINE_DAYS, LEAST_HISTORY_DAYS, NEW_USUAL_DAYS, Measure
from audit_pipeline.events.scale import Scale
from audit_pipeline.events.series_table import Floats, SeriesTable

MOST_POOLED_DAYS = 7
"""Where a day has too few rows to tell, up to this many are judged together."""
RECOVERY_DEVIANCE = 6
"""A change ends when later days fit the usual level better than the changed one by this much."""
BLOCK_ROWS = 500
"""The baselines of this many series fit the processor's cache."""


class Detector:
    """Judges every series of one measure. ChangedSeries describes the arrays."""

    @np.errstate(all="ignore")
    def __init__(
        self, table: SeriesTable, measure: Measure, partial: Collection[date], spreads: float
    ) -> None:
        self.measure, self.scale, self.spreads = measure, Scale(measure), spreads
        self.days = list(table.span.days)
        keys, numerator, denominator = table.stacked(measure.name, partial)
        hits, size = self.scale.counts(numerator, denominator)
        mean = hits / size
        # Most series never move enough to matter, and need no more work.
        moves = self.scale.matters(
            *(most.reduce(mean, axis=1, initial=np.nan) for most in (np.fmax, np.fmin))
        )
        self.keys = [keys[row] for row in np.flatnonzero(moves)]
        self.numerator, self.denominator = numerator[moves], denominator[moves]
        self.hits, self.size, self.mean = hits[moves], size[moves], mean[moves]
        self.is_ordinary, shape = self.size > 0, self.mean.shape
        self.usual, self.usual_size, self.dispersion, self.low, self.high = np.full((5, *shape), np.nan)
        self.sign, self.start = np.zeros(shape, np.int8), np.full(shape, -1, np.int16)
        self.became_usual = np.zeros(shape, bool)
        self._doubt, self._next_day = np.zeros(shape[0]), LEAST_HISTORY_DAYS

    @np.errstate(all="ignore")
    def until(self, last_day: date) -> list[ChangedSeries]:
        """Judges the days that follow those of the last call, and leaves that call's result as it was."""
        days = [day for day in self.days if day <= last_day]
        for day in range(self._next_day, len(days)) if self.keys else ():
            self.start[:, day] = self.start[:, day - 1]
            self._move_on(day)
            for first in range(0, len(self.keys), BLOCK_ROWS):
                self._learn(slice(first, first + BLOCK_ROWS), day)
            self._follow(day)
            self._open(day)
            self.is_ordinary[:, day] &= self.start[:, day] < 0
            self._next_day = day + 1
        return [self._series(int(row), days) for row in np.flatnonzero(self.sign.any(axis=1))]

    def _series(self, row: int, days: list[date]) -> ChangedSeries:
        counts = self.numerator, self.denominator, self.hits, self.size, self.mean
        usual = self.usual, self.usual_size, self.dispersion
        flags = self.is_ordinary, self.sign, self.start, self.became_usual
        arrays: list[Any] = [array[row, : len(days)].copy() for array in (*counts, *usual, *flags)]
        return ChangedSeries(self.keys[row], self.scale, self.spreads, days, *arrays)

    def _move_on(self, day: int) -> None:
        start = self.start[:, day]
        for row in np.flatnonzero((start >= 0) & (day - start >= NEW_USUAL_DAYS)):
            first = start[row]
            self.is_ordinary[row, :first] = False
            self.is_ordinary[row, first:day] = self.size[row, first:day] > 0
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
