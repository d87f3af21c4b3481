"""Reads a defect's rows by day: when it began, whether it goes on, and whether it has just leapt."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import accumulate

from audit_pipeline.project.calendar import Period

CHANCE_ROWS = 7
"""Days prove that a defect is absent when its usual rate would have put this many rows in them."""
STEP = 5
"""A rate that grows this many times over is a new defect on top of the old."""
LOOK_BACK_DAYS = 7
LEAP_POINTS = 0.1


@dataclass(frozen=True)
class Days:
    defects: Mapping[date, int]
    rows: Mapping[date, int]
    """The rows that could have had the defect."""

    @cached_property
    def days(self) -> list[date]:
        return sorted(day for day in {*self.rows, *self.defects} if self._rows_on(day))

    def began(self) -> date | None:
        """The first day that stands out from all the days before it."""
        starts = (start for start in range(1, self._end) if self._steps_up(0, start))
        return next((self._foot(start) for start in starts), None)

    def last_began(self) -> date | None:
        """The same for the latest episode, which after a relapse is not the first."""
        for start in reversed(range(1, self._end)):
            is_episode = self._sum(start, self._end)[0] >= CHANCE_ROWS
            if is_episode and self._steps_up(max(0, start - LOOK_BACK_DAYS), start):
                return self._foot(start)
        return self.began()

    def goes_on(self) -> bool | None:
        """None when too few rows have come since the last defect to tell."""
        if not self._end or self._end == len(self.days):
            return True if self._end else None
        first = next(index for index in range(self._end) if self._rate(index, index + 1))
        expected = self._rate(first, self._end) * self._sum(self._end, len(self.days))[1]
        return False if expected >= CHANCE_ROWS else None

    def has_leapt(self, minimum_sample: int) -> bool:
        """The latest day with a fair sample is far worse than any day of the week before it."""
        fair = [index for index, day in enumerate(self.days) if self._rows_on(day) >= minimum_sample]
        rates = [self._rate(index, index + 1) for index in fair[-LOOK_BACK_DAYS - 1 :]]
        if len(rates) <= LOOK_BACK_DAYS:
            return False
        usual = max(rates[:-1])
        return rates[-1] >= max(2 * usual, usual + LEAP_POINTS)

    def within(self, period: Period) -> tuple[int, int]:
        """The rows with the defect, and all rows."""
        days = period.days
        return sum(self.defects.get(day, 0) for day in days), sum(map(self._rows_on, days))

    def _steps_up(self, first: int, start: int) -> bool:
        rate, (defects_before, rows_before) = self._rate(start, self._end), self._sum(first, start)
        expected = rate * rows_before
        is_bad_day = self._rate(start, start + 1) > 2 * self._rate(first, start)
        # A few rows on one day are the tail of a rare defect, unless there was none before.
        is_large = not defects_before or self._sum(start, self._end)[0] >= 2 * CHANCE_ROWS
        return is_bad_day and is_large and expected >= max(CHANCE_ROWS, STEP * defects_before)

    def _foot(self, start: int) -> date:
        """A release goes out in the middle of a day, or over several, so its first days are milder."""
        while start > 1:
            usual = self._rate(max(0, start - 1 - LOOK_BACK_DAYS), start - 1)
            if self._rate(start - 1, start) <= 2 * usual:
                break
            start -= 1
        return self.days[start]

    @cached_property
    def _end(self) -> int:
        """The index after the last day with the defect."""
        return max((index + 1 for index, day in enumerate(self.days) if self.defects.get(day)), default=0)

    @cached_property
    def _running(self) -> tuple[list[int], list[int]]:
        defects = accumulate((self.defects.get(day, 0) for day in self.days), initial=0)
        return list(defects), list(accumulate(map(self._rows_on, self.days), initial=0))

    def _rows_on(self, day: date) -> int:
        return max(self.rows.get(day, 0), self.defects.get(day, 0))

    def _sum(self, start: int, end: int) -> tuple[int, int]:
        defects, rows = self._running
        return defects[end] - defects[start], rows[end] - rows[start]

    def _rate(self, start: int, end: int) -> float:
        defects, rows = self._sum(start, end)
        return defects / rows
