"""Which days a connector failed to load. A day without rows may be idle, so other evidence must show activity."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.times import runs_of

LOAD_DELAY = timedelta(days=2)
"""A day that is younger than this may not have been loaded or modelled yet."""


@dataclass(frozen=True, kw_only=True)
class Completeness:
    name: str
    """The connector's key in audit.yaml, or a platform in its table."""
    period: Period
    holds: str
    """What the connector loads, as in "has no spend" or "has no charge"."""
    rows: Mapping[date, float]
    """By day. A day that is listed was loaded."""
    shown_by: str
    """What `activity` counts, such as "paid session" or "purchase event"."""
    activity: Mapping[date, int]
    """By day, from a source that does not depend on the connector."""
    are_counts: bool = True
    """`rows` counts records, so it shows how many of them a unit of activity usually leaves."""
    fewest: float = 5
    """A gap must hide this many records, or this much activity where `rows` are not counts."""
    ongoing_pct: float = 50
    """Below this share of the usual activity, a gap is taken for a pause."""

    @cached_property
    def empty(self) -> list[Period]:
        return runs(day for day in self.period.days if day not in self.rows)

    @cached_property
    def gaps(self) -> list[Period]:
        """The days without rows on which the activity went on."""
        return [days for days in self.empty if self._is_gap(days)]

    @cached_property
    def missing_days(self) -> frozenset[date]:
        return frozenset(day for gap in self.gaps for day in gap.days)

    def activity_on(self, days: Iterable[date]) -> int:
        return sum(self.activity.get(day, 0) for day in days)

    def _is_gap(self, gap: Period) -> bool:
        loaded = [day for day in self.period.days if day in self.rows]
        # A team that enters no leads at weekends, or ads that are off then.
        weekdays = {day.weekday() for day in loaded}
        if len(loaded) >= 2 * len(weekdays) > 0 and not any(day.weekday() in weekdays for day in gap.days):
            return False
        usual, seen = self.activity_on(loaded), self.activity_on(gap.days)
        rate = min(1, sum(self.rows[day] for day in loaded) / usual) if usual and self.are_counts else 1
        is_ongoing = 100 * seen * len(loaded) >= self.ongoing_pct * usual * len(gap)
        return is_ongoing and seen * rate >= self.fewest


def runs(days: Iterable[date]) -> list[Period]:
    """Days that follow each other, as periods."""
    return [Period(first, after - ONE_DAY) for first, after in runs_of(set(days))]
