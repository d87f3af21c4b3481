"""The `loader` fixture, which runs a test once on each warehouse.

To pick some: `@on("bigquery")`. For a rig alone: `parametrize("loader", ["bigquery"], indirect=True)`.
When a rig refuses a statement, its reason is in the test's captured stderr.
"""

import os
import secrets

import duckdb
import pytest
from pydantic import TypeAdapter

from audit_pipeline.project.config.warehouses import WarehouseConfig
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.connections import Connections
from audit_pipeline.warehouses.duckdb import DuckDB

DIALECTS = ("duckdb", "bigquery", "snowflake")
LIVE = {"live-bigquery": "AUDIT_PIPELINE_TEST_BIGQUERY", "live-snowflake": "AUDIT_PIPELINE_TEST_SNOWFLAKE"}
"""Each variable holds, as JSON, an entry of `warehouses` for an account in which tests may make datasets."""
GRAMMAR_VARIABLE = "AUDIT_PIPELINE_TEST_GRAMMAR"
"""Set it, or mark a test `system`, and sqlfluff parses each statement that Snowflake's rig receives."""


class Loader:
    def __init__(self, rig, folder):
        self.rig = rig
        self.config = rig.config
        """The entry for `warehouses.<name>` in audit.yaml."""
        self.dialect = rig.config["type"]
        self.statements = rig.statements
        """The SQL received from any connection, without dry runs and looks at metadata."""
        self.dataset = f"audit_test_{secrets.token_hex(4)}"
        self.state = State(str(folder / "state"))
        self._connections = []
        self.warehouse = self.connect()
        rig.create(self.dataset)

    def load(
        self, name, table, json_columns=(), partition_by=None, *, keep_case=False, view=False, dataset=None
    ):
        """Replaces a table with a pyarrow table.

        `json_columns` hold JSON text, and become JSON or VARIANT.
        `partition_by` is BigQuery's: a date or timestamp column. One named `_PARTITIONTIME` makes an
        ingestion-time table there, and is left out elsewhere.
        On the rig, a partition whose rows are unchanged keeps its version.
        On Snowflake, nested columns become VARIANT, and names fold to upper case unless `keep_case`.
        A timestamp without a zone is BigQuery's DATETIME and Snowflake's TIMESTAMP_NTZ.
        """
        if "_PARTITIONTIME" in table.column_names and self.dialect != "bigquery":
            table = table.drop_columns("_PARTITIONTIME")
        if dataset:
            self.rig.create(dataset)
        self.rig.load(dataset or self.dataset, name, table, json_columns, partition_by, keep_case, view)

    def drop(self, name):
        self.rig.drop(self.dataset, name)

    def table(self, name):
        """The Table, as the warehouse lists it now."""
        return next(
            table for table in self.warehouse.tables(self.dataset) if table.name.lower() == name.lower()
        )

    def connect(self, **settings):
        """Another Warehouse on the same state, with `settings` over `config`."""
        config = TypeAdapter(WarehouseConfig).validate_python(self.config | settings)
        self._connections.append(Connections({"prod": config}, self.state))
        return self._connections[-1].warehouse("prod")

    def close(self):
        for connections in self._connections:
            connections.close()
        self.rig.close()


class DuckDBRig:
    def __init__(self, folder):
        self.config = {"type": "duckdb", "path": str(folder / "warehouse.duckdb")}
        self.statements = []

    def create(self, dataset):
        with duckdb.connect(self.config["path"]) as duck:
            duck.execute(f'CREATE SCHEMA IF NOT EXISTS "{dataset}"')

    def drop(self, dataset, name):
        with duckdb.connect(self.config["path"]) as duck:
            duck.execute(f'DROP TABLE "{dataset}"."{name}"')

    def load(self, dataset, name, table, json_columns, partition_by, keep_case, view):
        columns = ", ".join(f'"{c}"{"::JSON" * (c in json_columns)} AS "{c}"' for c in table.column_names)
        target = f'"{dataset}"."{name}"'
        held = f'main."{dataset}_{name}"' if view else target
        with duckdb.connect(self.config["path"]) as duck:
            duck.register("given", table)
            duck.execute(f"CREATE OR REPLACE TABLE {held} AS SELECT {columns} FROM given")
            if view:
                duck.execute(f"CREATE OR REPLACE VIEW {target} AS SELECT * FROM {held}")

    def close(self):
        pass


def _with_live(dialects):
    live = [name for name in LIVE if os.getenv(LIVE[name]) and name.removeprefix("live-") in dialects]
    return [*dialects, *(pytest.param(name, marks=pytest.mark.live) for name in live)]


def on(*dialects):
    return pytest.mark.parametrize("loader", _with_live(dialects), indirect=True)


@pytest.fixture(params=_with_live(DIALECTS))
def loader(request, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("warehouse")
    made = Loader(_rig(request, folder), folder)
    if request.param == "duckdb" or request.param in LIVE:  # which have no server to listen at
        _record_queries(made, monkeypatch)
    yield made
    made.close()


def _rig(request, folder):
    # The stand-ins are slow to import, and most tests need none.
    match request.param:
        case "duckdb":
            return DuckDBRig(folder)
        case "bigquery":
            from audit_pipeline_tests.support.bigquery_rig import BigQueryRig

            return BigQueryRig()
        case "snowflake":
            from audit_pipeline_tests.support.snowflake_rig import SnowflakeRig

            wanted = os.getenv(GRAMMAR_VARIABLE) or request.node.get_closest_marker("system")
            return SnowflakeRig(check_grammar=bool(wanted))
    from audit_pipeline_tests.support.live_warehouses import live_rig

    return live_rig(os.environ[LIVE[request.param]], folder)


def _record_queries(made, monkeypatch):
    client = type(made.warehouse)
    query = client.query

    def recording(warehouse, statement):
        if not isinstance(warehouse, DuckDB) or warehouse.database:
            made.statements.append(statement.sql)
        return query(warehouse, statement)

    monkeypatch.setattr(client, "query", recording)
