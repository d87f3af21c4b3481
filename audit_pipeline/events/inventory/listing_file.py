"""Reads a list of a tool's names, or a report of its counts, as the tool's interface saves it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from audit_pipeline.errors import refusal
from audit_pipeline.project.calendar import Period
from audit_pipeline.storage.tables import Layout, Row, SavedTable, cells, read_tables

# A column of counts also tells which days they are of.
_COUNTS = {
    "count": "",
    "event_volume": "the 30 days before Mixpanel's Lexicon was saved",
    "allowed": "the 7 or 30 days before Segment's schema was saved",
}
_LAYOUT = Layout(
    required=("event",),
    optional=(
        *(*_COUNTS, "date", "platform", "last_seen", "event_last_seen", "entity_type"),
        *("property", "property_volume", "property_last_seen"),
    ),
    aliases={
        **dict.fromkeys(("event_name", "entity_name", "object_name", "event_type", "name"), "event"),
        **dict.fromkeys(("event_count", "rows"), "count"),
        **dict.fromkeys(("property_name", "event_property_name"), "property"),
        "object_type": "entity_type",
        "last_seen_at_utc": "last_seen",
        "source": "platform",
    },
    exact_when=("event", "property"),
)
_AMPLITUDE_VOLUME = re.compile(r"event_([1-9]\d{0,3})_day_volume")
_NOTED_DAY = re.compile(r"(start|end) date:\s*(\d{8})|(\d{8})-(\d{8})$", re.IGNORECASE)
_LONG_AGO = re.compile(r"more than (\d+) days ago", re.IGNORECASE)
_US_DATE = "12/31/2000"
"""Settles the order of day and month in Amplitude's columns, which it documents as month first."""


@dataclass(frozen=True)
class Entry:
    """What one row says of an event, or of one of its properties."""

    event: str
    property: str = ""
    rows: int | None = None
    day: date | None = None
    platform: str = ""
    last_seen: date | None = None
    idle_days: int | None = None
    """It was last seen more than this many days before the file was saved."""


@dataclass(frozen=True)
class Listing:
    entries: tuple[Entry, ...]
    period: Period | None
    """The days that the file says it covers."""
    counted_days: str
    """In words, the days of counts that no dates describe."""
    counted_length: int | None = None
    """The number of those days, where the file gives it."""


def load_listing(path: Path) -> Listing:
    table = _the_table(path)
    entries = tuple(_Rows(table).entries())
    table.problems.raise_any()
    if not entries:
        raise refusal(path, "lists no event")
    days = _noted_days(path, table) or [entry.day for entry in entries if entry.day]
    period, count = Period(min(days), max(days)) if days else None, _count_column(table)
    if volume := _AMPLITUDE_VOLUME.fullmatch(count):
        return Listing(
            entries, period, f"the {volume[1]} days before Amplitude's export was saved", int(volume[1])
        )
    return Listing(entries, period, _COUNTS[count])


def _count_column(table: SavedTable) -> str:
    known = [column for column in _COUNTS if column in table.headings]
    return next(iter(known or filter(_AMPLITUDE_VOLUME.fullmatch, table.headings)), "count")


def _the_table(path: Path) -> SavedTable:
    """An overview from GA4 holds several tables of event names, of which one has their counts."""
    tables = read_tables(path, _LAYOUT)
    tables = [table for table in tables if _COUNTS.keys() & table.headings.keys()] or tables
    if not tables:
        raise refusal(path, 'is empty. It needs a header with "event"')
    if len(tables) > 1:
        cause = f"has {len(tables)} tables of events, as a report with a comparison does. Keep only one"
        raise refusal(path, cause)
    return tables[0]


def _noted_days(path: Path, table: SavedTable) -> list[date]:
    """GA4 writes a report's dates in the comment lines above it."""
    found = [match for note in table.notes if (match := _NOTED_DAY.match(note))]
    try:
        return [cells.day(text) for match in found for text in match.groups()[1:] if text]
    except ValueError:
        raise refusal(path, "has a start or end date above its header that is not a date") from None


class _Rows:
    def __init__(self, table: SavedTable) -> None:
        self.table = table
        self.count = _count_column(table)
        self.filled = {column for row in table.rows for column, cell in row.cells.items() if cell}
        dates = {row[column] for row in table.rows for column in ("date", "last_seen")}
        self.day = partial(cells.day, among=dates)
        self.seen = {
            row[column] for row in table.rows for column in ("event_last_seen", "property_last_seen")
        }

    def entries(self) -> Iterator[Entry]:
        """A property's row may leave its event's cells empty, as a catalogue's export does."""
        is_catalogue = "entity_type" in self.table.headings
        event, is_event, described = "", True, set()
        for row in self.table.rows:
            if row["event"]:
                event, is_event = row["event"], row["entity_type"].lower() in ("", "event", "events")
                is_event &= row["event_schema_status"].lower() != "deleted"
            elif row["entity_type"]:
                event, is_event = "", False
            elif not (event and row["property"]):
                self._check_nameless(row, is_catalogue)
                continue
            if not is_event:
                continue
            if event not in described if is_catalogue else not row["property"]:
                described.add(event)
                yield self._entry(row, event, "", self.count, "event_last_seen")
            if row["property"] and row["property_schema_status"].lower() != "deleted":
                count = "property_volume" if is_catalogue else self.count
                yield self._entry(row, event, row["property"], count, "property_last_seen")

    def _check_nameless(self, row: Row, is_catalogue: bool) -> None:
        if not is_catalogue and (row["property"] or row["date"] or row["platform"]):
            row.reject("event is empty")

    def _entry(self, row: Row, event: str, key: str, count: str, seen: str) -> Entry:
        rows = row.parse(count, cells.whole_number)
        idle = _LONG_AGO.fullmatch(row["last_seen"])
        last_seen = row.parse(seen, self._catalogue_day) or (
            None if idle else row.parse("last_seen", self.day)
        )
        if rows is None and not key and seen in self.filled and not row[seen]:
            rows = 0  # Amplitude lists what is only planned too, with no date
        day = row.parse("date", self.day, needed="date" in self.filled and not key)
        return Entry(
            event, key, rows, day, row["platform"].lower(), last_seen, int(idle[1]) if idle else None
        )

    def _catalogue_day(self, text: str) -> date:
        try:
            return cells.day(text, self.seen)
        except ValueError:
            return cells.day(text, [_US_DATE])
