import re
from dataclasses import replace
from datetime import date

import pyarrow as pa
import pytest

from audit_pipeline.events.days import read_days
from audit_pipeline.onboarding.doctor.inputs import _known
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.root import load_config
from audit_pipeline.project.project import load_project
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import TooLarge
from audit_pipeline.warehouses.statement import render
from audit_pipeline_tests.support.exports import days_to, deal, load_ga4, write_ga4
from audit_pipeline_tests.support.json_exports import load_export, write_export
from audit_pipeline_tests.support.projects import audit, make_project, output_of
from audit_pipeline_tests.support.segment_tables import load_segment

AS_OF = date(2025, 3, 11)
DAYS = days_to(date(2025, 3, 7), 3)
ROWS = deal(6, "paid", DAYS)


def doctor(path, exits=0, as_of=AS_OF):
    return output_of("doctor", "-c", path, "--as-of", as_of, exits=exits)


def standings(output):
    return {
        subject: word for word, subject in re.findall(r"(?m)^  (ok|warning|failed|not set) +(\S+):", output)
    }


def ran(loader):
    """DuckDB bills nothing, so its probes do run."""
    is_free = loader.dialect == "duckdb"
    return [sql for sql in loader.statements if not (is_free and re.match("EXPLAIN|-- Which days", sql))]


def test_the_checks_that_it_promises_are_those_that_run(tmp_path):
    path = make_project(tmp_path, tools={"amplitude": write_export("amplitude", tmp_path / "x", ROWS)})
    output = doctor(path)
    assert "Next run: 3 days in 1 statement" in output
    assert standings(output) == {
        "state": "ok",
        "amplitude": "ok",
        "plan": "not set",
        "reference_counts": "not set",
    }

    findings = audit(path, AS_OF).rows()
    waiting = {row["rule"] for row in findings if "no tracking plan" in row["message"]}
    others = {row["rule"] for row in findings if row["tool"] == "amplitude"} - waiting
    assert {"D03", "D04", "D13", "D14", "SRC-01"} <= others
    assert set(re.search(r"Checks: (.*)\.", output)[1].split(", ")) == others - {"REC-01"}
    assert "Waiting for `systems_of_record`: REC-01." in output
    assert set(re.search(r"Waiting for `plan`: (.*)\.", output)[1].split(", ")) == waiting
    assert "every day is stored already" in doctor(path)


def test_one_fault_does_not_hide_the_others(tmp_path):
    (tmp_path / "reference.csv").write_text("event,count\npaid,many\n")
    (tmp_path / "orders.csv").write_text("id\n1\n")
    reads = [{"files": "orders.csv", "grain": "id"}, {"files": "orders.csv", "loaded_at": "at", "sla": "1h"}]
    path = make_project(
        tmp_path,
        events="event,tier\npaid,9\n",
        tools={
            "ga4": write_ga4(tmp_path / "ga4", [row for row in ROWS if row.day != DAYS[1]]),
            "posthog": {"files": "nowhere/*.json"},
        },
        reference_counts="reference.csv",
        channels={"enabled": False},
        outputs={"board": {"kind": "dashboard", "reads": reads}},
    )

    output = doctor(path, exits=2)

    assert {subject: word for subject, word in standings(output).items() if word != "not set"} == {
        "state": "ok",
        "ga4": "warning",
        "posthog": "failed",
        "outputs.board.reads[1]": "ok",
        "outputs.board.reads[2]": "failed",
        "plan.events": "failed",
        "reference_counts": "failed",
    }
    for told in (
        f"window: {DAYS[1]}",
        "No file matches",
        "no column at",
        'row 2: tier "9"',
        "4 things to fix",
    ):
        assert told in output


