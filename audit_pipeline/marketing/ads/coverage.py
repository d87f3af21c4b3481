"""Which days of a period a platform's data covers."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from audit_pipeline.marketing.ads.spend_rows import SpendRow
from audit_pipeline.project.calendar import ONE_DAY, Period


@dataclass(frozen=True)
class CoveredDays:
    period: Period
    spent: frozenset[date] = frozenset()
    """The days of the rows that spent anything."""
    straddled: frozenset[date] = frozenset()
    """The days of rows that extend outside the period, whose spend cannot be split and is left out."""

    @classmethod
    def of(cls, rows: Iterable[SpendRow], period: Period) -> "CoveredDays":
        days = {(row.days, row.is_inside(period)) for row in rows if row.amount > 0}
        spent = frozenset(day for span, is_inside in days if is_inside for day in span.days)
        outside = [span for span, is_inside in days if not is_inside]
        return cls(period, spent, frozenset(day for day in period.days for span in outside if day in span))

    @property
    def gaps(self) -> list[Period]:
        """The days with no spend. Ads may have been paused then: platforms send no row for such a day."""
        return runs(set(self.period.days) - self.spent - self.straddled)


def runs(days: Iterable[date]) -> list[Period]:
    """Days that follow each other, as periods."""
    found: list[Period] = []
    for day in sorted(days):
        start = found.pop().start if found and found[-1].end + ONE_DAY == day else day
        found.append(Period(start, day))
    return found
