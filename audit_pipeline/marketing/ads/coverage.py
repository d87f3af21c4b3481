"""Which days of a period a platform's data covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from audit_pipeline.marketing.ads.spend_rows import SpendRow
from audit_pipeline.project.calendar import Period


@dataclass(frozen=True)
class CoveredDays:
    period: Period
    spent: frozenset[date] = frozenset()
    """The days of the rows that spent anything."""
    straddled: frozenset[date] = frozenset()
    """The days of rows that extend outside the period, whose spend cannot be split and is left out."""
    idle: frozenset[date] = frozenset()
    """The days whose rows spent nothing."""

    @classmethod
    def of(cls, rows: Sequence[SpendRow], period: Period) -> "CoveredDays":
        days = {(row.days, row.is_inside(period)) for row in rows if row.amount > 0}
        spent = frozenset(day for span, is_inside in days if is_inside for day in span.days)
        outside = [span for span, is_inside in days if not is_inside]
        straddled = frozenset(day for day in period.days for span in outside if day in span)
        loaded = frozenset(day for span in {row.days for row in rows} for day in span.days if day in period)
        return cls(period, spent, straddled, loaded - spent - straddled)
