"""A saved table of traffic: Q15's rows, a report from the GA4 interface, or a warehouse's channel map."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

from audit_pipeline.errors import refusal
from audit_pipeline.events.inventory.model import Traffic
from audit_pipeline.findings.tally import Tally
from audit_pipeline.marketing.channels.utm import REDACTED, is_unset
from audit_pipeline.storage.tables import Layout, NoHeader, Row, SavedTable, cells, read_tables
from audit_pipeline.warehouses.duckdb import DuckDB

_TAGS = ("source", "medium", "campaign")
_SCOPES = ("session", "utm", "session manual", "manual", "first user")
_CHANNEL_GROUPS = (
    "default channel group",
    "default channel grouping",
    "primary channel group (default channel group)",
)
_ALIASES = {
    **{f"{scope} {name}": name for name in (*_TAGS, "campaign_id") for scope in _SCOPES},
    **{f"{scope} source / medium": "source" for scope in ("", *_SCOPES)},
    **{f"{scope} campaign name": "campaign" for scope in ("", *_SCOPES)},
    "utm_id": "campaign_id",
    "session_count": "sessions",
    "conversions": "key_events",
    **{
        f"{scope} {name}": "ga4_channel"
        for scope in ("session", "")
        for name in (*_CHANNEL_GROUPS, "primary channel group")
    },
}
_OPTIONAL = ("medium", "campaign", "campaign_id", "click_id", "ga4_channel", "sessions", "key_events")
TRAFFIC = Layout(("source",), _OPTIONAL, _ALIASES)
_BY_CHANNEL = Layout(
    ("ga4_channel",),
    ("sessions", "key_events"),
    {alias: name for alias, name in _ALIASES.items() if name in ("ga4_channel", "sessions", "key_events")}
    | {f"first user {name}": "ga4_channel" for name in _CHANNEL_GROUPS}
    | dict.fromkeys(("channel group", "channel"), "ga4_channel"),
)
CHANNEL_MAP = Layout(
    ("source", "channel"),
    _OPTIONAL,
    _ALIASES | dict.fromkeys(("warehouse_channel", "channel_group", "channel_grouping"), "channel"),
)
_NO_CLICK = ("none", "no", "false", "0", "null")


@dataclass(frozen=True)
class TrafficFile:
    table: SavedTable
    """Without its totals, and with personal values redacted."""
    traffic: list[Traffic]
    """One for each of the table's rows. Without a sessions column, each is one session."""
    other_tables: int
    """Further tables of traffic in the file, such as a comparison period, which are not read."""

    def has(self, column: str) -> bool:
        return column in self.table.headings

    @property
    def lacking(self) -> frozenset[str]:
        absent = frozenset({"campaign", "click_id"} - self.table.headings.keys())
        return absent | {"source"} if _is_by_channel(self.table) else absent

    @property
    def is_combined(self) -> bool:
        return _is_combined(self.table)


def read_traffic(path: Path, layout: Layout = TRAFFIC) -> TrafficFile:
    usable = _tables(path, layout)
    table = next((table for table in usable if "sessions" in table.headings), usable[0])
    rows = table.rows = _without_totals(table)
    _restore_stray_spaces(rows)
    if hidden := redactions(chain.from_iterable(row.cells.values() for row in rows)):
        for row in rows:
            row.cells = {name: hidden.get(cell, cell) for name, cell in row.cells.items()}
    traffic = list(_traffic(table))
    table.problems.raise_any()
    if not rows:
        raise refusal(path, "has a header and no rows")
    return TrafficFile(table, traffic, len(usable) - 1)


