"""Which event each row of a sheet belongs to, and which rows are only headings or notes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from audit_pipeline.onboarding.importers.sheet import cells
from audit_pipeline.onboarding.importers.sheet.headings import (
    Choices,
    SheetColumn,
    is_name_heading,
    proposed,
    read_columns,
)
from audit_pipeline.project.plan.model import EVERY_EVENT
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.storage.tables import Row, SavedTable

HEADINGS = "Rows read as headings or notes"
BARE = "Rows read as events, though they hold only a name"
ORPHANS = "Rows not read, as they belong to no event"

_DECORATION = re.compile(r"^(?:[^\w\s$%\[({<*`\"'/@.]+\s*|\*+\s+|\d+[.)]\s+)+|\s+[^\w\s)\]}>]{2,}$")
_ALL_EVENTS = re.compile(
    r"\*|\W*(all|(all|every|any) events?|global|(global|common|shared|super|default)( event)? (prop|param)\w+)\b"
    r"(\s*\(.*\))?\W*",
    re.IGNORECASE,
)
_USER_PROPERTIES = re.compile(r"\W*(user|profile) (properties|traits|attributes)\W*", re.IGNORECASE)
_SECTION = re.compile(r".*(\sevents|:)|[\W\d]*(section|notes?|legend)\s*[:\d].*", re.IGNORECASE)


@dataclass
class SheetBlock:
    """A header and the rows below it. A sheet may hold several, one below the other."""

    table: SavedTable
    columns: list[SheetColumn]
    rows: list[Row]
    of_properties: set[str] = field(default_factory=set)
    """The keys of the columns that describe a property, and not its event."""

    def cell(self, row: Row, meaning: str) -> str:
        return next((row[column.key] for column in self.columns if column.meaning == meaning), "")

    def names_properties(self, row: Row) -> bool:
        return any(
            cells.mentions(row[column.key], is_list=column.is_list)[0]
            for column in self.columns
            if column.names_properties
        )


@dataclass
class Group:
    """An event's row, with the rows below it that leave the event's cell empty."""

    block: SheetBlock
    title: str
    rows: list[Row]
    is_of_users: bool = False
    banner: str = ""
    """The text beside the event's name in a banner row."""


def blocks(table: SavedTable, choices: Choices) -> Iterator[SheetBlock]:
    headings, rows = dict(table.headings), list[Row]()
    for row in table.rows:
        if not rows and row["event"].lower() == "name":
            # A header of two rows, where "Event" and "Property" each span several columns.
            spans = accumulate(headings.values(), _fill_forward)
            headings = {
                key: f"{span} {row[key]}".strip() if row[key] else headings[key]
                for key, span in zip(headings, spans, strict=True)
            }
        elif is_name_heading(row["event"]) and sum(bool(proposed(cell)) for cell in row.cells.values()) > 1:
            yield SheetBlock(table, read_columns(headings, rows, choices), rows)
            headings, rows = {key: row[key] for key in headings}, []
        else:
            rows.append(row)
    yield SheetBlock(table, read_columns(headings, rows, choices), rows)


def outline(block: SheetBlock, report: Callable[[str, Row], None]) -> list[Group]:
    """The events' groups. Each row that is left out or in doubt is reported under its title."""
    result, groups = [], _runs(block)
    _read_banners(block, groups)
    full = [group for group in groups if group.title and any(map(block.names_properties, group.rows))]
    names = {_bare(group.title) for group in full}
    styles = {_style(name) for name in names}
    banners = {_mark(group.title) for group in full if not block.names_properties(group.rows[0])}
    for group in groups:
        first, name = group.rows[0], _bare(group.title)
        has_properties = any(map(block.names_properties, group.rows))
        if not group.title:
            for row in group.rows:
                report(ORPHANS if block.names_properties(row) else HEADINGS, row)
            continue
        notes = {row.number: row for row in group.rows[1:] if not _continues_event(block, row)}
        for row in notes.values():
            report(HEADINGS, row)
        group.rows = [row for row in group.rows if row.number not in notes]
        if has_properties:
            group.is_of_users = bool(_USER_PROPERTIES.fullmatch(group.title))
            if group.is_of_users or _ALL_EVENTS.fullmatch(group.title):
                group.title = EVERY_EVENT
            elif not block.names_properties(first):
                group.title = name
        elif name in names or group.banner or (_mark(group.title) and _mark(group.title) in banners):
            group.title = name
        elif _is_section(group, styles):
            for row in group.rows:
                report(HEADINGS, row)
            continue
        elif _filled(first) == 1 and full:
            report(BARE, first)
        result.append(group)
    return result


