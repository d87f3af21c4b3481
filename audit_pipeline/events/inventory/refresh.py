"""Brings a tool's stored days up to date, reading only those that changed."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from audit_pipeline.errors import SourceError
from audit_pipeline.events.inventory.batches import Batches
from audit_pipeline.events.inventory.day_store import DayStore, Label
from audit_pipeline.events.inventory.model import Export
from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.vendors.base import Day
from audit_pipeline.project.calendar import ONE_DAY, Calendar, Period
from audit_pipeline.warehouses.statement import Statement

GRACE_DAYS = 2
"""Today and yesterday may not have been exported yet."""
STRAY_SHARE = 0.1
"""Of the busiest day's rows. A lone day with fewer does not show that the export had begun."""


@dataclass
class Refreshed:
    """A private copy of a tool's days, which no other run can change while the rules read it."""

    folder: Path
    labels: dict[date, Label] = field(default_factory=dict)
    delivered: dict[date, Day] = field(default_factory=dict)
    """Each day's tables in the source."""
    unseen: dict[tuple[str, str], str] = field(default_factory=dict)
    """Why the tables cannot show a property, by scope and key."""
    days_read: list[date] = field(default_factory=list)
    last_statement: Statement | None = None
    bytes_billed: int | None = None
    export: Export = field(default_factory=Export)
    has_stray_days: bool = False

    def seen_on(self, calendar: Calendar) -> "Refreshed":
        """The days that had ended by that audit's date, for a replay. The files are shared."""
        labels = {
            day: one for day, one in self.labels.items() if calendar.lookback_start <= day < calendar.as_of
        }
        delivered = {day: one for day, one in self.delivered.items() if day < calendar.as_of}
        return replace(self, labels=labels, delivered=delivered, days_read=[]).with_export(
            calendar, calendar.as_of
        )

    def with_export(self, calendar: Calendar, last_day: date) -> "Refreshed":
        begun = _steady_days(self.labels) if self.has_stray_days else self.delivered
        export = _export(self.labels, min(begun, default=last_day), calendar)
        return replace(self, export=replace(export, last_day=max(self.delivered, default=None)))

    def keep(self, day: date, label: Label, content: bytes) -> None:
        self.labels[day] = label
        with scratch_space():
            self.file(day).write_bytes(content)

    def file(self, day: date) -> Path:
        return self.folder / f"{day}.parquet"


@contextmanager
def scratch_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = f"The folder for temporary files cannot be written: {error.strerror}."
        raise SourceError(reason, "Free some space there, or set TMPDIR to another folder.") from None


def refresh(
    reader: Reader,
    calendar: Calendar,
    folder: Path,
    forced: Collection[date] = (),
    progress: Callable[[str], None] = lambda message: None,
    span: Period | None = None,
    for_draft: dict[date, Day] | None = None,
) -> Refreshed:
    """`span` narrows the work to some of the calendar's days.

    A draft has found the source's days already, and stores them in a state that is thrown away.
    """
    source, span = reader.source, span or calendar.span
    store, refreshed = DayStore(source.state, source.key), Refreshed(folder)
    billed_before = source.warehouse.use().bytes_billed or 0
    # A second run waits, and then finds the days that the first one paid for.
    with source.state.lock(f"days-{source.key}"):
        delivered = refreshed.delivered = source.days(span) if for_draft is None else for_draft
        refreshed.unseen = source.unseen
        if forced:  # first, so that any later run finishes what a failure leaves
            store.drop(day for day in delivered if day in forced)
        stale = {}
        for day, found in delivered.items():
            if day not in span:
                continue
            if stored := _current(day, found, reader, calendar):
                refreshed.keep(day, *stored)
            else:
                stale[day] = found

        batches = Batches(reader, calendar.window.start, stale, progress, is_kept=for_draft is None)
        with scratch_space():
            for day, parts in batches.read():
                label = _label(parts, day, stale[day], reader, calendar)
                refreshed.keep(day, label, store.write(day, label, parts))
        refreshed.days_read = sorted(stale)
        # Such a statement names a table for each event and a column for each key, unredacted.
        refreshed.last_statement = None if source.has_table_per_file else batches.newest_statement
        if refreshed.labels and span == calendar.span:
            store.drop_before(calendar.lookback_start)
    if (billed := source.warehouse.use().bytes_billed) is not None:
        refreshed.bytes_billed = billed - billed_before
    refreshed.has_stray_days = source.has_stray_days
    return refreshed.with_export(calendar, span.end)


