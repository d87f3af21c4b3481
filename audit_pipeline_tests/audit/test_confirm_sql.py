"""A change request's SQL, pasted into each warehouse, counts what was planted."""

from collections import Counter
from datetime import date
from functools import partial

import pytest
import yaml

from audit_pipeline.audit.conclusion import conclude
from audit_pipeline.audit.opening import open_project
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.statement import Statement
from audit_pipeline_tests.support.exports import days_to, deal, load_ga4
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


@pytest.mark.parametrize(
    ("loader", "load"),
    [("duckdb", partial(load_export, "amplitude")), ("bigquery", load_ga4), ("snowflake", load_segment)],
    indirect=["loader"],
)
def test_the_sql_counts_each_defect_and_shows_no_value(tmp_path, loader, load):
    (tmp_path / "events.csv").write_text(f"event,tier,occurrence_key\n{EVENT},1,order_id\nbrowse,3,\n")
    (tmp_path / "properties.csv").write_text(PROPERTIES)
    settings = {
        "plan": {"events": "events.csv", "properties": "properties.csv"},
        "warehouses": {"prod": loader.config},
        "tools": {"ga4": load(loader, ROWS)},
    }
    (tmp_path / "audit.yaml").write_text(yaml.safe_dump(settings))
    project = open_project(tmp_path / "audit.yaml")
    with Run(project, Calendar.of(project.config.window, date(2026, 11, 3)), "run") as run:
        requests = conclude(run).change_requests

    totals = Counter()
    for request in requests:
        rows = loader.warehouse.query(
            Statement("pasted", loader.dialect, request.confirm_sql, {})
        ).to_pylist()
        assert [(row["day"], row["event"]) for row in rows] == [(day, EVENT) for day in DAYS]
        totals |= {name: sum(row[name] for row in rows) for name in list(rows[0])[4:]}
    assert totals == {
        "row_count": 41,
        "without_currency": 5,
        "unlisted_currency": 7,
        "string_value": 41,
        "repeated_order_id": 3,
        "with_remark": 41,
        "personal_remark": 2,
    }
