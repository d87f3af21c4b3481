"""BigQuery: every statement is estimated, checked against the byte caps, labelled and timed."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, TypeVar

import pyarrow as pa
from google.api_core.client_options import ClientOptions
from google.auth.credentials import AnonymousCredentials, Credentials
from google.cloud import bigquery
from google.oauth2 import service_account

from audit_pipeline.errors import SourceError
from audit_pipeline.findings.result import WarehouseUse
from audit_pipeline.project.config.warehouses import BigQueryConfig
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.base import Column, Columns, ColumnType, Table, Warehouse
from audit_pipeline.warehouses.bigquery_errors import FAULTS, explain, is_transient
from audit_pipeline.warehouses.budget import Budget, Charge, size
from audit_pipeline.warehouses.deadline import within
from audit_pipeline.warehouses.statement import Statement, Value, render

T = TypeVar("T")

CANCEL_SECONDS = 10
TABLES_PER_PARTITION_LOOKUP = 50
MOST_BUFFERS_CHECKED = 10

_BASE_TABLE, _VIEW = 1, 2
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
_PARAMETER_TYPES = {bool: "BOOL", int: "INT64", float: "FLOAT64", datetime: "TIMESTAMP", date: "DATE"}


class BigQuery(Warehouse):
    dialect = "bigquery"

    def __init__(self, name: str, config: BigQueryConfig, state: State) -> None:
        super().__init__(name)
        self.intraday_interval = config.intraday_interval
        self._config = config
        self._budget = Budget(
            name, state, per_statement=config.max_bytes_per_statement, per_day=config.max_bytes_per_day
        )
        self._seconds = config.timeout.total_seconds()
        self._retry = bigquery.DEFAULT_RETRY.with_timeout(min(self._seconds, 300))
        self._listed: dict[tuple[str, ...], list[Table]] = {}
        self._partitions: dict[Table, list[dict[str, Any]]] = {}

    def query(self, statement: Statement) -> pa.Table:
        with self._budget.charge(self.estimate(statement)) as charge:
            self.statements += 1
            return self._run(statement, charge)

    def estimate(self, statement: Statement) -> int:
        job = self._call(lambda: self._start(statement, dry_run=True), statement)
        return job.total_bytes_processed or 0

    def exceeded_cap(self, estimates: Sequence[int]) -> str:
        costs = {"max_bytes_per_statement": max(estimates, default=0), "max_bytes_per_day": sum(estimates)}
        for setting, cost in costs.items():
            if cost > (cap := getattr(self._config, setting)):
                return f"{setting}, {size(cap)}"
        return ""

    def use(self) -> WarehouseUse:
        month = None
        with suppress(SourceError):  # a damaged ledger stops each statement, and must not stop the report
            month = self._budget.this_month()
        return WarehouseUse(self.name, self.statements, self._budget.billed, month)

    def datasets(self) -> list[str]:
        def names() -> list[str]:
            found = self._client.list_datasets(self._config.project, retry=self._retry, timeout=self._seconds)
            return sorted(dataset.dataset_id for dataset in found)

        return self._call(names)

    def tables(self, dataset: str) -> list[Table]:
        *project, name = re.split(r"[.:](?=[^.:]+$)", dataset)
        path = (*(project or [self._config.project]), name)
        tables = [_table(path, row) for row in self._metadata("catalog/bigquery_tables.sql", dataset=path)]
        streaming = self._streaming(tables)
        self._listed[path] = [replace(table, version="") if table in streaming else table for table in tables]
        self._partitions = {table: rows for table, rows in self._partitions.items() if table.path[:2] != path}
        return list(self._listed[path])

    def columns(self, table: Table) -> Columns:
        details = self._details(table)
        partitioning = details.time_partitioning
        columns = list(_columns(details.schema, partitioning and partitioning.field))
        if partitioning and not partitioning.field:
            columns.append(Column("_PARTITIONTIME", "timestamp", is_partition=True))
        return {column.name.lower(): column for column in columns}

    def partitions(self, table: Table) -> dict[date, str] | None:
        details = self._details(table)
        partitioning = details.time_partitioning
        # Rows in the streaming buffer can be queried, and are in no partition's metadata.
        if not partitioning or partitioning.type_ not in ("DAY", "HOUR") or details.streaming_buffer:
            return None
        # Under a partition column, __UNPARTITIONED__ holds dates before 1960 or after 2159.
        unpartitioned = {
            "__STREAMING_UNPARTITIONED__",
            *([] if partitioning.field else ["__UNPARTITIONED__"]),
        }
        versions: dict[date, str] = defaultdict(str)
        for row in self._partition_rows(table):
            if row["partition_id"] in unpartitioned:
                return None
            if row["partition_id"].isdigit() and row["total_rows"]:
                day = date.fromisoformat(row["partition_id"][:8])
                versions[day] += f"{row['modified_micros']}:{row['total_rows']};"
        return dict(versions)

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    def _streaming(self, tables: list[Table]) -> set[Table]:
        """Finding a streaming buffer takes a request per table, so only the latest changed are checked."""
        since = datetime.now(UTC) - timedelta(days=1)
        recent = [table for table in tables if table.version and (table.modified_at or since) > since]
        recent.sort(key=lambda table: table.modified_at or since, reverse=True)
        streaming = set()
        for table in recent[:MOST_BUFFERS_CHECKED]:
            with suppress(SourceError):  # dropped or forbidden, which a query of it will report
                if self._details(table).streaming_buffer:
                    streaming.add(table)
        return streaming

    def _partition_rows(self, table: Table) -> list[dict[str, Any]]:
        """A look-up takes seconds and bills 10 MiB, so it answers for the table's neighbours too."""
        if table not in self._partitions:
            dataset = table.path[:2]
            others = [t for t in self._listed.get(dataset, []) if t not in self._partitions and not t.is_view]
            batch = [table, *others][:TABLES_PER_PARTITION_LOOKUP]
            names = sorted({member.name for member in batch})
            rows = self._metadata("catalog/bigquery_partitions.sql", dataset=dataset, names=names)
            for member in batch:
                self._partitions[member] = [row for row in rows if row["table_name"] == member.name]
        return self._partitions[table]

    def _details(self, table: Table) -> bigquery.Table:
        project, dataset, name = table.path
        reference = bigquery.DatasetReference(project, dataset).table(name)
        return self._call(lambda: self._client.get_table(reference, retry=self._retry, timeout=self._seconds))

    def _metadata(self, template: str, **context: object) -> list[dict[str, Any]]:
        """The daily cap does not apply, because stored days are validated with these."""
        charge = Charge(limit=self._config.max_bytes_per_statement, billed=0)
        rows: list[dict[str, Any]] = self._run(render(self.dialect, template, **context), charge).to_pylist()
        self._budget.record(charge.billed)
        return rows

    def _run(self, statement: Statement, charge: Charge) -> pa.Table:
        jobs: list[bigquery.QueryJob] = []

        @self._retry.with_predicate(is_transient)
        def attempt() -> pa.Table:
            jobs.append(self._start(statement, maximum_bytes_billed=charge.limit))
            rows = jobs[-1].result(retry=self._retry, timeout=self._seconds, job_retry=None)
            return rows.to_arrow(create_bqstorage_client=False)

        try:
            result = self._call(attempt, statement)
        finally:
            if jobs:
                self._finish(jobs[-1], charge)
        return result.rename_columns([name.lower() for name in result.column_names])

    def _finish(self, job: bigquery.QueryJob, charge: Charge) -> None:
        """A job that was stopped may be billed in full, so its estimate stands. A failed one is free."""
        if job.state != "DONE":
            with suppress(*FAULTS):
                job.cancel(retry=None, timeout=min(self._seconds, CANCEL_SECONDS))
        elif job.total_bytes_billed is not None:
            charge.billed = job.total_bytes_billed
        elif job.error_result and job.error_result.get("reason") not in ("stopped", "timeout"):
            charge.billed = 0

    def _start(self, statement: Statement, **settings: object) -> bigquery.QueryJob:
        template = PurePosixPath(statement.template).stem
        job_config = bigquery.QueryJobConfig(
            query_parameters=[_parameter(name, value) for name, value in statement.parameters.items()],
            labels={"application": "audit-pipeline", "statement": template, **self._config.labels},
            job_timeout_ms=int(self._seconds * 1000),
            **settings,
        )
        return self._client.query(
            statement.sql,
            job_config,
            job_id_prefix="audit_pipeline_",
            retry=self._retry,
            timeout=self._seconds,
            job_retry=None,
        )

    def _call(self, work: Callable[[], T], statement: Statement | None = None) -> T:
        try:
            return within(self._config.timeout, work)
        except FAULTS as error:
            raise explain(error, self.name, self._config, statement) from None

    @cached_property
    def _client(self) -> bigquery.Client:
        return bigquery.Client(
            self._config.billing_project or self._config.project,
            self._credentials(),
            location=self._config.location,
            client_options=ClientOptions(api_endpoint=self._config.endpoint),
        )

    def _credentials(self) -> Credentials | None:
        """None stands for application default credentials."""
        config = self._config
        if (config.endpoint or "").startswith("http:"):
            # An emulator: no token travels in the clear.
            return AnonymousCredentials()  # type: ignore[no-untyped-call]
        try:
            if config.service_account_file:
                key = config.service_account_file.read_text(encoding="utf-8-sig")
            elif config.service_account:
                key = config.service_account.get_secret_value()
            else:
                return None
            credentials: Credentials = service_account.Credentials.from_service_account_info(  # type: ignore[no-untyped-call]
                json.loads(key)
            )
        except OSError as error:
            raise SourceError(f"{config.service_account_file} cannot be read: {error.strerror}.") from None
        except (ValueError, AttributeError):
            reason = f"The service account of the warehouse {self.name} is not a JSON key."
            raise SourceError(reason, "Give the whole key, as Google Cloud issues it.") from None
        return credentials


def _table(dataset: tuple[str, ...], row: dict[str, Any]) -> Table:
    table = Table(row["table_id"], (*dataset, row["table_id"]), is_view=row["type"] == _VIEW)
    if row["type"] != _BASE_TABLE:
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


def _parameter(name: str, value: Value) -> bigquery.ScalarQueryParameter | bigquery.ArrayQueryParameter:
    if isinstance(value, list):
        return bigquery.ArrayQueryParameter(name, "STRING", value)
    return bigquery.ScalarQueryParameter(name, _PARAMETER_TYPES.get(type(value), "STRING"), value)
