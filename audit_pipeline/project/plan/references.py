"""D12's reference counts: how often something happened, by the system of record."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from audit_pipeline.project.plan.columns import optional
from audit_pipeline.storage.tables import Layout, Row, cells, read_table

_DATES = ("window_start", "window_end")
_LAYOUT = Layout(
    required=("event", "count"),
    optional=(
        *("tool", "route", "band_low", "band_high", "source_of_truth", *_DATES),
        *("timezone", "tool_timezone", "missing_keys", "unexpected_keys"),
    ),
    aliases={"event_name": "event", "reference_count": "count"},
)


@dataclass(frozen=True)
class Reference:
    event: str
    count: int
    tool: str = ""
    """A tool's key or type in lower case. Empty means every tool."""
    route: str = ""
    """As written; D12 decides whether it is a server or a browser route."""
    band_low: float | None = None
    band_high: float | None = None
    source_of_truth: str = ""
    window_start: date | None = None
    window_end: date | None = None
    timezone: str = ""
    tool_timezone: str = ""
    missing_keys: int | None = None
    """Keys that only the system of record has, where both sides carry IDs."""
    unexpected_keys: int | None = None
    """Keys that only the tool has."""
    note: str = ""
    """Further detail from the system of record, for the finding."""


def load_references(path: Path) -> tuple[Reference, ...]:
    table = read_table(path, _LAYOUT)
    dates = {row[column] for row in table.rows for column in _DATES}
    references = []
    first_rows: dict[tuple[object, ...], int] = {}
    for row in table.rows:
        given = _reference(row, dates)
        subject = (
            given.event,
            given.tool,
            given.route.lower(),
            given.source_of_truth,
            *(row[column] for column in _DATES),
        )
        if given.event and (first := first_rows.setdefault(subject, row.number)) != row.number:
            row.reject(f'"{given.event}" already has a count for this tool, route and window in row {first}')
        if given.band_low is not None and given.band_high is not None and given.band_low > given.band_high:
            row.reject(f"band_low {given.band_low:g} is above band_high {given.band_high:g}")
        if given.window_start and given.window_end and given.window_start > given.window_end:
            row.reject(f"window_start {given.window_start} is after window_end {given.window_end}")
        references.append(given)
    table.problems.raise_any()
    return tuple(references)


def _reference(row: Row, dates: set[str]) -> Reference:
    day = optional(partial(cells.day, among=dates))
    return Reference(
        event=row.parse("event", str, needed=True) or "",
        count=row.parse("count", cells.whole_number, needed=True) or 0,
        tool=row["tool"].lower(),
        route=row["route"],
        band_low=row.parse("band_low", optional(cells.ratio)),
        band_high=row.parse("band_high", optional(cells.ratio)),
        source_of_truth=row["source_of_truth"],
        window_start=row.parse("window_start", day),
        window_end=row.parse("window_end", day),
        timezone=row["timezone"],
        tool_timezone=row["tool_timezone"],
        missing_keys=row.parse("missing_keys", optional(cells.whole_number)),
        unexpected_keys=row.parse("unexpected_keys", optional(cells.whole_number)),
    )
