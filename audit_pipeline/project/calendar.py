"""The ranges of days that an audit judges."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from audit_pipeline.errors import InputError, Problem
from audit_pipeline.project.config.root import Window

ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Period:
    """Both ends are included."""

    start: date
    end: date
    kind: Literal["window", "recent", "gate"] = "window"

    def __len__(self) -> int:
        return max(0, (self.end - self.start).days + 1)

    def __contains__(self, day: date) -> bool:
        return self.start <= day <= self.end

    def __str__(self) -> str:
        return str(self.end) if self.start == self.end else f"{self.start} to {self.end}"

    @property
    def days(self) -> list[date]:
        return [self.start + ONE_DAY * offset for offset in range(len(self))]


@dataclass(frozen=True)
class Calendar:
    """The dates of one audit."""

    as_of: date
    window: Period
    lookback_start: date
    last_final_day: date
    """Later days can still change, and are provisional."""

    @classmethod
    def of(cls, settings: Window, as_of: date | None = None, window_end: date | None = None) -> "Calendar":
        lag, today = ONE_DAY * settings.lag_days, datetime.now(UTC).date()
        for day in (as_of, window_end):
            if day and not 2000 <= day.year < 3000:
                raise InputError(Problem("", "", f"{day} is not between the years 2000 and 2999"))
        as_of = as_of or (min(today, window_end + lag) if window_end else today)
        end = window_end or as_of - lag
        if end > as_of:
            raise InputError(Problem("", "", f"the window cannot end on {end}, after the audit on {as_of}"))
        window = Period(end - ONE_DAY * (settings.days - 1), end)
        lookback_start = min(window.start, end - ONE_DAY * (settings.lookback_days - 1))
        return cls(as_of, window, lookback_start, as_of - lag)

    @property
    def recent(self) -> Period:
        """The days after the window. Empty when the window ends on the day of the audit."""
        return Period(max(self.window.end, self.last_final_day) + ONE_DAY, self.as_of, "recent")

    @property
    def span(self) -> Period:
        """Every day that the audit reads."""
        return Period(self.lookback_start, self.as_of)
