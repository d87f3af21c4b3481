"""When an output's checks are due, and when they ran."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import pairwise
from zoneinfo import ZoneInfo

from croniter import croniter

_A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class CheckSchedule:
    cron: str
    timezone: str = "UTC"

    def __str__(self) -> str:
        return f'"{self.cron}" ({self.timezone})'

    @cached_property
    def longest_gap(self) -> timedelta | None:
        """By the clock, since a change to summer time is no fault of the schedule. None if never due."""
        is_weekly = self.cron.split()[2:4] == ["*", "*"]
        end = _A_MONDAY + timedelta(days=8 if is_weekly else 63)
        times: list[datetime] = []
        for time in self._times(_A_MONDAY):
            times.append(time)
            if time > end and len(times) > 2:
                break
        return max((later - earlier for earlier, later in pairwise(times)), default=None)

    def due_after(self, start: datetime) -> Iterator[datetime]:
        """As Dagster has them: a time that the clocks repeat is due the second time, and one that they
        skip is due when they resume, unless the schedule has every hour."""
        zone, last = ZoneInfo(self.timezone), None
        is_hourly = croniter(self.cron).expanded[1] == ["*"]
        for time in self._times(self.on_the_clock(start)):
            due = time
            while self.on_the_clock(due.replace(tzinfo=zone)) != due:
                due += timedelta(minutes=1)
            if due != last and (due == time or not is_hourly):
                yield due.replace(tzinfo=zone, fold=1).astimezone(UTC)
                last = due

    def on_the_clock(self, time: datetime) -> datetime:
        """Without a zone, so that both passes through a repeated hour are equal."""
        return time.astimezone(UTC).astimezone(ZoneInfo(self.timezone)).replace(tzinfo=None, fold=0)

    def _times(self, start: datetime) -> Iterator[datetime]:
        # With this limit given, a line that is never due has no times, and raises nothing.
        return croniter(self.cron, start, max_years_between_matches=50).all_next(datetime)
