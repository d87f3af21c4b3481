"""A file as grids of text: CSV under a given separator, the sheets of a workbook, or Parquet."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from audit_pipeline.errors import InputError, refusal
from audit_pipeline.storage.tables.writer import unguarded

MOST_BYTES = 50_000_000
MOST_ROWS = 1_000_000
MOST_COLUMNS = 2000
_LAST_SHEET_ROW, _USUAL_COLUMNS = 2**20, 100
_PADDING = " \t\r\n\u00a0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
_END = "\0"

Line = tuple[int, list[str]]
"""A row that holds something, with its number as a spreadsheet shows it."""


class Cleaned(str):
    """A cell that lost its padding or its no-break spaces. A `Row` holds plain text."""

    written: str


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise refusal(path, f"cannot be read: {error.strerror}") from None
    _check_size(path, len(content))
    return content


def read_text(path: Path) -> str:
    return decoded(path, read_bytes(path))


def decoded(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        cause = "is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8, or .xlsx)"
        raise refusal(path, cause, f"line {line}") from None


def line_end_of(text: str) -> str:
    return found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"


def csv_reader(text: str, lines: Iterable[str], separator: str) -> Any:
    has_padded_quotes = ' "' in text and bool(
        re.search(rf'(^|{re.escape(separator)}) +"', text, re.MULTILINE)
    )
    return csv.reader(lines, delimiter=separator, skipinitialspace=has_padded_quotes)


def csv_lines(path: Path, text: str, separator: str) -> Iterator[Line]:
    return _lines(path, _csv_rows(path, text, separator))


def _csv_rows(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    # An unclosed quote is detected by the end mark landing inside its cell.
    source = chain(io.StringIO(text.replace(_END, ""), newline=""), [_END])
    number = 0
    try:
        for number, cells in enumerate(csv_reader(text, source, separator), 1):
            if cells and cells[-1].endswith(_END):
                if cells == [_END]:
                    return
                raise refusal(path, 'a quote (") is opened and never closed', f"row {number}")
            yield cells
    except csv.Error:
        cause = f'a cell is over the limit of {csv.field_size_limit():,} characters, or a quote (") is never closed'
        raise refusal(path, cause, f"row {number + 1}") from None


def workbook_sheets(path: Path, content: bytes) -> dict[str, list[Line]]:
    """The visible sheets, with the last calculated value of each formula."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            _check_size(path, sum(member.file_size for member in archive.infolist()))
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = {}
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some writers record none
                    sheets[sheet.title] = _text_lines(path, _filled(path, sheet.iter_rows(values_only=True)))
            return sheets
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML parsers raise
        raise refusal(path, "is not a workbook that can be read. Save it as .xlsx or CSV UTF-8") from None


def parquet_lines(path: Path, content: bytes) -> list[Line]:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        _check_rows(path, file.metadata.num_rows)
        _check_size(path, sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
        table = file.read()
    except (pyarrow.ArrowException, OSError):
        raise refusal(path, "is not a whole Parquet file") from None
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return _text_lines(path, chain([table.column_names], rows))


def _filled(path: Path, rows: Iterable[Sequence[object]]) -> Iterator[Sequence[object]]:
    """Formatting alone can stretch a sheet to its last row and column, so empty cells cost little."""
    for number, row in enumerate(rows, 1):
        if number > _LAST_SHEET_ROW:
            _check_rows(path, number)
        rest = row[_USUAL_COLUMNS:]
        yield row[:_USUAL_COLUMNS] if rest.count(None) == len(rest) else row


def _text_lines(path: Path, rows: Iterable[Iterable[object]]) -> list[Line]:
    return list(_lines(path, (map(_text, row) for row in rows)))


def _lines(path: Path, rows: Iterable[Iterable[str]]) -> Iterator[Line]:
    trim = lru_cache(maxsize=2**16)(_trimmed)  # most cells of a long table repeat
    for number, row in enumerate(rows, 1):
        if any(cells := list(map(trim, row))):
            _check_rows(path, number - 1)
            if any(cells[MOST_COLUMNS:]):
                raise refusal(path, f"has more than the limit of {MOST_COLUMNS:,} columns", f"row {number}")
            yield number, cells


def _trimmed(cell: str) -> str:
    # Text pasted from a web page has no-break spaces, which look like plain ones and match nothing.
    text = unguarded(unpadded(cell).replace("\u00a0", " "))
    if text and (cell != cell.strip(" ") or "\u00a0" in cell):
        text = Cleaned(text)
        text.written = cell
    return text


def unpadded(cell: str) -> str:
    return cell.strip(_PADDING)


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
    return str(value)


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise refusal(path, f"holds more than the limit of {MOST_BYTES // 10**6} MB")


def _check_rows(path: Path, rows: int) -> None:
    if rows > MOST_ROWS:
        raise refusal(path, f"has more than the limit of {MOST_ROWS:,} rows")