def pending_statements(reader: Reader, calendar: Calendar, forced: Collection[date] = ()) -> list[Statement]:
    """What `refresh` would send now."""
    batches = pending_batches(reader, calendar, reader.source.days(calendar.span), forced)
    return [statement for _, statements in batches for statement in statements]


def pending_batches(
    reader: Reader, calendar: Calendar, delivered: Mapping[date, Day], forced: Collection[date] = ()
) -> list[tuple[list[date], list[Statement]]]:
    """The days that `refresh` would read together, newest first, with their statements."""
    stale = {
        day: found
        for day, found in delivered.items()
        if day in calendar.span and (day in forced or not _current(day, found, reader, calendar))
    }
    batches = Batches(reader, calendar.window.start, stale)
    return [(sorted(days), batches.statements(days)) for days in batches.planned()]


def _current(day: date, found: Day, reader: Reader, calendar: Calendar) -> tuple[Label, bytes] | None:
    """The stored day, unless it must be read again."""
    if not (stored := DayStore(reader.source.state, reader.source.key).read(day)):
        return None
    label, content = stored
    if label.settings != reader.settings or (day >= calendar.window.start and label.detail != reader.detail):
        return None
    is_partial = _is_partial(day, found, calendar)
    is_still_loading = label.is_partial and is_partial
    was_just_read = datetime.now(UTC) - label.read_at < reader.source.warehouse.intraday_interval
    if label.version == found.version or (is_still_loading and was_just_read):
        # A day that was read on the day itself, and has not grown since, is complete by now.
        return replace(label, is_partial=is_partial), content
    return None


def _is_partial(day: date, found: Day, calendar: Calendar) -> bool:
    return found.is_partial or day >= calendar.as_of


def _label(parts: pa.Table, day: date, found: Day, reader: Reader, calendar: Calendar) -> Label:
    def total(is_counted: pa.ChunkedArray) -> int:
        return int(pc.sum(parts["row_count"].filter(is_counted)).as_py() or 0)

    is_event = pc.equal(parts["part"], "events")
    rows = total(is_event)
    if rows and rows == total(pc.and_(is_event, pc.equal(parts["event"], ""))):
        reason = f"No row of {found.tables[0]} has an event name."
        raise SourceError(reason, f"Check that it is an export of type {reader.source.tool.type}.")
    return Label(
        version=found.version,
        settings=reader.settings,
        detail=reader.detail if day >= calendar.window.start else "",
        read_at=datetime.now(UTC),
        rows=rows,
        excluded_rows=total(pc.equal(parts["part"], "excluded")),
        is_partial=_is_partial(day, found, calendar),
    )


def _steady_days(labels: Mapping[date, Label]) -> Iterator[date]:
    """The days that prove the export was running: one with enough rows, or the first of seven in a row."""
    rows = {day: label.rows + label.excluded_rows for day, label in labels.items()}
    least = max(1, STRAY_SHARE * max(rows.values(), default=0))
    for day, total in rows.items():
        if total >= least or all(rows.get(day + ONE_DAY * later) for later in range(7)):
            yield day


def _export(labels: Mapping[date, Label], first_day: date, calendar: Calendar) -> Export:
    rows = {
        day: total for day, label in sorted(labels.items()) if (total := label.rows + label.excluded_rows)
    }
    due = Period(max(first_day, calendar.lookback_start), calendar.as_of - ONE_DAY * GRACE_DAYS)
    partial = frozenset(day for day in rows if labels[day].is_partial)
    return Export(
        rows_by_day=rows,
        excluded_by_day={day: label.excluded_rows for day, label in labels.items() if label.excluded_rows},
        missing_days=frozenset(due.days) - rows.keys(),
        provisional_days=partial | {day for day in rows if day > calendar.last_final_day},
        partial_days=partial,
    )
