"""A table of the user's that Q19 or Q22b reads, and the date that bounds the bill."""

from dataclasses import dataclass
from datetime import date

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.controls import Mart
from audit_pipeline.project.config.outputs import Read
from audit_pipeline.runs.query import Select
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import Column, Columns, Table, Warehouse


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
    named = columns.get((dated_by or "").lower())
    if named and named.type not in ("date", "timestamp", "text"):
        reason = f"The column {named.name} of {table} has the type {named.type}, and is not a date."
        raise SourceError(reason, "Correct `dated_by` in audit.yaml.")
    partitions = (c for c in columns.values() if c.is_partition and c.type in ("date", "timestamp"))
    column = named or next(partitions, None)
    return Scan(warehouse, table, columns, column, run.calendar.window.start if column else None)


def scan_at(run: Run, location: Read | Mart) -> Scan:
    dataset = run.connections.dataset(location)
    scan = scan_of(run, dataset.warehouse, dataset.only_table(), location.dated_by)
    if location.dated_by and location.dated_by.lower() not in scan.columns:
        raise SourceError(
            f"{scan.table} has no column {location.dated_by}.", "Correct `dated_by` in audit.yaml."
        )
    return scan
