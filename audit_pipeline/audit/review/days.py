"""Reads a defect's rows by day: when it began, whether it goes on, and whether its share has risen."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from audit_pipeline.events.changes import SPREADS, Measure
from audit_pipeline.events.detector import Detector
from audit_pipeline.events.series_table import Key, SeriesTable
from audit_pipeline.findings.dating import step_day
from audit_pipeline.findings.history import Rise
from audit_pipeline.project.calendar import Calendar, Period
from audit_pipeline.rules.grading import CHANCE_ROWS

GAP = Measure(family="", name="defects", direction="up", points=0.1)
LEAK = Measure(family="", name="leaks", direction="up", factor=5)
"""Personal data matters on any share of the rows."""
SHARE_ROWS = 20
"""The present share is of the latest days that together have this many rows."""


@dataclass(frozen=True)
class Days:
    defects: Mapping[date, int]
    rows: Mapping[date, int]
    """The rows that could have had the defect."""

    @cached_property
    def totals(self) -> dict[date, int]:
        """In order, on the days that have any. A count of items can exceed that of their rows."""
        days = sorted({*self.rows, *self.defects})
        totals = {day: max(self.rows.get(day, 0), self.defects.get(day, 0)) for day in days}
        return {day: total for day, total in totals.items() if total}

    def began(self, first: date = date.min) -> date | None:
        """The day of the largest step up, or of the largest after a fall: that is a relapse."""
        start = step_day(self.defects, self._from(first))
        fall = step_day(self.defects, self._from(start or first), "down")
        return (fall and self.began(fall)) or start

    def goes_on(self) -> bool | None:
        """None when too few rows have come since the last defect to tell."""
        if not (bad := [day for day in self.totals if self.defects.get(day)]):
            return None
        later = sum(total for day, total in self.totals.items() if day > bad[-1])
        if not later:
            return True
        defects, rows = self.within(Period(bad[0], bad[-1]))
        return False if later * defects >= CHANCE_ROWS * rows else None

    def within(self, period: Period) -> tuple[int, int]:
        """The rows with the defect, and all rows."""
        days = period.days
        return sum(self.defects.get(day, 0) for day in days), sum(self.totals.get(day, 0) for day in days)

    def rise(self, since: date, last_day: date) -> Rise:
        defects = rows = 0
        for day in reversed(Period(since, last_day).days):
            defects, rows = defects + self.defects.get(day, 0), rows + self.totals.get(day, 0)
            if rows >= SHARE_ROWS:
                break
        return Rise(since, last_day, defects / rows if rows else 0)

    def _from(self, first: date) -> dict[date, int]:
        return {day: total for day, total in self.totals.items() if day >= first}


def rises(series: Mapping[str, Days], measure: Measure, calendar: Calendar) -> dict[str, Rise]:
    """By the same keys: where the monitors' detector finds the share above its usual on the latest days."""
    counts = {
        Key(measure.name, key): {day: (days.defects.get(day, 0), total) for day, total in days.totals.items()}
        for key, days in series.items()
    }
    table = SeriesTable.of(Period(calendar.window.start, calendar.as_of), counts)
    return {
        change.event: series[change.event].rise(change.since, change.last_day)
        for changed in Detector(table, measure, (), SPREADS).until(calendar.as_of)
        for change in changed.changes(Period(calendar.window.end, calendar.as_of))
        if not change.is_new_usual
    }
