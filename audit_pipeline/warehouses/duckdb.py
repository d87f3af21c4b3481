"""Embedded DuckDB: runs the same statements over export files, or over a database file."""

import atexit
import glob
import re
import tempfile
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.warehouses import DuckDBConfig
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.base import Column, Columns, ColumnType, Table, TooLarge, Warehouse
from audit_pipeline.warehouses.csv_files import plain_csv
from audit_pipeline.warehouses.file_faults import fault_in
from audit_pipeline.warehouses.files import format_of, path_of
from audit_pipeline.warehouses.statement import Statement, render

LOCK_WAIT_SECONDS = 30
SMALL_INPUT_BYTES = 2_000_000
"""Less is read on one thread. Each thread compiles every pattern for itself, which takes longer than the rows."""
SLOW_OPTIMIZERS = {"grouping_sets", "projection_pullup"}
"""The first copies every row for each set. The second takes a tenth of the planning, and saves nothing."""


@contextmanager
def embedded(
    database: Path | None = None, files: Iterable[str | Path] = ()
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A short-lived connection, to read `files`.

    One to a database file has its own instance, so closing it unlocks the file.
    """
    size = sum(file.stat().st_size for file in (database, *map(Path, files)) if file and file.is_file())
    is_small = size < SMALL_INPUT_BYTES
    # DuckDB advises `sql`, which plans the statement twice: that costs more than copying the result.
    warnings.filterwarnings("ignore", "Arrow output on a DB-API result")
    with (
        _instance(is_small) if database else nullcontext(_shared_instance(is_small)) as root,
        root.cursor() as connection,
    ):
        connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        if database:
            _attach(connection, database)
        try:
            yield connection
        except (duckdb.FatalException, duckdb.InternalException):
            _shared_instance.cache_clear()  # it would refuse every later statement
            raise


@contextmanager
def _instance(has_one_thread: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    """Downloads nothing, and spills outside the project."""
    with (
        tempfile.TemporaryDirectory() as spill,
        duckdb.connect(config={"threads": 1} if has_one_thread else {}) as root,
    ):
        root.execute("SET autoinstall_known_extensions = false; SET preserve_insertion_order = false")
        known = {name for (name,) in root.execute("FROM duckdb_optimizers()").fetchall()}
        root.execute(f"SET disabled_optimizers = '{','.join(known & SLOW_OPTIMIZERS)}'")
        root.execute("SET temp_directory = ?", [spill])
        root.execute("SET read_ahead_depth = 0")  # each scan would hold the whole file
        yield root


@cache
def _shared_instance(has_one_thread: bool) -> duckdb.DuckDBPyConnection:
    """Starting one takes longer than most statements."""
    stack = ExitStack()
    root = stack.enter_context(_instance(has_one_thread))
    atexit.register(stack.close)
    return root


def keep_to_one_thread() -> None:
    """For a process that works beside others."""
    _shared_instance(False).execute("SET threads = 1")


def _attach(connection: duckdb.DuckDBPyConnection, database: Path) -> None:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    literal = str(database).replace("'", "''")  # ATTACH takes no parameters
    while True:
        try:
            connection.execute(f"ATTACH '{literal}' (READ_ONLY)")
            [(name,)] = connection.sql(
                "SELECT database_name FROM duckdb_databases() WHERE readonly"
            ).fetchall()
            connection.execute(f'USE "{name}"')
            return
        except duckdb.IOException as error:
            # A file has one writer or many readers, and the other side fails at once.
            if "lock" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.25)


class DuckDB(Warehouse):
    dialect = "duckdb"

    def __init__(
        self, name: str = "files", config: DuckDBConfig | None = None, state: State | None = None
    ) -> None:
        super().__init__(name)
        self.database = config.path if config else None

    def query(self, statement: Statement) -> pa.Table:
        self.statements += 1
        with self._running(statement) as result:
            table: pa.Table = result.to_arrow_table()
        return table.rename_columns([name.lower() for name in table.column_names])

    def datasets(self) -> list[str]:
        return sorted({schema for schema, _, _ in self._catalog()})

    def tables(self, dataset: str) -> list[Table]:
        return [
            Table(name, (schema, name), is_view=kind == "VIEW")
            for schema, name, kind in self._catalog()
            if schema.lower() == dataset.rpartition(".")[2].lower()
        ]

    def columns(self, table: Table) -> Columns:
        with self._running(render(self.dialect, "catalog/columns.sql", table=table)) as result:
            schema = [column[:2] for column in result.description]
        return {column.name.lower(): column for name, kind in schema for column in _columns(name, kind)}

    def _catalog(self) -> list[tuple[str, str, str]]:
        with self._running(render(self.dialect, "catalog/tables.sql")) as result:
            return result.fetchall()

    @contextmanager
    def _running(self, statement: Statement) -> Iterator[duckdb.DuckDBPyConnection]:
        files = {
            name: value
            for name, value in statement.parameters.items()
            if isinstance(value, list) and name.startswith("files")
        }
        paths = [path_of(file) for value in files.values() for file in value]
        try:
            with embedded(self.database, paths) as connection:
                readable = {name: [_readable(f, connection) for f in value] for name, value in files.items()}
                yield connection.execute(statement.sql, {**statement.parameters, **readable})
        except duckdb.OutOfMemoryException:
            raise TooLarge("DuckDB ran out of memory.", "Run the audit on a machine with more.") from None
        except (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException) as error:
            # These quote names alone. Any other may quote the data, so its text is not passed on.
            reason = str(error).splitlines()[0].partition(": ")[2]
            raise SourceError(f"{reason}.", "Check the table's columns.") from None
        except duckdb.Error as error:
            if not paths:
                raise SourceError(f"{self.database} cannot be read ({type(error).__name__}).") from None
            raise fault_in([path for path in paths if path in str(error)] or paths) from None


def _readable(file: str, connection: duckdb.DuckDBPyConnection) -> str:
    return glob.escape(plain_csv(path_of(file), connection)) if format_of(file) == "csv" else file


def _columns(name: str, kind: duckdb.sqltypes.DuckDBPyType, *records: str) -> Iterator[Column]:
    path = (*records, name)
    yield Column(".".join(path), _column_type(kind), path=path if "." in "".join(path) else ())
    if kind.id == "list":
        kind = kind.child
    if kind.id == "struct":
        for child, child_kind in kind.children:
            assert isinstance(child_kind, duckdb.sqltypes.DuckDBPyType)
            yield from _columns(child, child_kind, *path)


def _column_type(kind: duckdb.sqltypes.DuckDBPyType) -> ColumnType:
    patterns: dict[ColumnType, str] = {
        "array": r".*\]$",
        "record": "STRUCT|MAP",
        "json": "JSON|VARIANT",
        "integer": r"\w*INT(EGER)?$|DECIMAL\(\d+, ?0\)",
        "number": "DOUBLE|FLOAT|DECIMAL",
        "boolean": "BOOLEAN",
        "timestamp": "TIMESTAMP",
        "date": "DATE",
    }
    return next((name for name, pattern in patterns.items() if re.match(pattern, str(kind))), "text")