def test_nothing_that_is_empty_or_out_of_date_is_ok(tmp_path):
    (tmp_path / "reference.csv").write_text("event,count\n")
    (tmp_path / "orders.csv").write_text("id\n")
    (tmp_path / "names.csv").write_text("event,last_seen\npaid,2024-01-01\n")
    (tmp_path / f"events_{DAYS[0]:%Y%m%d}.json").write_text("")
    path = make_project(
        tmp_path,
        events="event\n",
        tools={"amplitude": {"listing": "names.csv"}, "ga4": {"files": "events_*.json"}},
        reference_counts="reference.csv",
        outputs={"board": {"kind": "dashboard", "reads": [{"files": "orders.csv", "grain": "id"}]}},
    )
    output = doctor(path, exits=3)
    assert [subject for subject, word in standings(output).items() if word == "ok"] == [
        "state",
        "tools.amplitude.listing",
    ]
    assert standings(output)["amplitude"] == standings(output)["ga4"] == "failed"
    assert "nothing to check" in output_of("plan", "check", "-c", path, exits=1)


def test_it_leads_to_the_day_that_has_data(tmp_path):
    path = make_project(tmp_path, tools={"ga4": write_ga4(tmp_path / "ga4", ROWS)})
    assert f"--as-of {AS_OF}" in doctor(path, exits=3, as_of="2026-01-01")


def test_a_warehouse_is_asked_for_no_inventory(loader, tmp_path):
    path = make_project(tmp_path, tools={"ga4": load_ga4(loader, ROWS)}, warehouses={"prod": loader.config})
    output = doctor(path)
    assert standings(output)["prod"] == standings(output)["ga4"] == "ok"
    assert ("billing" in output) == (loader.dialect == "bigquery")
    assert "3 days" in output
    assert ran(loader) == []


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
def test_a_cap_that_would_stop_the_run(loader, tmp_path, monkeypatch):
    monkeypatch.setattr(type(loader.warehouse), "estimate", lambda self, statement: 2**40)
    path = make_project(tmp_path, tools={"ga4": load_ga4(loader, ROWS)}, warehouses={"prod": loader.config})
    output = doctor(path, exits=3)
    assert "billing 1.0 TiB" in output
    assert "over max_bytes_per_statement, 250.0 GiB" in output


def shop(loader, folder, columns, **sections):
    """A system of record with the user's own query, and an output's table."""
    orders = {"id": ["ada@example.com"], "total": [5.0], "paid_at": [DAYS[0]]}
    loader.load("orders", pa.table(orders))
    table = f"{loader.dataset}.orders"
    whole = {"bigquery": f"`acme-data.{table}`", "snowflake": f"analytics.{table}"}.get(loader.dialect, table)
    (folder / "orders.sql").write_text(
        f"SELECT {columns} FROM {whole} WHERE paid_at BETWEEN :start_date AND :end_date"
    )
    books = {"sql": "orders.sql", "event": "paid", "route": "server", "key": "id", "date": "paid_at"}
    return make_project(
        folder,
        events="event\npaid\n",
        warehouses={"prod": loader.config},
        **sections,
        systems_of_record={"shop": {"warehouse": "prod", **books}},
        outputs={
            "board": {"kind": "dashboard", "reads": {"warehouse": "prod", "table": table, "grain": "id"}}
        },
    )


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
@pytest.mark.parametrize(
    ("gib", "said"),
    [
        (150, "Ready to run"),
        (200, "A night would bill 600.0 GiB in all, which is over max_bytes_per_day"),
        (300, "Its statement would bill 300.0 GiB, which is over max_bytes_per_statement"),
    ],
)
def test_the_caps_hold_for_other_tables_and_for_a_whole_night(loader, tmp_path, monkeypatch, gib, said):
    """A tool, a system of record and an output's table, with one statement each."""
    monkeypatch.setattr(type(loader.warehouse), "estimate", lambda self, statement: gib * 2**30)
    path = shop(loader, tmp_path, "id, paid_at", tools={"ga4": load_ga4(loader, ROWS)})
    assert said in doctor(path, exits=0 if gib == 150 else 3)


