"""The days on which a system of record is not complete, as the events show."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.runs.completeness import Completeness
from audit_pipeline.systems_of_record.books import Books

FEWEST_EVENTS = 3
"""One or two events on days without a record may be test orders."""


@dataclass(frozen=True)
class EventDay:
    rows: int
    keys: frozenset[int]
    has_all_keys: bool = True


@dataclass(frozen=True)
class Gaps:
    books: Books
    events: Mapping[date, EventDay]
    span: Period

    def completeness(self, name: str = "", holds: str = "", shown_by: str = "") -> Completeness:
        loaded = self.books.by_day
        activity = {
            day: one.rows if day in loaded else self._unrecorded(day) for day, one in self.events.items()
        }
        return Completeness(
            name=name,
            period=self.span,
            holds=holds,
            rows=loaded,
            shown_by=shown_by,
            activity=activity,
            are_counts=False,
            fewest=FEWEST_EVENTS,
            ongoing_pct=0,
        )

    @cached_property
    def incomplete_days(self) -> frozenset[date]:
        """The gaps, and where events lack a record, the days beside a gap and those from the last record on.

        A connector stops and starts in the middle of a day, and the latest events wait for its next sync.
        """
        gaps, last = self.completeness().missing_days, max(self.books.by_day, default=self.span.start)
        doubtful = {day + step for day in gaps for step in (ONE_DAY, -ONE_DAY)}
        return gaps.union(filter(self._unrecorded, {*doubtful, *Period(last, self.span.end).days}))

    def _unrecorded(self, day: date) -> int:
        if not (seen := self.events.get(day)):
            return 0
        if self.books.keys and seen.keys:
            return len(seen.keys - self.books.keys)
        return max(seen.rows - self.books.by_day.get(day, 0), 0)
