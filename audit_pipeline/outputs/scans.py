"""What the queries over an output's tables share: their asset keys, and the date that bounds the bill."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.controls import Mart
from audit_pipeline.project.config.outputs import Output, Read
from audit_pipeline.project.config.root import Config
from audit_pipeline.runs.query import Select
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import Column, Columns, Table, Warehouse
from audit_pipeline.warehouses.dataset import require_columns

_TIME_TYPES = ("timestamp", "date")


@dataclass(frozen=True)
class Scan:
    warehouse: Warehouse
    table: Table
    columns: Columns
    dated_by: Column | None
    since: date | None
    """None when the whole table is read."""

    def select(self, template: str, **context: object) -> Select:
        return Select.of(
            self.warehouse, template, table=self.table, dated_by=self.dated_by, since=self.since, **context
        )


def scan_of(run: Run, warehouse: Warehouse, table: Table, dated_by: str | None = None) -> Scan:
    """A table that lacks the date column, as some in a dataset will, is bounded by its partitions."""
    columns = run.once(("columns", warehouse.name, table), lambda: warehouse.columns(table))
    column = date_column(table, columns, dated_by)
    return Scan(warehouse, table, columns, column, run.calendar.window.start if column else None)


def scan_at(run: Run, location: Read | Mart) -> Scan:
    dataset = run.connections.dataset(location)
    scan = scan_of(run, dataset.warehouse, dataset.only_table(), location.dated_by)
    require_columns(
        scan.table,
        scan.columns,
        [location.dated_by] if location.dated_by else [],
        "Correct `dated_by` in audit.yaml.",
    )
    return scan


def date_column(table: Table, columns: Columns, name: str | None) -> Column | None:
    """The one that is named, or else the one that the table is partitioned by."""
    partitions = (column for column in columns.values() if column.is_partition and column.type in _TIME_TYPES)
    return time_column(table, columns, name) or next(partitions, None)


def time_column(table: Table, columns: Columns, name: str | None) -> Column | None:
    column = columns.get(name.lower()) if name else None
    if column and column.type not in (*_TIME_TYPES, "text"):
        reason = f"The column {column.name} of {table} has the type {column.type}, and is not a time."
        raise SourceError(reason, "Name a timestamp or date column in audit.yaml.")
    return column


def query_key(
    config: Config, name: str, entry: object, entries: Callable[[Output], Sequence[object]]
) -> tuple[str, ...]:
    """Named after the first output that lists `entry`, so that outputs which share a table share its query."""
    key, listed = next((key, entries(one)) for key, one in config.outputs.items() if entry in entries(one))
    return "outputs", key, f"{name}_{listed.index(entry) + 1}"