def test_every_statement_is_compiled_and_none_is_billed(loader, tmp_path, monkeypatch):
    def recording(warehouse, statement):
        compiled.add(statement.template)
        return compile_(warehouse, statement)

    loader.rig.prunes = True  # or BigQuery's would bill whole tables, which gets a warning
    compiled, compile_ = set(), type(loader.warehouse).compile
    monkeypatch.setattr(type(loader.warehouse), "compile", recording)
    path = shop(loader, tmp_path, "id, paid_at", tools={"amplitude": load_export("amplitude", loader, ROWS)})

    output = doctor(path)

    assert standings(output)["systems_of_record.shop"] == standings(output)["amplitude"] == "ok"
    assert compiled - {"sources/probe.sql"} == {
        "inventory/statement.sql",
        "checks/reference_counts.sql",
        "checks/q20_load_and_grain.sql",
    }
    assert ("sources/probe.sql" in compiled) == (loader.dialect == "snowflake")  # BigQuery's has partitions
    assert ran(loader) == []
    assert "billed" not in output


def test_a_users_query_that_would_be_refused_is_named(loader, tmp_path):
    (tmp_path / "names.csv").write_text(f"event,last_seen\npaid,{DAYS[-1]}\n")
    tools = {"amplitude": {"listing": "names.csv"}}
    output = doctor(shop(loader, tmp_path, "id, shipped_at AS paid_at", tools=tools), exits=3)
    [line] = [line for line in output.splitlines() if line.startswith("  failed")]
    assert "systems_of_record.shop" in line and "checks/reference_counts.sql" in line
    assert "shipped_at" in line.lower()
    assert "ada@" not in output
    assert ran(loader) == []


@pytest.mark.parametrize("loader", ["duckdb"], indirect=True)
def test_a_mistake_in_a_users_query_hides_no_other_line(loader, tmp_path):
    path = shop(loader, tmp_path, "id", tools={"amplitude": load_export("amplitude", loader, ROWS)})
    (tmp_path / "orders.sql").write_text("SELECT 1")
    output = doctor(path, exits=2)
    assert "must be bounded" in output
    assert standings(output)["outputs.board.reads[1]"] == "ok"


@pytest.mark.parametrize("loader", ["duckdb", "snowflake"], indirect=True)
def test_an_inventory_that_would_be_refused_is_told_though_its_days_are_stored(loader, tmp_path, monkeypatch):
    def broken(dialect, template, **context):
        statement = render(dialect, template, **context)
        return replace(statement, marked=f"SELECT no_such_column FROM (\n{statement.marked}\n) AS counts")

    tools = {"ga4": load_ga4(loader, ROWS[:1])}
    path = make_project(
        tmp_path, tools=tools, warehouses={"prod": loader.config}, channels={"enabled": False}
    )
    with Run(load_project(path), Calendar.of(load_config(path).window, AS_OF), "first") as run:
        read_days(run, "ga4", ())
    with monkeypatch.context() as patch:
        patch.setattr(type(loader.warehouse), "compile", lambda self, statement: None)
        assert "every day is stored already" in doctor(path)

    monkeypatch.setattr("audit_pipeline.events.inventory.reader.render", broken)
    [line] = [line for line in doctor(path, exits=3).splitlines() if line.startswith("  failed")]
    assert "inventory/statement.sql" in line and "no_such_column" in line.lower()


@pytest.mark.parametrize("loader", ["bigquery", "snowflake"], indirect=True)
def test_segment_is_not_probed_and_no_assumed_day_is_kept(loader, tmp_path, monkeypatch):
    monkeypatch.setattr(type(loader.warehouse), "estimate", lambda self, statement: None)
    monkeypatch.setattr(type(loader.warehouse), "compile", lambda self, statement: None)
    path = make_project(
        tmp_path, tools={"segment": load_segment(loader, ROWS)}, warehouses={"prod": loader.config}
    )
    assert "2 tables whose days a run will look up" in doctor(path)
    assert loader.statements == []
    assert "PARTITIONS" not in str([request.body for request in loader.rig.requests])
    assert not (tmp_path / ".audit" / "partitions").exists()


