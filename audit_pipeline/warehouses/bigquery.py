"""BigQuery: its catalog, and statements that are estimated and checked against the byte caps."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any

import pyarrow as pa
from google.cloud import bigquery

from audit_pipeline.errors import SourceError
from audit_pipeline.findings.result import WarehouseUse
from audit_pipeline.project.config.warehouses import BigQueryConfig
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.base import Column, Columns, ColumnType, Table, TooLarge, Warehouse
from audit_pipeline.warehouses.bigquery_api import Api
from audit_pipeline.warehouses.bigquery_errors import Refused
from audit_pipeline.warehouses.budget import Budget, Charge, size
from audit_pipeline.warehouses.statement import Statement, render

TABLES_PER_PARTITION_LOOKUP = 50
"""PARTITIONS refuses a query that covers more than 1,000."""
MOST_BUFFERS_CHECKED = 10
MOST_TABLES_DESCRIBED = 1000
LEAST_BILLED = 10 * 2**20
"""For each table of a statement."""

_BASE_TABLE, _VIEW = 1, 2
_TABLE_TYPES = {"TABLE": _BASE_TABLE, "SNAPSHOT": _BASE_TABLE, "VIEW": _VIEW, "MATERIALIZED_VIEW": _VIEW}
_COLUMN_TYPES: dict[str, ColumnType] = {
    "INTEGER": "integer",
    "FLOAT": "number",
    "NUMERIC": "number",
    "BIGNUMERIC": "number",
    "BOOLEAN": "boolean",
    "TIMESTAMP": "timestamp",
    "DATETIME": "timestamp",
    "DATE": "date",
    "JSON": "json",
    "RECORD": "record",
}


class BigQuery(Warehouse):
    dialect = "bigquery"

    def __init__(self, name: str, config: BigQueryConfig, state: State) -> None:
        super().__init__(name)
        self.intraday_interval = config.intraday_interval
        self._config, self._api = config, Api(name, config)
        self._budget = Budget(
            name, state, per_statement=config.max_bytes_per_statement, per_day=config.max_bytes_per_day
        )
        self._listed: dict[tuple[str, ...], list[Table]] = {}
        self._partitions: dict[tuple[str, ...], list[dict[str, Any]] | None] = {}

    def query(self, statement: Statement) -> pa.Table:
        return pa.concat_tables(self.stream(statement))

    def stream(self, statement: Statement) -> Iterator[pa.Table]:
        with self._budget.charge(self.estimate(statement)) as charge:
            self.statements += 1
            pages = self._api.run(statement, charge.limit, partial(self._settle, statement, charge))
        yield from pages

    def estimate(self, statement: Statement) -> int:
        job = self._api.dry_run(statement)
        if _hides(job, job.total_bytes_processed):
            return self._most_billed(statement, job)
        return int(job.total_bytes_processed)

    def exceeded_cap(self, estimates: Sequence[int]) -> str:
        costs = {"max_bytes_per_statement": max(estimates, default=0), "max_bytes_per_day": sum(estimates)}
        for setting, cost in costs.items():
            if cost > (cap := getattr(self._config, setting)):
                return f"{setting}, {size(cap)}"
        return ""

    def check_caps(self, estimates: Sequence[int]) -> None:
        self._budget.check(estimates)

    def bytes_left(self) -> int:
        return max(0, self._budget.left_today())

    def use(self) -> WarehouseUse:
        month = None
        with suppress(SourceError):  # a damaged ledger stops each statement, and must not stop the report
            month = self._budget.this_month()
        return WarehouseUse(self.name, self.statements, self._budget.billed, month)

    def datasets(self) -> list[str]:
        return self._api.datasets()

    def tables(self, dataset: str) -> list[Table]:
        *project, name = re.split(r"[.:](?=[^.:]+$)", dataset)
        path = (*(project or [self._config.project]), name)
        try:
            rows = self._metadata("catalog/bigquery_tables.sql", dataset=path)
        except Refused:
            rows = self._described_tables(path)
        tables = [_table(path, row) for row in rows]
        streaming = self._streaming(tables)
        self._listed[path] = [replace(table, version="") if table in streaming else table for table in tables]
        self._partitions = {table: rows for table, rows in self._partitions.items() if table[:2] != path}
        return list(self._listed[path])

    def columns(self, table: Table) -> Columns:
        """Only a dry run shows a wildcard's columns, or that its tables cannot be read together."""
        if table.name.endswith("*"):
            job = self._api.dry_run(render(self.dialect, "catalog/bigquery_wildcard.sql", table=table))
            return {column.name.lower(): column for column in _columns(job.schema or (), None)}
        details = self._api.table(table.path)
        partitioning = details.time_partitioning
        columns = list(_columns(details.schema, partitioning and partitioning.field))
        if partitioning and not partitioning.field:
            columns.append(Column("_PARTITIONTIME", "timestamp", is_partition=True))
        return {column.name.lower(): column for column in columns}

    def partitions(self, table: Table, changed_since: date = date.min) -> dict[date, str] | None:
        details = self._api.table(table.path)
        partitioning = details.time_partitioning
        # Rows in the streaming buffer can be queried, and are in no partition's metadata.
        if not partitioning or partitioning.type_ not in ("DAY", "HOUR") or details.streaming_buffer:
            return None
        # Under a partition column, __UNPARTITIONED__ holds dates before 1960 or after 2159.
        unpartitioned = {
            "__STREAMING_UNPARTITIONED__",
            *([] if partitioning.field else ["__UNPARTITIONED__"]),
        }
        if (rows := self._partition_rows(table.path)) is None:
            return None
        versions: dict[date, str] = defaultdict(str)
        changed = set()
        for row in rows:
            if row["partition_id"] in unpartitioned:
                return None
            if row["partition_id"].isdigit() and row["total_rows"]:
                day = date.fromisoformat(row["partition_id"][:8])
                versions[day] += f"{row['modified_micros']}:{row['total_rows']};"
                if datetime.fromtimestamp(row["modified_micros"] / 1e6, UTC).date() >= changed_since:
                    changed.add(day)
        return {day: version for day, version in versions.items() if day in changed}

    def close(self) -> None:
        self._api.close()

    def _described_tables(self, dataset: tuple[str, ...]) -> list[dict[str, Any]]:
        """The rows of `__TABLES__`, which is undocumented, at a request each. Older tables get no version."""
        listed = sorted(self._api.tables(dataset), key=lambda item: item.created, reverse=True)
        rows = [{"table_id": item.table_id, "type": _TABLE_TYPES.get(item.table_type)} for item in listed]

        def describe(row: dict[str, Any]) -> None:
            with suppress(Refused):  # dropped or forbidden, which a query of it will report
                details = self._api.table((*dataset, row["table_id"]))
                row["last_modified_time"] = round(details.modified.timestamp() * 1000)
                row |= {"row_count": details.num_rows, "size_bytes": details.num_bytes}

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(describe, rows[:MOST_TABLES_DESCRIBED]))
        return sorted(rows, key=lambda row: row["table_id"])

    def _streaming(self, tables: list[Table]) -> set[Table]:
        """Finding a streaming buffer takes a request per table, so only the latest changed are checked."""
        since = datetime.now(UTC) - timedelta(days=1)
        recent = [table for table in tables if table.version and (table.modified_at or since) > since]
        recent.sort(key=lambda table: table.modified_at or since, reverse=True)
        streaming = set()
        for table in recent[:MOST_BUFFERS_CHECKED]:
            with suppress(SourceError):  # dropped or forbidden, which a query of it will report
                if self._api.table(table.path).streaming_buffer:
                    streaming.add(table)
        return streaming

    def _partition_rows(self, path: tuple[str, ...]) -> list[dict[str, Any]] | None:
        """A look-up takes seconds and bills 10 MiB, so it answers for the table's neighbours too.

        None where PARTITIONS, which is in preview, is refused. The days are then found by a probe.
        """
        if path not in self._partitions:
            dataset, rows = path[:2], None
            others = [t.path for t in self._listed.get(dataset, []) if not t.is_view]
            batch = [path, *(other for other in others if other not in self._partitions)]
            names = sorted({member[2] for member in batch[:TABLES_PER_PARTITION_LOOKUP]})
            with suppress(Refused, TooLarge):
                rows = self._metadata("catalog/bigquery_partitions.sql", dataset=dataset, names=names)
            for name in names:
                self._partitions[*dataset, name] = rows and [row for row in rows if row["table_name"] == name]
        return self._partitions[path]

    def _metadata(self, template: str, **context: object) -> list[dict[str, Any]]:
        """The daily cap does not apply, because stored days are validated with these."""
        pages = self._api.run(
            render(self.dialect, template, **context),
            self._config.max_bytes_per_statement,
            lambda job: self._budget.record((job and job.total_bytes_billed) or 0),
        )
        return [row for page in pages for row in page.to_pylist()]

    def _settle(self, statement: Statement, charge: Charge, job: bigquery.QueryJob | None) -> None:
        """A job that was stopped may be billed in full, so its estimate stands. A failed one is free."""
        if job is None:
            charge.billed = 0
            return
        billed = job.total_bytes_billed
        if job.error_result:
            if billed is not None or job.error_result.get("reason") not in ("stopped", "timeout"):
                charge.billed = billed or 0
        elif job.cache_hit or not _hides(job, billed):
            charge.billed = billed or 0
        elif not charge.billed:
            charge.billed = min(self._most_billed(statement, job), charge.limit)

    def _most_billed(self, statement: Statement, job: bigquery.QueryJob) -> int:
        """Every column of the tables or partitions that it reads, up to the cap that its job is given."""
        self.hides_bytes, cap = True, int(self._config.max_bytes_per_statement)
        # The job's list has the tables under views, and ends after 50.
        paths = {(table.project, table.dataset_id, table.table_id) for table in job.referenced_tables}
        paths |= set(re.findall(r"`([^`\s]+)\.([^`.\s]+)\.([^`.]+)`", statement.sql))
        try:
            return min(cap, sum(max(self._bytes_in(path, statement), LEAST_BILLED) for path in paths))
        except Refused:
            return cap

    def _bytes_in(self, path: tuple[str, ...], statement: Statement) -> int:
        def is_read(partition: str) -> bool:
            day = date.fromisoformat(partition[:8]) if re.match(r"\d{8}", partition) else None
            return not day or any(start <= day < (end or date.max) for start, end in ranges)

        details, ranges = self._api.table(path), statement.partitions.get(path, ())
        if ranges and details.time_partitioning and (rows := self._partition_rows(path)):
            return sum(row["total_logical_bytes"] or 0 for row in rows if is_read(row["partition_id"]))
        return int(details.num_bytes or 0)


