"""What every warehouse client offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any, Literal

import pyarrow as pa

from audit_pipeline.errors import SourceError
from audit_pipeline.findings.result import WarehouseUse
from audit_pipeline.warehouses.engines import ENGINES, Engine
from audit_pipeline.warehouses.statement import Statement, render

ColumnType = Literal["text", "integer", "number", "boolean", "timestamp", "date", "json", "record", "array"]


@dataclass(frozen=True)
class Table:
    """A table in a warehouse, or files of one format. `sql.table()` puts either in a FROM clause."""

    name: str
    path: tuple[str, ...] = ()
    """Its full name, each part spelt as the warehouse has it."""
    files: tuple[str, ...] = ()
    format: Literal["", "parquet", "json", "csv"] = ""
    json_columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """DuckDB types to read JSON files with; CSV is then read as text. If empty, types are inferred."""
    version: str = ""
    """Changes whenever the rows do. Empty when metadata cannot tell, as for a view."""
    modified_at: datetime | None = None
    size: int | None = None
    """In bytes."""
    is_view: bool = False

    def __str__(self) -> str:
        return ".".join(self.path) or self.name


@dataclass(frozen=True)
class Column:
    name: str
    """As the warehouse spells it; a field of a record is `record.field`."""
    type: ColumnType
    is_partition: bool = False
    path: tuple[str, ...] = ()
    """The column and its fields, where one of them has a dot in its own name."""


Columns = dict[str, Column]
"""By lower-case name. Fields of records, repeated or not, are listed after their parent."""


def top_level(columns: Columns) -> Columns:
    """Without the fields of records."""
    parents = tuple(f"{name}." for name, column in columns.items() if column.type in ("record", "array"))
    return {name: column for name, column in columns.items() if not name.startswith(parents)}


class TooLarge(SourceError):
    """A statement was refused for its length, its complexity, its memory or its result. A smaller one may run."""


class OverCap(TooLarge):
    """A statement would bill more than a byte cap allows."""


class TooSlow(SourceError):
    """A statement ran until the time limit, and was paid for. A smaller one may finish."""


class Warehouse(ABC):
    """Made from its name, its settings and the state. It only reads.

    Every failure is a SourceError that names the table, column or permission.
    """

    dialect: str
    """The name of its engine."""
    intraday_interval = timedelta()
    """A provisional day that was read more recently than this is not read again."""
    hides_bytes = False
    """Row-level security hid what a statement bills, so its estimate was the most that it could."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.statements = 0

    @property
    def engine(self) -> Engine:
        return ENGINES[self.dialect]

    @abstractmethod
    def query(self, statement: Statement) -> pa.Table:
        """The full result, with column names in lower case."""

    def stream(self, statement: Statement) -> Iterator[pa.Table]:
        """The result of `query` in pieces, at least one, for a reader that need not hold it all."""
        yield self.query(statement)

    @abstractmethod
    def datasets(self) -> list[str]:
        """The datasets or schemas that the connection can see."""

    @abstractmethod
    def tables(self, dataset: str) -> list[Table]:
        """From metadata alone."""

    @abstractmethod
    def columns(self, table: Table) -> Columns:
        """From metadata alone. An ingestion-time table lists `_PARTITIONTIME` too."""

    def partitions(self, table: Table, changed_since: date = date.min) -> dict[date, str] | None:
        """Each daily partition's version, or None when the table has no such metadata."""
        return None

    def change_tokens(self, tables: Sequence[Table]) -> list[str]:
        """For each, text that changes when its rows may have, at no cost. Empty where metadata cannot tell."""
        return [table.version for table in tables]

    def compile(self, statement: Statement) -> int | None:
        """Has a statement checked at no cost, and raises as `query` would. Gives its `estimate`."""
        if (estimate := self.estimate(statement)) is None:
            self.query(replace(statement, marked=f"{self.engine.explain}\n{statement.marked}"))
        return estimate

    def estimate(self, statement: Statement) -> int | None:
        """The bytes that a statement would bill, or None where bytes are not billed."""
        return None

    def exceeded_cap(self, estimates: Sequence[int]) -> str:
        """The setting that would stop statements of these sizes, with its value. Empty if none would."""
        return ""

    def check_caps(self, estimates: Sequence[int]) -> None:  # noqa: B027
        """Raises OverCap unless statements of these sizes could all run now."""

    def bytes_left(self) -> int | None:
        """Of today's cap, or None where bytes are not billed."""
        return None

    def use(self) -> WarehouseUse:
        return WarehouseUse(self.name, self.statements)

    def close(self) -> None:  # noqa: B027
        """Closes the connection, if one is open."""

    def rows(self, template: str, **context: object) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = self.query(render(self.dialect, template, **context)).to_pylist()
        return rows