def _tables(path: Path, layout: Layout) -> list[SavedTable]:
    """Those by source and medium, else those of GA4's default report, by channel group."""
    with suppress(NoHeader) if layout is TRAFFIC else nullcontext():
        if usable := [table for table in read_tables(path, layout) if not _is_by_channel(table)]:
            return usable
    cause = 'needs the columns "source" and "medium", or one "source / medium"'
    if layout is TRAFFIC:
        cause += ', or GA4\'s channel group and "sessions"'
        with suppress(NoHeader):
            by_channel = read_tables(path, _BY_CHANNEL)
            if usable := [table for table in by_channel if "sessions" in table.headings]:
                return sorted(usable, key=lambda table: "first" in table.headings["ga4_channel"].lower())
            if by_channel:
                cause = 'has channel groups and no "Sessions". Save the Traffic acquisition report'
    raise refusal(path, cause)


def redactions(texts: Iterable[str]) -> dict[str, str]:
    """The replacement for each text that contains a personal value."""
    listed = [[text] for text in set(texts) if not text.isdigit() or len(text) > 13]  # a card's number
    return {found["cell"]: REDACTED for found in DuckDB().rows("checks/personal_cells.sql", cells=listed)}


def _restore_stray_spaces(rows: list[Row]) -> None:
    """For a row that the file also lists without them: GA4 counts the two apart."""
    if padded := [row for row in rows if row.padded]:
        plain = {tuple(row[tag] for tag in _TAGS) for row in rows if row.padded.keys().isdisjoint(_TAGS)}
        for row in padded:
            if tuple(row[tag] for tag in _TAGS) in plain:
                row.cells = {**row.cells, **{tag: row.padded[tag] for tag in _TAGS if tag in row.padded}}


def _is_combined(table: SavedTable) -> bool:
    return "medium" in table.headings.get("source", "").lower()


def _is_by_channel(table: SavedTable) -> bool:
    return not ({"source", "medium"} <= table.headings.keys() or _is_combined(table))


def _without_totals(table: SavedTable) -> list[Row]:
    """GA4 never leaves a combined source / medium empty, except on its line of totals."""
    if _is_by_channel(table):
        return [row for row in table.rows if row["ga4_channel"].lower() not in ("", "total", "totals")]
    totals = ("total", "totals", "") if _is_combined(table) else ("total", "totals")
    return [row for row in table.rows if row.cells.get("medium") or row["source"].lower() not in totals]


def _traffic(table: SavedTable) -> Iterator[Traffic]:
    is_combined, has_pairs = _is_combined(table), not _is_by_channel(table)
    has_sessions = "sessions" in table.headings
    key_events = cache(_key_events({row.cells.get("key_events", "") for row in table.rows}))
    whole_number, click_id, tally = cache(cells.whole_number), cache(_click_id), cache(Tally)
    for row in table.rows:
        cell = row.cells.get
        source, medium = (cell("source"), cell("medium")) if has_pairs else (None, None)
        if is_combined:
            source, medium = row.parse("source", _split_pair) or (None, None)
        sessions = row.parse("sessions", whole_number, needed=True) if has_sessions else 1
        yield Traffic(
            source or None,
            medium or None,
            cell("campaign") or None,
            cell("campaign_id") or None,
            click_id(cell("click_id", "")),
            cell("ga4_channel") or None,
            sessions=tally(sessions or 0),
            key_events=row.parse("key_events", key_events) or 0,
        )


def _click_id(text: str) -> str | None:
    return None if is_unset(text) or text.lower() in _NO_CLICK else text.lower()


def _split_pair(text: str) -> tuple[str, str]:
    if is_unset(text) or text == REDACTED:
        return text, text
    source, slash, medium = text.rpartition(" / " if " / " in text else "/")
    if not slash:
        raise ValueError('is not a source and a medium, such as "google / cpc"')
    return source, medium


def _key_events(texts: set[str]) -> Callable[[str], int]:
    """Data-driven attribution gives fractions. In a column with none, 1.234 is a count."""
    has_fractions = any(re.search(r"[.,](\d\d?|\d{4,})$|^0[.,]", text) for text in texts)
    number = cells.numbers(texts)

    def parse(text: str) -> int:
        if not has_fractions or (count := number(text)) < 0:
            return cells.whole_number(text)
        return round(count)

    return parse
