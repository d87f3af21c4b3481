"""A connector's flat table: finding it, and the columns that a statement may name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from audit_pipeline.errors import SourceError
from audit_pipeline.warehouses.base import Column, Columns, Table
from audit_pipeline.warehouses.dataset import Dataset

MOST_ROWS = 200_000
_DELETED_FLAGS = ("_fivetran_deleted", "is_deleted")


@dataclass(frozen=True)
class TableLayout:
    """A connector's table. Each name in the SQL has the columns that may hold it, separated by spaces."""

    table: str
    required: Mapping[str, str]
    optional: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class FlatTable:
    table: Table
    columns: Columns
    deleted_flag: str | None = None
    """The user's own, in place of the connector's."""
    found: Mapping[str, Column | None] = field(default_factory=dict)
    """By their names in the SQL."""

    def __bool__(self) -> bool:
        return self is not ABSENT

    def __getitem__(self, name: str) -> Column | None:
        return self.found[name] if self else None

    def having(self, **found: Column | None) -> "FlatTable":
        return replace(self, found={**self.found, **found}) if self else self

    def get(self, *names: str | None) -> Column | None:
        """The first of these columns that the table has."""
        return next(iter(self.present(*names)), None)

    def present(self, *names: str | None) -> list[Column]:
        return [self.columns[name.lower()] for name in names if name and name.lower() in self.columns]

    def need(self, *names: str) -> Column:
        if column := self.get(*names):
            return column
        remedy = "Check that the connector syncs it, or name the right column in audit.yaml."
        raise SourceError(f"{self.table} has no column {' or '.join(names)}.", remedy)

    def named(self, name: str | None) -> Column | None:
        """A column that is optional, but must be there once audit.yaml names it."""
        return self.need(name) if name else None

    @property
    def deleted(self) -> list[Column]:
        return [self.need(self.deleted_flag)] if self.deleted_flag else self.present(*_DELETED_FLAGS)

    @property
    def active(self) -> Column | None:
        return self.get("_fivetran_active")


ABSENT = FlatTable(Table(""), {})
"""A table that was not synced. The SQL reads it as one with no rows."""


@dataclass(frozen=True)
class Connector:
    """The tables that a connector loads into one schema."""

    dataset: Dataset
    prefixes: tuple[str, ...]
    """What may stand before a table's name, as in a file saved as linkedin_campaign_history.csv."""

    def find(self, layout: TableLayout) -> FlatTable:
        """ABSENT when there is no such table."""
        tables, name = self.dataset.tables, layout.table.lower()
        spelling = re.compile(rf"(({'|'.join(self.prefixes)})[._]+)?{re.escape(name)}(_data)?")
        found = tables.get(name) or next((tables[n] for n in tables if spelling.fullmatch(n)), None)
        if not found:
            return ABSENT
        table = open_table(self.dataset, found)
        return table.having(
            **{name: table.need(*columns.split()) for name, columns in layout.required.items()},
            **{name: table.get(*columns.split()) for name, columns in layout.optional.items()},
        )

    def need(self, layout: TableLayout) -> FlatTable:
        # `table` raises the error that lists the tables there are.
        return self.find(layout) or open_table(self.dataset, self.dataset.table(layout.table))


def open_table(dataset: Dataset, table: Table | None = None) -> FlatTable:
    """The dataset's only table, unless one is given."""
    table = table or dataset.only_table()
    return FlatTable(table, dataset.columns(table))


def check_rows(rows: list[dict[str, Any]], table: FlatTable, most: int = MOST_ROWS) -> None:
    """For a statement that ends in `LIMIT most + 1` and counts its `unreadable` rows."""
    if len(rows) > most:
        reason = f"{table.table} gives more than the limit of {most:,} groups."
        raise SourceError(reason, "Check its columns.")
    refuse_unreadable(rows, str(table.table))


def refuse_unreadable(rows: list[dict[str, Any]], name: str) -> None:
    if unreadable := sum(row["unreadable"] or 0 for row in rows):
        raise SourceError(
            f"{name} has a date, a number or an ID that cannot be read in {unreadable:,} of its rows.",
            "Write dates as 2026-10-28, numbers as 1234.56 and IDs with all their digits. Add no totals.",
        )
