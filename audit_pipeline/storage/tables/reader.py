"""Finds the tables in a file: its separator, each header, and the rows that belong to it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

from audit_pipeline.errors import InputError, Problem, refusal
from audit_pipeline.storage.tables import files
from audit_pipeline.storage.tables.files import Cleaned, Line
from audit_pipeline.storage.tables.table import Layout, Row, SavedTable
from audit_pipeline.storage.tables.writer import unguarded
from audit_pipeline.wording import listed

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 50
# The GA4 interface saves a report's tables in one file, each under comment lines with its dates.
_GA4_TABLE_START = re.compile(r"#\s*start date:", re.IGNORECASE)
CODE_FENCE = "```"
"""Comes along with a table that is copied from a chat or a wiki."""
_FIGURES = re.compile(r"[\d\s.,%]+")


class NoHeader(InputError):
    """The file can be read, but holds no table of the layout."""


def read_table(path: Path, layout: Layout) -> SavedTable:
    """The one table of this layout in the file."""
    tables = read_tables(path, layout)
    if not tables:
        raise refusal(path, f"is empty. It needs a header with {_quoted(layout.required)}")
    if len(tables) > 1:
        sheets = f" (sheets {_quoted(table.sheet for table in tables)})" if tables[0].sheet else ""
        cause = f"has {len(tables)} tables with {_quoted(layout.required)}{sheets}. Keep only the one to read"
        raise refusal(path, cause)
    return tables[0]


def read_tables(path: Path, layout: Layout) -> list[SavedTable]:
    """Every table of this layout in a CSV file, a workbook or a Parquet file; none in an empty file."""
    sheets, separator = _sheets(path, layout)
    tables = [
        table
        for sheet, lines in sheets.items()
        for section in _sections(lines)
        if (table := _table(path, sheet, section, layout))
    ]
    if not tables and any(sheets.values()):
        raise _no_header(path, sheets, layout)
    read = {table.sheet for table in tables}
    for table in tables:
        table.separator = separator
        table.other_sheets = tuple(sheet for sheet, lines in sheets.items() if lines and sheet not in read)
    return tables


def _sheets(path: Path, layout: Layout) -> tuple[dict[str, list[Line]], str]:
    """With the separator, if it is CSV."""
    content = files.read_bytes(path)
    if content.startswith(b"PK\x03\x04"):
        return files.workbook_sheets(path, content), ""
    if content.startswith(b"PAR1"):
        return {"": files.parquet_lines(path, content)}, ""
    text = files.decoded(path, content)
    separator = max(SEPARATORS, key=lambda separator: _best_fit(path, text, separator, layout))
    return {"": list(files.csv_lines(path, text, separator))}, separator


def _best_fit(path: Path, text: str, separator: str, layout: Layout) -> tuple[int, int]:
    best = (0, 0)
    with suppress(InputError):  # the separator that is chosen meets the same mistake, and reports it
        for _, cells in islice(files.csv_lines(path, text, separator), MOST_TITLE_ROWS):
            best = max(best, _fit(cells, layout))
    return best


def _fit(cells: list[str], layout: Layout) -> tuple[int, int]:
    """How much a row looks like the header: its required columns, then all that the layout knows."""
    columns = set(layout.columns_of(cells))
    return len(columns.intersection(layout.required)), sum(map(layout.knows, columns))


def _sections(lines: list[Line]) -> list[list[Line]]:
    starts = [index for index, (_, cells) in enumerate(lines) if index and _GA4_TABLE_START.match(cells[0])]
    return [lines[start:end] for start, end in pairwise([0, *starts, len(lines)])]


def _table(path: Path, sheet: str, lines: list[Line], layout: Layout) -> SavedTable | None:
    # A title such as "Event" fits too, but not as well as the header below it.
    fits = [(0, 0) if _is_comment(cells) else _fit(cells, layout) for _, cells in lines[:MOST_TITLE_ROWS]]
    if not fits or max(fits)[0] < len(layout.required):
        return None
    at = fits.index(max(fits))
    header_number, headings = lines[at]
    notes = tuple(" ".join(filter(None, cells)).lstrip("# ") for _, cells in lines[:at])
    table = SavedTable(str(path), sheet, {}, notes)
    columns = _name_columns(table, header_number, headings, layout)
    table.header_number, table.last_number = header_number, lines[-1][0]
    # A sheet pads its rows. A CSV row may have more separators than its header.
    width = max(_filled(cells) if sheet else len(cells) for _, cells in lines[at:])
    table.columns = (columns + [""] * width)[:width]
    for number, cells in lines[at + 1 :]:
        if cells == headings:
            continue
        if _is_comment(cells) or _is_total(cells):
            table.skipped.append(number)
            continue
        named = dict(zip(columns, cells, strict=False))
        named.pop("", None)  # the columns without a heading
        row = _row(table, number, named, layout)
        if any(cells[len(columns) :]) and not sheet:
            row.reject(
                f"has {len(cells)} cells, but the header has {len(columns)}. "
                "Put quotes around a cell that holds the separator"
            )
        elif any(row.cells.values()):
            table.rows.append(row)
    return table


def _filled(cells: list[str]) -> int:
    return next(index for index in range(len(cells), 0, -1) if cells[index - 1])


def _row(table: SavedTable, number: int, named: dict[str, str], layout: Layout) -> Row:
    if Cleaned not in map(type, named.values()):
        return Row(table, number, named)
    cells = {column: str(cell) for column, cell in named.items()}
    written = {column: cell.written for column, cell in named.items() if isinstance(cell, Cleaned)}
    if written and any(map(cells.get, layout.exact_when)):
        cells |= {column: unguarded(files.unpadded(cell)) for column, cell in written.items()}
    padded = {column: cell for column, cell in written.items() if cell != cell.strip(" ")}
    return Row(table, number, cells, padded)


def _name_columns(table: SavedTable, number: int, headings: list[str], layout: Layout) -> list[str]:
    columns = layout.columns_of(headings)
    for index, (column, heading) in enumerate(zip(columns, headings, strict=True)):
        if column in table.headings:
            if layout.knows(column):
                table.problems.add(table.file, table.place(number), f'the column "{heading}" is there twice')
            columns[index] = f"{column}_{index + 1}"
        if column:
            table.headings[columns[index]] = str(heading)
    return columns


def _is_comment(cells: list[str]) -> bool:
    """ "#" alone may head a column of row numbers, and "#launch" may be a row's first cell."""
    return cells[0].startswith(("#", CODE_FENCE)) and (cells[0].startswith("# ") or not any(cells[1:]))


def _is_total(cells: list[str]) -> bool:
    """The sum that a GA4 exploration, a pivot table or a person adds."""
    is_sum = cells[0] in ("Total", "TOTAL", "Totals") and _FIGURES.fullmatch("".join(cells[1:]))
    return bool(is_sum) or "grand total" in (cells[0].lower(), cells[-1].lower())


def _no_header(path: Path, sheets: dict[str, list[Line]], layout: Layout) -> InputError:
    tops = [line for lines in sheets.values() for line in lines[:MOST_TITLE_ROWS]]
    number, cells = max(tops, key=lambda line: (_fit(line[1], layout), sum(map(bool, line[1]))))
    # Cells are not echoed: without a header they are data, and may be personal.
    missing = [column for column in layout.required if column not in layout.columns_of(cells)]
    place = f"row {number}" if len(sheets) == 1 else ""
    return NoHeader(Problem(path, place, f"has no column headed {_quoted(missing or layout.required)}"))


def _quoted(names: Iterable[str]) -> str:
    return listed(f'"{name}"' for name in names)
