"""The tables at one location, whether that is a warehouse or a set of files."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from audit_pipeline.errors import SourceError
from audit_pipeline.findings.grouping import distinct, grouped
from audit_pipeline.project.config.base import Location
from audit_pipeline.warehouses.base import Columns, Table, Warehouse
from audit_pipeline.warehouses.files import as_one, find_files
from audit_pipeline.wording import did_you_mean, listed


@dataclass(frozen=True)
class Dataset:
    warehouse: Warehouse
    location: Location

    def __str__(self) -> str:
        return listed(self.location.files) or self.name

    @property
    def name(self) -> str:
        schema = (self.location.table or "").rpartition(".")[0]
        return schema or self.location.dataset or ""

    @cached_property
    def files(self) -> list[Table]:
        return find_files(self.location.files) if self.location.files else []

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By lower-case name. Files with one name in several folders are one table."""
        if not self.location.files:
            if not self.name:
                raise SourceError(f"{self.location.table} names no dataset.", "Write it as dataset.table.")
            return {table.name.lower(): table for table in self.warehouse.tables(self.name)}
        named = grouped(self.files, lambda file: file.name.lower())
        return {name: as_one(files[0].name, files) for name, files in named.items()}

    def table(self, name: str) -> Table:
        if found := self.tables.get(name.lower()):
            return found
        remedy = f"Check its name, and that the audit may read it.{did_you_mean(name, self.tables)}"
        raise SourceError(f"The table {name} is not in {self}.", remedy)

    def only_table(self) -> Table:
        """The location's `table`, or all of its files as one."""
        if self.location.files:
            return as_one(self.files[0].name, self.files)
        if not self.location.table:
            raise SourceError(f"No table of {self} is named.", "Set `table` in audit.yaml.")
        return self.table(self.location.table.rpartition(".")[2])

    def is_empty(self, table: Table) -> bool:
        """In a warehouse, only as far as its metadata tells."""
        if table.files:
            return not (table.size and self.warehouse.rows("catalog/duckdb_first_row.sql", table=table))
        return table.size == 0 and not table.is_view

    def columns(self, table: Table, *needed: str) -> Columns:
        columns = self.warehouse.columns(table)
        require_columns(table, columns, needed)
        return columns


def require_columns(
    place: object, columns: Columns, needed: Iterable[str], remedy: str = "Check that it is the right table."
) -> None:
    """`a|b` is either column."""
    choices = (names.split("|") for names in needed)
    if absent := distinct(names[0] for names in choices if columns.keys().isdisjoint(map(str.lower, names))):
        raise SourceError(f"{place} has no column {listed(absent)}.", remedy)
