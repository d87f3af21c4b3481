"""Snowflake: one tagged session in UTC, in which every statement is timed."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import pyarrow as pa
import snowflake.connector
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from snowflake.connector.constants import FIELD_ID_TO_NAME
from snowflake.connector.cursor import ResultMetadata, SnowflakeCursor

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.warehouses import SnowflakeConfig
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.base import Column, Columns, ColumnType, Table, Warehouse
from audit_pipeline.warehouses.deadline import within
from audit_pipeline.warehouses.engines import SNOWFLAKE_SESSION
from audit_pipeline.warehouses.snowflake_errors import FAULTS, explain, explain_sign_in
from audit_pipeline.warehouses.statement import Statement, render

T = TypeVar("T")

SIGN_IN_SECONDS = 60

_TYPES: dict[str, tuple[ColumnType, pa.DataType]] = {
    "REAL": ("number", pa.float64()),
    "BOOLEAN": ("boolean", pa.bool_()),
    "DATE": ("date", pa.date32()),
    "TIME": ("text", pa.time64("us")),
    "BINARY": ("text", pa.binary()),
    "TIMESTAMP_LTZ": ("timestamp", pa.timestamp("us", "UTC")),
    "TIMESTAMP_NTZ": ("timestamp", pa.timestamp("us")),
    "TIMESTAMP_TZ": ("timestamp", pa.timestamp("us", "UTC")),
    "VARIANT": ("json", pa.string()),
    "OBJECT": ("json", pa.string()),
    "ARRAY": ("array", pa.string()),
}


class Snowflake(Warehouse):
    dialect = "snowflake"

    def __init__(self, name: str, config: SnowflakeConfig, state: State) -> None:
        super().__init__(name)
        self.intraday_interval = config.intraday_interval
        self._config = config
        self._seconds = math.ceil(config.timeout.total_seconds())
        self._connection: snowflake.connector.SnowflakeConnection | None = None
        self._refusal: SourceError | None = None

    def query(self, statement: Statement) -> pa.Table:
        self.statements += 1
        return self._run(statement)

    def datasets(self) -> list[str]:
        return self._schemas(self._database(""))

    def tables(self, dataset: str) -> list[Table]:
        """Versions stay empty: LAST_ALTERED also moves with maintenance, and never for a view's rows."""
        given, _, name = dataset.rpartition(".")
        database = self._database(given)
        rows = self._metadata("catalog/snowflake_tables.sql", database=database, schema=name)
        schemas = {row["table_schema"] for row in rows} or set(self._schemas(database))
        # An unquoted name means upper case, and a loader may have made it in any.
        spellings = [name, name.upper(), *sorted(s for s in schemas if s.upper() == name.upper())]
        if not (schema := next((spelling for spelling in spellings if spelling in schemas), None)):
            raise SourceError(
                f"The schema {database}.{name} does not exist, or the audit's role may not use it.",
                "Check its name, and grant USAGE on it and SELECT on its tables.",
            )
        return [
            Table(
                row["table_name"],
                (database, schema, row["table_name"]),
                size=row["bytes"],
                is_view="VIEW" in row["table_type"],
            )
            for row in rows
            if row["table_schema"] == schema
        ]

    def columns(self, table: Table) -> Columns:
        statement = render(self.dialect, "catalog/columns.sql", table=table)
        described = self._call(
            statement, lambda cursor: cursor.describe(statement.sql, timeout=self._seconds)
        )
        return {column.name.lower(): Column(column.name, _types(column)[0]) for column in described or []}

    def close(self) -> None:
        """Ending the session also stops whatever it still runs."""
        connection, self._connection = self._connection, None
        if connection:
            with suppress(*FAULTS):
                within(self._config.timeout, lambda: connection.close(retry=False))

    def _database(self, given: str) -> str:
        """As in Snowflake's own SQL, a plain name means upper case."""
        name = given or self._config.database or self._session().database
        if not name:
            remedy = f"Set warehouses.{self.name}.database, or write the dataset as database.schema."
            raise SourceError(f"The warehouse {self.name} has no database.", remedy)
        return name.upper() if name.replace("$", "_").isidentifier() else name

    def _schemas(self, database: str) -> list[str]:
        rows = self._metadata("catalog/snowflake_schemas.sql", database=database)
        return [row["schema_name"] for row in rows]

    def _metadata(self, template: str, **context: object) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = self._run(render(self.dialect, template, **context)).to_pylist()
        return rows

    def _run(self, statement: Statement) -> pa.Table:
        def fetch(cursor: SnowflakeCursor) -> pa.Table:
            cursor.execute(statement.sql, statement.positional, timeout=self._seconds)
            # The connector's own Arrow tables need pandas, and size each integer by its values.
            rows = cursor.fetchall()
            return pa.table(
                [_array([row[i] for row in rows], column) for i, column in enumerate(cursor.description)],
                names=[column.name.lower() for column in cursor.description],
            )

        return self._call(statement, fetch)

    def _call(self, statement: Statement, work: Callable[[SnowflakeCursor], T]) -> T:
        connection = self._session()
        try:
            return within(self._config.timeout, lambda: work(connection.cursor()))
        except KeyboardInterrupt:
            self.close()
            raise
        except FAULTS as error:
            if not isinstance(error, snowflake.connector.ProgrammingError):
                self.close()  # the session may be lost or stuck, and the next statement gets a new one
            raise explain(error, self.name, self._config, statement) from None

    def _session(self) -> snowflake.connector.SnowflakeConnection:
        if self._refusal:
            raise self._refusal  # a few wrong passwords in a row lock the user out
        if not self._connection:
            settings = self._settings()
            try:
                self._connection = within(
                    self._config.timeout, lambda: snowflake.connector.connect(**settings)
                )
            except (*FAULTS, ValueError, TypeError) as error:
                self._refusal = explain_sign_in(error, self.name, self._config)
                raise self._refusal from None
        return self._connection

    def _settings(self) -> dict[str, Any]:
        config, endpoint = self._config, urlsplit(self._config.endpoint or "")
        given = {
            **config.model_dump(include={"account", "user", "role", "warehouse", "database"}),
            "connection_name": config.connection,
            "password": config.password and config.password.get_secret_value(),
            "private_key": self._private_key(),
            "protocol": endpoint.scheme,
            "host": endpoint.hostname,
            "port": endpoint.port,
        }
        return {key: value for key, value in given.items() if value} | {
            "paramstyle": "qmark",
            "login_timeout": min(self._seconds, SIGN_IN_SECONDS),
            "network_timeout": self._seconds,
            "platform_detection_timeout_seconds": 0.0,  # or it probes the clouds' metadata addresses
            "session_parameters": {
                **SNOWFLAKE_SESSION,
                "QUERY_TAG": config.query_tag,
                "STATEMENT_TIMEOUT_IN_SECONDS": self._seconds,
                "ABORT_DETACHED_QUERY": True,
                "CLIENT_TELEMETRY_ENABLED": False,
            },
        }

    def _private_key(self) -> object:
        config = self._config
        passphrase = config.private_key_passphrase and config.private_key_passphrase.get_secret_value()
        try:
            if config.private_key_file:
                key = config.private_key_file.read_bytes()
            elif config.private_key:
                key = config.private_key.get_secret_value().replace("\\n", "\n").encode()
            else:
                return None
            return load_pem_private_key(key, passphrase.encode() if passphrase else None)
        except OSError as error:
            raise SourceError(f"{config.private_key_file} cannot be read: {error.strerror}.") from None
        except (ValueError, TypeError):
            reason = f"The private key of the warehouse {self.name} cannot be opened."
            raise SourceError(reason, "Check that it is in PEM, and check private_key_passphrase.") from None


def _types(column: ResultMetadata) -> tuple[ColumnType, pa.DataType]:
    kind = FIELD_ID_TO_NAME[column.type_code]
    if kind == "FIXED":
        return ("number", pa.decimal128(38, column.scale)) if column.scale else ("integer", pa.int64())
    return _TYPES.get(kind, ("text", pa.string()))


def _array(values: Sequence[Any], column: ResultMetadata) -> pa.Array:
    try:
        return pa.array(values, _types(column)[1])
    except OverflowError:  # an integer can have 38 digits
        return pa.array(values, pa.decimal128(38))
