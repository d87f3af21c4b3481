"""What a caller asks for in a table, and the rows that it gets."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from audit_pipeline.errors import Problems

T = TypeVar("T")
LONGEST_CELL_QUOTED = 60


def column_name(heading: str) -> str:
    return re.sub(r"\s+", "_", heading.strip().lower())


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.lower())


@dataclass(frozen=True)
class Layout:
    """The columns of a kind of table. The header is the row that has all the required ones."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other headings, each with the column it stands for unless the table has that column too."""
    exact_when: tuple[str, ...] = ()
    """A row that fills one of these was written by a program, so its no-break spaces are kept."""

    @cached_property
    def _own(self) -> dict[str, str]:
        return {_letters(column): column for column in (*self.required, *self.optional)}

    @cached_property
    def _other(self) -> dict[str, str]:
        return {_letters(alias): column for alias, column in self.aliases.items()}

    def knows(self, column: str) -> bool:
        return column in self._own.values()

    def columns_of(self, headings: Sequence[str]) -> list[str]:
        columns = [self._own.get(_letters(heading)) or column_name(heading) for heading in headings]
        keys = [_letters(heading) for heading in headings]
        for alias, column in self._other.items():
            if alias in keys and column not in columns:
                columns[keys.index(alias)] = column
        return columns


@dataclass
class SavedTable:
    file: str
    sheet: str
    """Empty unless the file is a workbook."""
    headings: dict[str, str]
    """Every column in order, asked for or not, with its heading as written."""
    notes: tuple[str, ...] = ()
    """The title and comment lines above the header."""
    rows: list["Row"] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)
    """The numbers of the comment and total rows below the header."""
    other_sheets: tuple[str, ...] = ()
    """The workbook's sheets that hold something, but no table of this layout."""
    problems: Problems = field(default_factory=Problems)
    """What reading and `Row.parse` found wrong. The caller raises them, with its own."""

    # Where it lies in the file, for adding to it.
    separator: str = ""
    header_number: int = 0
    last_number: int = 0
    """Of the last row that holds anything."""
    columns: list[str] = field(default_factory=list)
    """By position. One without a heading is empty."""

    def place(self, row_number: int) -> str:
        return f'sheet "{self.sheet}", row {row_number}' if self.sheet else f"row {row_number}"


@dataclass(slots=True)  # a frozen one takes four times as long to make
class Row:
    table: SavedTable = field(repr=False, compare=False)
    number: int
    """As a spreadsheet shows it."""
    cells: Mapping[str, str]
    padded: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """The cells that had spaces around them, as written."""

    def __getitem__(self, column: str) -> str:
        """The cell without its padding. A column that the table lacks is empty."""
        return self.cells.get(column, "")

    def parse(self, column: str, parser: Callable[[str], T | None], *, needed: bool = False) -> T | None:
        """None for an empty cell, and for a wrong one, which becomes one of the table's problems."""
        if not (text := self.cells.get(column)):
            if needed:
                self.reject(f"{column} is empty")
            return None
        try:
            return parser(text)
        except ValueError as error:
            shown = text if len(text) <= LONGEST_CELL_QUOTED else text[:LONGEST_CELL_QUOTED] + "…"
            self.reject(f'{column} "{" ".join(shown.split())}" {error}')
            return None

    def reject(self, cause: str) -> None:
        self.table.problems.add(self.table.file, self.table.place(self.number), cause)