def _hides(job: bigquery.QueryJob, count: int | None) -> bool:
    """Under row-level security, a count of bytes is left out or zero."""
    security = job._properties.get("statistics", {}).get("rowLevelSecurityStatistics", {})
    return count is None or (count == 0 and bool(security.get("rowLevelSecurityApplied")))


def _table(dataset: tuple[str, ...], row: dict[str, Any]) -> Table:
    table = Table(row["table_id"], (*dataset, row["table_id"]), is_view=row["type"] == _VIEW)
    if row["type"] != _BASE_TABLE or "last_modified_time" not in row:
        return table
    return replace(
        table,
        version=f"{row['last_modified_time']}:{row['row_count']}:{row['size_bytes']}",
        modified_at=datetime.fromtimestamp(row["last_modified_time"] / 1000, UTC),
        size=row["size_bytes"],
    )


def _columns(
    fields: Iterable[bigquery.SchemaField], partition: str | None, parent: str = ""
) -> Iterator[Column]:
    for field in fields:
        name = parent + field.name
        kind = "array" if field.mode == "REPEATED" else _COLUMN_TYPES.get(field.field_type, "text")
        yield Column(name, kind, is_partition=name.lower() == (partition or "").lower())
        yield from _columns(field.fields, None, f"{name}.")
