"""A team's own sheet as a plan, with a report of how each column and row was read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from textwrap import shorten

from audit_pipeline.errors import InputError, Problem, refusal
from audit_pipeline.onboarding.importers.imported import Imported
from audit_pipeline.onboarding.importers.sheet.cells import is_blank
from audit_pipeline.onboarding.importers.sheet.events import EventReader, names_in, per_property
from audit_pipeline.onboarding.importers.sheet.headings import SheetColumn, SheetLayout, heading_key
from audit_pipeline.onboarding.importers.sheet.rows import (
    BARE,
    HEADINGS,
    ORPHANS,
    Group,
    SheetBlock,
    blocks,
    outline,
)
from audit_pipeline.storage.tables import NoHeader, Row, SavedTable, read_tables
from audit_pipeline.wording import did_you_mean, listed

VENDOR = "spreadsheet"
_LONGEST_QUOTE = 70


def from_file(path: Path, named: Sequence[tuple[str, str]]) -> Imported:
    """`named` has a meaning and a heading for each `--column`. Raises NoHeader when no column is the event."""
    choices = {heading_key(heading): meaning for meaning, heading in named if heading}
    tables = read_tables(path, SheetLayout(choices=choices))
    if not tables:
        raise NoHeader(Problem(path, "", "is empty"))
    if problems := [problem for table in tables for problem in table.problems.found]:
        raise InputError(*problems)
    found = [block for table in tables for block in blocks(table, choices)]
    _check_choices(path, named, found)
    imported = Imported(VENDOR, reading=defaultdict(list))
    _report_columns(imported, found)
    imported.reading |= {title: [] for title in (HEADINGS, BARE, ORPHANS)}
    _add_events(imported, found)
    imported.reading["Read as properties, though named unlike the rest"] += _odd_names(imported)
    for table in tables:
        imported.reading[HEADINGS] += map(table.place, table.skipped)
    if not imported.property_rows() and ("property", "") not in named:
        _refuse_unread(path, tables, found)
    return imported


def _add_events(imported: Imported, found: list[SheetBlock]) -> None:
    """Each block adds to the same events, so one may list them and another their properties."""
    groups: dict[str, list[Group]] = defaultdict(list)
    for block in found:
        own = outline(block, report=partial(_report_row, imported))
        block.of_properties = per_property(block, own)
        for group in own:
            for name in names_in(group.title):
                groups[name].append(group)
    for name, own in groups.items():
        imported.add(EventReader(name).read(own))


def _report_columns(imported: Imported, found: list[SheetBlock]) -> None:
    for block in found:
        sheet = f'sheet "{block.table.sheet}": ' if block.table.sheet else ""
        read = [column for column in block.columns if column.meaning not in ("", "ignore")]
        imported.reading["Columns read"] += [
            f"{sheet}{_title(column)} as {column.meaning}" for column in read
        ]
        imported.reading["Columns not read (name one with --column MEANING=HEADING)"] += [
            sheet + _title(column) for column in block.columns if column not in read
        ]
        imported.reading["Sheets not read, as they have no column of events"] += block.table.other_sheets


def _odd_names(imported: Imported) -> list[str]:
    """Among names without spaces, one with spaces may be a remark, such as "same as above"."""
    names = {found.name for event in imported.events.values() for found in event.properties.values()}
    spaced = sorted(name for name in names if " " in name)
    return spaced if 4 * len(spaced) <= len(names) else []


def _check_choices(path: Path, named: Iterable[tuple[str, str]], found: list[SheetBlock]) -> None:
    headings = {heading_key(column.heading): column.heading for block in found for column in block.columns}
    for _, heading in named:
        if heading and heading_key(heading) not in headings:
            raise refusal(
                path, f'has no column headed "{heading}".{did_you_mean(heading, headings.values())}'
            )


def _refuse_unread(path: Path, tables: list[SavedTable], found: list[SheetBlock]) -> None:
    unread = [
        _title(column)
        for block in found
        for column in block.columns
        if (not column.meaning or column.names_properties)
        and any(not is_blank(row[column.key]) for row in block.rows)
    ]
    unread += [f'the sheet "{sheet}"' for table in tables[:1] for sheet in table.other_sheets]
    if unread:
        raise refusal(
            path,
            f"gave no properties, and nothing was read from {listed(dict.fromkeys(unread), most=30)}. Name the "
            "column that holds them with --column property=HEADING, or say that there is none with --column property=",
        )


def _title(column: SheetColumn) -> str:
    number = column.key.replace("_", " ")
    return f'"{column.heading}"' if column.heading else f"{number}, which has no heading"


def _report_row(imported: Imported, title: str, row: Row) -> None:
    if text := ", ".join(cell for cell in row.cells.values() if not is_blank(cell)):
        quote = shorten(text, _LONGEST_QUOTE, placeholder="…")
        imported.reading[title].append(f"{row.table.place(row.number)}: {quote}")
