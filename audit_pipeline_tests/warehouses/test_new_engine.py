"""The manual's recipe for adding a warehouse, followed in a copy of the code."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import audit_pipeline_sql
import duckdb

import audit_pipeline

CLIENT = """
from audit_pipeline.warehouses.statement import render

from audit_pipeline.warehouses.base import Column, Table, Warehouse
from audit_pipeline.warehouses.duckdb import embedded


class Pond(Warehouse):
    dialect = "pond"

    def __init__(self, name, config, state):
        super().__init__(name)
        self.file = config.file

    def query(self, statement):
        with embedded(self.file) as connection:
            return connection.sql(statement.sql, params=statement.positional).to_arrow_table()

    def datasets(self):
        return sorted({row["table_schema"] for row in self.rows("catalog/tables.sql")})

    def tables(self, dataset):
        rows = [row for row in self.rows("catalog/tables.sql") if row["table_schema"] == dataset]
        return [Table(row["table_name"], (dataset, row["table_name"])) for row in rows]

    def columns(self, table):
        schema = self.query(render(self.dialect, "catalog/columns.sql", table=table)).schema
        return {f.name: Column(f.name, "timestamp" if "time" in str(f.type) else "text") for f in schema}
"""
SETTINGS = """
class PondConfig(Section):
    type: Literal["pond"]
    file: ProjectPath


WarehouseConfig = Annotated[PondConfig | """
ENGINE = """
POND = Engine(
    name="pond",
    title="Pond",
    client="audit_pipeline.warehouses.pond:Pond",
    placeholder="?",
    text_literal=with_doubled_quotes,
    timestamp_type="TIMESTAMPTZ",
    session_setup="SET threads = 1",
    init_options=(InitOption("pond", "file", "FILE", "Search this pond.", "The pond"),),
    init_comments=("depth: 3",),
)
ENGINES = {engine.name: engine for engine in (POND, """
# One process for all commands, since each would spend seconds on imports.
COMMANDS = """
from audit_pipeline.cli.main import main

for line in ("init --pond shop.duckdb", "doctor --as-of 2026-11-01", "sql --as-of 2026-11-01"):
    try:
        main(line.split())
    except SystemExit as end:
        assert not end.code, line
with open("audit.yaml", "a") as file:
    file.write("plan: events.csv")
main("run --as-of 2026-11-01 --out out --fail-on never".split())
"""


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_four_files_add_a_warehouse_from_init_to_findings(tmp_path):
    code, sql = (
        shutil.copytree(package.__path__[0], tmp_path / "code" / package.__name__)
        for package in (audit_pipeline, audit_pipeline_sql)
    )
    shutil.copy(sql / "dialects/duckdb.sql", sql / "dialects/pond.sql")
    (code / "warehouses/pond.py").write_text(CLIENT)
    replace_in(code / "project/config/warehouses.py", "WarehouseConfig = Annotated[", SETTINGS)
    replace_in(code / "warehouses/engines.py", "ENGINES = {engine.name: engine for engine in (", ENGINE)

    (tmp_path / "events.csv").write_text("event\norder_placed\n")
    with duckdb.connect(tmp_path / "shop.duckdb") as database:
        database.execute(
            "CREATE SCHEMA amplitude; CREATE TABLE amplitude.events AS"
            " SELECT IF(n % 4 = 0, 'Order Placed', 'order_placed') AS event_type, n::TEXT AS uuid,"
            " TIMESTAMP '2026-10-01' + n * INTERVAL 1 HOUR AS event_time, '{}' AS event_properties,"
            " '1' AS amplitude_id FROM range(28 * 24) AS hours(n)"
        )
    done = subprocess.run(
        [sys.executable, "-c", COMMANDS],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "code")},
        capture_output=True,
        text=True,
        check=False,
    )

    assert done.returncode == 0, done.stderr
    assert "type: pond\n    file: shop.duckdb\n    # depth: 3\n" in (tmp_path / "audit.yaml").read_text()
    assert "pond, 1 dataset" in done.stdout
    assert "SET threads = 1;" in done.stdout
    findings = csv.DictReader(Path(tmp_path, "out/findings.csv").read_text().splitlines())
    misspelt = [(row["event"], row["affected"]) for row in findings if row["rule"] == "D03"]
    assert misspelt == [("Order Placed", str(28 * 6))]


def test_help_imports_no_warehouse_library():
    script = (
        "import sys; from audit_pipeline.cli.main import main; main(['--help'], standalone_mode=False);"
        "sys.exit(' '.join({'duckdb', 'pyarrow', 'pydantic', 'snowflake'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
