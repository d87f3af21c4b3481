"""CSV that a spreadsheet opens without running anything in it."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TypeVar

T = TypeVar("T")

# Apostrophes already there are guarded too, so that reading undoes writing exactly.
_FORMULA = re.compile(r"\s*'*[=+\-@]")


def csv_bytes(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    """None and a missing key are empty cells. Numbers are not text, so -1 stays as it is."""
    return _written(columns, ([guarded(row.get(column)) for column in columns] for row in rows))


def csv_from_columns(columns: Mapping[str, Iterable[str | None]]) -> bytes:
    """Quicker for a long table of text, in which most cells repeat."""
    guard = cache(guarded)
    return _written(columns, zip(*(map(guard, cells) for cells in columns.values()), strict=True))


def _written(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(guarded, columns))
    writer.writerows(rows)
    return text.getvalue().encode(errors="replace")


def guarded(cell: T) -> T | str:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