def _continues_event(block: SheetBlock, row: Row) -> bool:
    """Of a row with no event: whether it adds a property, a value or a source to the event above."""
    is_source = _filled(row) == 1 and block.cell(row, "sources")
    return bool(is_source or block.cell(row, "allowed_values")) or block.names_properties(row)


def _runs(block: SheetBlock) -> list[Group]:
    """A run starts at each row that fills the event's cell, or holds only a heading to the left of it."""
    keys = [column.key for column in block.columns]
    left = keys[: next((at for at, column in enumerate(block.columns) if column.meaning == "event"), 0)]
    groups: list[Group] = []
    for row in block.rows:
        written = block.cell(row, "event")
        title = "" if written != EVERY_EVENT and cells.is_blank(written) else cells.unquoted(written)
        heading = next((row[key] for key in left if row[key]), "") if _filled(row) == 1 else ""
        if _ALL_EVENTS.fullmatch(heading) or _USER_PROPERTIES.fullmatch(heading):
            title = heading
        # A ditto mark continues the event above, and "TBD" does not.
        if title or not groups or re.search(r"[^\W\d_]", written + ("" if _is_tick(heading) else heading)):
            groups.append(Group(block, title, []))
        groups[-1].rows.append(row)
    return groups


def _read_banners(block: SheetBlock, groups: list[Group]) -> None:
    """A banner is a marked row, such as "▶ Paid", above its event's rows. Any cell may hold its text."""
    above = {
        at: below.title
        for at, (group, below) in enumerate(pairwise(groups))
        if _mark(group.title) and len(group.rows) == 1 and below.title and not _mark(below.title)
    }
    named = {at: name for at, name in above.items() if _announces(groups[at].title, name)}
    marks = {_mark(groups[at].title) for at in named}
    keys = [column.key for column in block.columns if column.names_properties]
    for at, group in enumerate(groups):
        if _mark(group.title) in marks:
            row = group.rows[0]
            texts = {key: row[key] for key in keys if " " in row[key]}
            # A banner above an event of another name heads a section.
            group.title = named.get(at, "" if at in above else _bare(group.title))
            group.banner = " ".join(texts.values())
            group.rows[0] = replace(row, cells={**row.cells, **dict.fromkeys(texts, "")})


def _announces(banner: str, name: str) -> bool:
    """In any spelling, and perhaps with a remark: "▶ Order Placed [server]" announces order_placed."""
    title = _bare(banner)
    return normalized(name) in map(normalized, (title, re.split(r"\s+[^\w\s]|:\s", title)[0]))


def _is_section(group: Group, styles: set[tuple[bool, bool, bool]]) -> bool:
    """Of a row with no properties: whether it is set apart from the sheet's events."""
    title, row = group.title, group.rows[0]
    if _ALL_EVENTS.fullmatch(title) or _USER_PROPERTIES.fullmatch(title):
        return True
    is_marked = title != _bare(title) or bool(_SECTION.fullmatch(title))
    if _filled(row) > 1:
        return is_marked and _filled(row) == 2 and any(map(cells.is_prose, row.cells.values()))
    is_odd = any(has and not any(style[at] for style in styles) for at, has in enumerate(_style(title)))
    return is_marked or (bool(styles) and is_odd) or (cells.is_prose(title) and title.endswith("."))


def _style(name: str) -> tuple[bool, bool, bool]:
    """What makes a heading stand out among events that lack it: capitals, a first capital, spaces."""
    return name.isupper(), name[:1].isupper(), " " in name


def _bare(title: str) -> str:
    return _DECORATION.sub("", title)


def _mark(title: str) -> str:
    return re.sub(r"\d+", "1", title[: title.find(_bare(title))])


def _filled(row: Row) -> int:
    return sum(bool(cell) and not _is_tick(cell) for cell in row.cells.values())


def _is_tick(cell: str) -> bool:
    """A column of checkboxes, or of row numbers, is filled on every row."""
    return cell.lower() in ("true", "false") or cell.isdigit()


def _fill_forward(before: str, heading: str) -> str:
    return heading or before
