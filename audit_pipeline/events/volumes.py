"""The days against which an event's silence is measured."""

from dataclasses import dataclass
from datetime import date

from audit_pipeline.events.inventory.model import Inventory
from audit_pipeline.findings.tally import Tally
from audit_pipeline.project.calendar import ONE_DAY, Calendar, Period


@dataclass(frozen=True)
class Volumes:
    span: Period
    """The window; or, for later days, as many days ending with them."""
    settled_days: tuple[date, ...]
    """Days of the span on which an event with no rows really sent none."""
    counted_length: int | None = None
    """The number of days that a listing's counts cover, when it is not the span's."""

    @classmethod
    def of(cls, inventory: Inventory, calendar: Calendar, period: Period) -> "Volumes":
        if inventory.is_listing:
            end = min(calendar.last_final_day, inventory.export.last_day or period.end)
            return cls(period, tuple(day for day in period.days if day <= end), inventory.counted_length)
        export = inventory.export
        unsettled = export.provisional_days if period.kind == "window" else export.partial_days
        end = period.end
        if period.kind != "window":
            end = max((day for day in export.rows_by_day if day in period), default=end)
        span = Period(end - ONE_DAY * (len(calendar.window) - 1), end, period.kind)
        return cls(
            span, tuple(day for day in span.days if day in export.rows_by_day and day not in unsettled)
        )

    @property
    def days(self) -> int:
        """What the span's rows are divided by, to give a daily rate."""
        return self.counted_length or len(self.span)

    def silent_days(self, tally: Tally) -> int:
        last_day = tally.last_day
        return sum(day > last_day for day in self.settled_days) if last_day else 0