def doctor_on_two_tables(loader, folder, status, **caps):
    """Segment's `paid` and `left`."""
    tool = load_segment(loader, ROWS + deal(3, "left", DAYS))
    path = make_project(folder, tools={"segment": tool}, warehouses={"prod": loader.config | caps})
    output = doctor(path, exits=3 * (status == "failed"))
    assert standings(output)["segment"] == status
    return output


@pytest.mark.parametrize("loader", ["snowflake"], indirect=True)
@pytest.mark.parametrize(("most_tables", "status"), [(1, "warning"), (0, "failed")])
def test_a_statement_that_is_too_large_fails_only_if_halving_cannot_help(
    loader, tmp_path, monkeypatch, most_tables, status
):
    def compile_(warehouse, statement):
        tables = sum(f'"{name}"' in statement.sql for name in ("PAID", "LEFT"))
        if tables > most_tables and "inventory" in statement.template:
            raise TooLarge("It is too complex.")

    monkeypatch.setattr(type(loader.warehouse), "compile", compile_)
    output = doctor_on_two_tables(loader, tmp_path, status)
    assert "inventory/statement.sql does not compile. It is too complex." in output


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
@pytest.mark.parametrize(("gib_a_table", "status"), [(200, "warning"), (300, "failed")])
def test_a_day_over_the_byte_cap_fails_only_if_halving_its_tables_cannot_help(
    loader, tmp_path, monkeypatch, gib_a_table, status
):
    def estimate(warehouse, statement):
        tables = sum(f".{name}`" in statement.sql for name in ("paid", "left"))
        return tables * gib_a_table * 2**30 if "inventory" in statement.template else 0

    monkeypatch.setattr(type(loader.warehouse), "estimate", estimate)
    output = doctor_on_two_tables(loader, tmp_path, status, max_bytes_per_day="1 TiB")
    assert "over max_bytes_per_statement, 250.0 GiB" in output


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
@pytest.mark.parametrize(("gib", "status"), [(200, "ok"), (300, "warning")])
def test_a_probe_over_the_byte_cap_warns(loader, tmp_path, monkeypatch, gib, status):
    def estimate(warehouse, statement):
        return gib * 2**30 if statement.template == "sources/probe.sql" else 0

    monkeypatch.setattr(type(loader.warehouse), "estimate", estimate)
    output = doctor_on_two_tables(loader, tmp_path, status)
    assert ("Looking them up may be over max_bytes_per_statement" in output) == (status == "warning")


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
def test_the_probe_for_hostnames_is_compiled_too(loader, tmp_path, monkeypatch):
    compiled = []
    monkeypatch.setattr(
        type(loader.warehouse), "estimate", lambda self, sent: compiled.append(sent.template) or 1
    )
    tool = load_ga4(loader, ROWS + deal(1, "paid", date(2025, 1, 20))) | {
        "exclude": {"hostnames": ["localhost"]}
    }
    doctor(make_project(tmp_path, tools={"ga4": tool}, warehouses={"prod": loader.config}))
    assert "sources/probe.sql" in compiled
    assert loader.statements == []


def test_each_input_names_the_rules_that_take_it(tmp_path):
    (tmp_path / "audit.yaml").write_text("tools: {ga4: {files: events_*.json}}")
    described = {key: str(each) for key, each in _known(load_config(tmp_path / "audit.yaml")).items()}
    assert {key: text.partition(":")[0] for key, text in described.items() if ":" in text} == {
        "reference_counts": "D12",
        "ga4_definitions": "D15",
        "tools.ga4.ga4_definitions": "D15",
        "channels.registry": "CHN-01, CHN-04",
        "channels.warehouse_map": "CHN-07",
        "dbt.target": "OPS-01, OPS-02, OPS-03",
        "owner_register": "OPS-06",
        "api_calendar": "OPS-07",
        "access_lists": "OPS-08",
    }
