"""Checks that a CSV export is complete, and makes a plain copy of one that is not standard CSV.

DuckDB checks each file. Python reads only those that fail, because DuckDB has no options for padding,
titles, totals or mixed line ends.
"""

import csv
import glob
import importlib.util
import io
import re
import statistics
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from audit_pipeline.errors import SourceError
from audit_pipeline.storage.tables.reader import CODE_FENCE, MOST_TITLE_ROWS, SEPARATORS
from audit_pipeline.warehouses.engines import DUCKDB
from audit_pipeline.warehouses.statement import render

LONGEST_ROW = 2_000_000
"""DuckDB's limit, in bytes."""

_TOTAL = re.compile(r"(grand )?totals?(:.*)?", re.IGNORECASE)
_FIGURE = re.compile(r"-*|[-+($€£\s]*\d[\d\s.,]*[%)$€£]?")
_QUOTINGS = ('"', '\\"', "'")
"""How a quote is written inside a cell: doubled, after a backslash, or with apostrophes as the quotes."""
_lock = threading.Lock()
_checked: dict[str, tuple[tuple[int, int], str]] = {}
"""By path: its version, and the file to read for it."""


def plain_csv(path: str, connection: duckdb.DuckDBPyConnection) -> str:
    """The file itself, or else its copy. Raises SourceError for one that is incomplete."""
    try:
        status = Path(path).stat()
        version = status.st_size, status.st_mtime_ns
        with _lock:
            if path not in _checked or _checked[path][0] != version:
                _checked[path] = version, path if _is_plain(path, connection) else _copy(path)
            return _checked[path][1]
    except UnicodeDecodeError:
        raise SourceError(f"{path} is not UTF-8 text.", "Save it as CSV UTF-8.") from None
    except OSError as error:
        reason = f"{path} cannot be read: {error.strerror or 'it is cut short, or wrongly compressed'}."
        raise SourceError(reason, "Export it again.") from None


def original_of(path: str) -> str:
    return next((original for original, (_, read) in _checked.copy().items() if read == path), path)


class _CsvRows:
    """The header and the rows of data."""

    def __init__(self, path: str, quoting: str = '"') -> None:
        self.path, self.quoting = path, quoting
        top = list(islice(self._lines(), MOST_TITLE_ROWS))
        if top and top[0].startswith(('{"', '[{"')):
            raise SourceError(f"{path} holds JSON, not CSV.", "End its name in .json.")
        separator = max(SEPARATORS, key=lambda separator: _fit(top, separator))
        self.titles, self.header = _header(top, separator)
        # With one column, a separator is part of a value.
        self.separator = separator if len(self.header) > 1 else ","
        # Only the header can show that spaces are padding: in a value they may be the defect.
        self.is_padded = len(self.header) > 1 and all(
            cell != cell.strip() for cell in self.header[1:] if cell
        )

    def __iter__(self) -> Iterator[list[str]]:
        reader = _csv().reader(
            self._lines(),
            delimiter=self.separator,
            quotechar=self.quoting[-1],
            skipinitialspace=self.is_padded,
            strict=True,
        )
        rows: Iterator[list[str]] = islice(reader, self.titles, None)
        if self.is_padded:
            rows = ([cell.strip() for cell in row] for row in rows)
        try:
            written = next(rows, [])
            width = max((number for number, cell in enumerate(written, 1) if cell), default=0)
            yield written[:width]
            for row in rows:
                if row == written or _is_no_data(row, width):
                    continue
                if len(row) < width or any(row[len(written) :]):
                    cells = f"the header has {width} cells, and a row {len(row)}"
                    raise self._refusal(f"is cut short, or its rows differ in length: {cells}", reader)
                yield row[:width]
        except _csv().Error:
            raise self._refusal('is cut short, or has a quote (") out of place', reader) from None

    def _lines(self) -> Iterator[str]:
        with io.TextIOWrapper(pa.input_stream(self.path), encoding="utf-8-sig", newline="") as text:
            while line := text.readline(LONGEST_ROW + 1):
                if len(line) > LONGEST_ROW:
                    reason = f"{self.path} has a row longer than the limit of {LONGEST_ROW:,} bytes."
                    raise SourceError(reason, "Take it out of the export.")
                # csv's own `escapechar` would also drop the backslash of \N, and those of a path.
                if self.quoting == '\\"':
                    line = "\\".join(part.replace('\\"', '""') for part in line.split("\\\\"))
                yield line

    def _refusal(self, cause: str, reader: Any) -> SourceError:
        return SourceError(f"{self.path} {cause}, at line {reader.line_num}.", "Export it again.")


def _is_plain(path: str, connection: duckdb.DuckDBPyConnection) -> bool:
    rows = _CsvRows(path)
    if rows.titles or rows.is_padded or not (rows.header and rows.header[-1]):
        return False
    check = render(
        DUCKDB.name,
        "catalog/duckdb_csv_check.sql",
        file=glob.escape(path),
        separator=rows.separator,
        header=rows.header,
        no_data=rf"(?i)\s*({_TOTAL.pattern}|{CODE_FENCE})?\s*",
    )
    with suppress(duckdb.InvalidInputException, duckdb.IOException):
        return connection.execute(check.sql, check.parameters).fetchall() == [(0,)]
    return False


def _copy(path: str) -> str:
    """Under its own folders, whose names DuckDB reads as columns when they are like day=2026-10-01."""
    folders = [part for part in Path(path).parent.parts if "=" in part]
    copy = Path(tempfile.mkdtemp(dir=_folder().name), *folders, "rows.csv")
    copy.parent.mkdir(parents=True, exist_ok=True)
    refusals = []
    for quoting in _QUOTINGS:
        try:
            with copy.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(_CsvRows(path, quoting))
            return str(copy)
        except SourceError as error:
            refusals.append(error)
    raise refusals[0]


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    """Removed when the process ends."""
    return tempfile.TemporaryDirectory(prefix="audit-pipeline-")


@cache
def _csv() -> Any:
    """A second instance of the csv parser, because its limit on a cell holds for all who import it."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(LONGEST_ROW)
    return parser


def _split(lines: list[str], separator: str, *, skips_spaces: bool = True) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(_csv().Error):  # reading the whole file meets the same mistake, and reports it
        rows.extend(_csv().reader(lines, delimiter=separator, skipinitialspace=skips_spaces))
    return rows


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """How many rows the separator splits alike, and into how many cells."""
    widths = Counter(len(row) for row in _split(lines, separator) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _header(lines: list[str], separator: str) -> tuple[int, list[str]]:
    """The number of rows above it, and its cells. A title fills half as many cells as a row does, or fewer."""
    rows = _split(lines, separator)
    filled = [sum(map(bool, row)) for row in rows]
    usual = statistics.median_high([count for count in filled if count] or [1])
    titles = next((index for index, count in enumerate(filled) if 2 * count > usual), 0)
    return titles, next(iter(_split(lines, separator, skips_spaces=False)[titles:]), [])


def _is_no_data(row: list[str], width: int) -> bool:
    """An empty row, the end of a pasted table, or a total: that word, with nothing but figures beside it."""
    cells = filter(None, map(str.strip, row))
    if (first := next(cells, None)) is None or row == [CODE_FENCE]:
        return True
    return width > 1 and bool(_TOTAL.fullmatch(first)) and all(map(_FIGURE.fullmatch, cells))
