"""A change request's SQL, pasted into each warehouse, counts what was planted."""

from datetime import date
from functools import partial

import pytest
import yaml

from audit_pipeline.audit.conclusion import conclude
from audit_pipeline.audit.opening import open_project
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.statement import Statement
from audit_pipeline_tests.support.exports import days_to, deal, load_ga4, write_ga4
from audit_pipeline_tests.support.json_exports import load_export
from audit_pipeline_tests.support.segment_tables import load_segment

DAYS = days_to(date(2026, 10, 30), 2)
EVENT = "it's_bought"
PURCHASES = deal(
    40,
    EVENT,
    DAYS,
    order_id=lambda n: f"T{n % 37}",
    currency=lambda n: "(not set)" if n < 5 else "EUR" if n < 12 else "USD",
    value="9.99",
    remark=lambda n: "ada@example.com" if n < 2 else "none given",
)
ROWS = [*PURCHASES, PURCHASES[-1], *deal(10, "browse", DAYS, currency="GBP")]
PROPERTIES = f"""event,property,type,required,allowed_values
{EVENT},currency,string,yes,USD
{EVENT},value,number,,
"""


TESTERS = {"user_ids": ["grace@example.com"], "properties": {"team": ["qa", "alan@example.com"]}}
# The rows of the result that each rule's finding counts.
COUNTED = {
    "D07": {"part": "gaps", "property": "currency"},
    "D10": {"part": "types", "property": "value", "value_type": "numeric_string"},
    "D11": {"part": "values", "property": "currency", "value_status": "outside"},
    "D12": {"part": "repeats"},
    "D13": {"part": "personal", "property": "remark", "personal_kind": "email"},
}


def audit(folder, loader, tools):
    (folder / "events.csv").write_text(f"event,tier,occurrence_key\n{EVENT},1,order_id\nbrowse,3,\n")
    (folder / "properties.csv").write_text(PROPERTIES)
    settings = {
        "plan": {"events": "events.csv", "properties": "properties.csv"},
        "warehouses": {"prod": loader.config},
        "tools": tools,
    }
    (folder / "audit.yaml").write_text(yaml.safe_dump(settings))
    project = open_project(folder / "audit.yaml")
    with Run(project, Calendar.of(project.config.window, date(2026, 11, 3)), "run") as run:
        return conclude(run)


def paste(loader, sql):
    return loader.warehouse.query(Statement("pasted", loader.dialect, sql, {})).to_pylist()


def total(rows, **columns):
    return sum(row["row_count"] for row in rows if columns.items() <= row.items())


@pytest.mark.parametrize(
    ("loader", "load"),
    [("duckdb", partial(load_export, "amplitude")), ("bigquery", load_ga4), ("snowflake", load_segment)],
    indirect=["loader"],
)
def test_the_sql_returns_the_findings_numbers_and_no_value(tmp_path, loader, load):
    rows = [*ROWS, *deal(3, EVENT, DAYS, team="QA")]
    result = audit(tmp_path, loader, {"ga4": load(loader, rows) | {"exclude": TESTERS}})
    findings = {finding.id: finding for finding in result.findings}

    counts = {}
    for request in result.change_requests:
        rows = paste(loader, request.confirm_sql)
        assert "example.com" not in request.confirm_sql + str(rows)
        assert not {"EUR", "T1"} & {cell for row in rows for cell in row.values()}
        assert not [column for column in rows[0] if "hash" in column]
        assert {row["event"] for row in rows} == {EVENT}
        assert total(rows, part="events") == 41
        for finding in map(findings.get, request.finding_ids):
            by_day = {day: total(rows, day=day, **COUNTED[finding.rule]) for day in DAYS}
            assert by_day == {day: finding.tally.days.get(day, 0) for day in DAYS}
            counts[finding.rule] = sum(by_day.values())
    assert counts == {"D07": 5, "D10": 41, "D11": 7, "D12": 3, "D13": 2}


@pytest.mark.parametrize("loader", ["duckdb"], indirect=True)
def test_each_tool_gets_its_own_query(tmp_path, loader):
    tools = {"app": load_export("amplitude", loader, ROWS), "ga4": write_ga4(tmp_path / "ga4", ROWS[2:])}
    [request] = [
        one for one in audit(tmp_path, loader, tools).change_requests if "Send currency" in one.title
    ]
    gaps = {
        sql.split()[1]: total(paste(loader, sql), part="gaps") for sql in request.confirm_sql.split(";\n\n")
    }
    assert gaps == {"app": 5, "ga4": 3}


@pytest.mark.parametrize("loader", ["duckdb"], indirect=True)
def test_a_nested_key_is_counted_and_a_personal_version_is_not_shown(tmp_path, loader):
    rows = deal(4, "browse", DAYS, order={"first_name": "Ada"}, app_version="ada@example.com")
    result = audit(tmp_path, loader, {"app": load_export("amplitude", loader, rows)})
    [request] = [one for one in result.change_requests if "first_name" in one.title]
    rows = paste(loader, request.confirm_sql)
    assert total(rows, part="nested_keys", property="order") == 4
    assert "ada" not in str(rows).lower()
