"""GA4 through Fivetran, where each parameter is a column."""

import csv
from collections import Counter
from dataclasses import replace
from datetime import date

import pyarrow.parquet as pq
import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.findings.finding import Severity
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import load_project
from audit_pipeline.report.explain import find_rule
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import deal
from audit_pipeline_tests.support.fixture import FIRST, RECENT, THIRD
from audit_pipeline_tests.support.ga4_loaders import fivetran_table
from audit_pipeline_tests.support.samples import SAMPLES, needs_samples

# A column cannot tell a null from nothing.
ROWS = fixture.with_values(
    fixture.rows(mixed_types=False),
    lambda values: {
        k: str(v).lower() if isinstance(v, bool) else v for k, v in values.items() if v is not None
    },
)


def test_the_event_table_gives_the_counted_inventory(tmp_path, loader):
    daily, streamed = ([row for row in ROWS if (row.day == RECENT) == side] for side in (False, True))
    loader.load("event", fivetran_table(daily, intraday=streamed + deal(2, "stale", THIRD)))
    inventory = fixture.check(tmp_path, {"warehouse": "prod", "dataset": loader.dataset}, ROWS, loader)
    assert inventory.export.partial_days == {RECENT}


def test_what_a_column_loses_is_not_held_against_the_event(tmp_path):
    rows = deal(3, "purchase", FIRST, amount=[9.5, 12, "free"].__getitem__, plan_name="pro", order_id="12")
    rows[0] = replace(rows[0], items=({"item_id": "A"},), user_properties={"tier": "gold"})
    pq.write_table(fivetran_table(rows), tmp_path / "event.parquet")
    pq.write_table(fivetran_table(rows).select(["user_id"]), tmp_path / "item.parquet")
    planned = [{"event": "purchase", "property": name} for name in ("planName", "items")]
    path = fixture.write_project(tmp_path, {"files": "*.parquet"}, properties=fixture.PROPERTIES + planned)
    with fixture.merged(path) as merged:
        properties = merged.inventory().events["purchase"].properties
    assert {key: stats.types for key, stats in properties.items()} == {
        ("event", "amount"): {"number": 1, "integer": 1, "string": 1},
        ("event", "order_id"): {"numeric_string": 3},
        ("event", "planName"): {"string": 3},
        ("event", "items"): {"array": 1},
        ("user", "tier"): {"string": 1},
    }
    assert properties["event", "amount"].mismatched.total == 1


def test_required_items_are_not_checked_rather_than_missing(tmp_path):
    rows = deal(200, "purchase", FIRST, amount=1, order_id="A1")
    table = fivetran_table(rows).drop_columns("ecommerce_unique_items")
    pq.write_table(table, tmp_path / "event.parquet")
    planned = [
        {"event": "purchase", "property": name, "scope": scope, "required": "yes"}
        for name, scope in (("items", "event"), ("item_id", "item"), ("amount", "event"))
    ]
    project = load_project(fixture.write_project(tmp_path, {"files": "event.parquet"}, properties=planned))
    with Run(project, Calendar.of(project.config.window, fixture.AS_OF), "test") as run:
        findings = run_rule(find_rule("D07"), ToolEvidence(run, "ga4", run.calendar.window))
    [unchecked] = [finding for finding in findings if finding.severity != Severity.PASS]
    assert unchecked.severity == Severity.NOT_CHECKED
    assert "Fivetran keeps items in a table of their own: item_id and items" in unchecked.message


def test_a_table_without_parameter_columns_is_refused(tmp_path):
    pq.write_table(fivetran_table(deal(1, "purchase", FIRST)), tmp_path / "event.parquet")
    path = fixture.write_project(tmp_path, {"files": "event.parquet"})
    with pytest.raises(SourceError, match="no param_ columns"), fixture.merged(path):
        pass


@needs_samples
def test_fivetrans_own_sample(tmp_path):
    sample = SAMPLES / "fivetran/ga4_export/event_data.csv"
    with sample.open(newline="") as file:
        daily = [line for line in csv.DictReader(file) if line["is_intraday"] == "False"]
    with fixture.merged(fixture.write_project(tmp_path, {"files": str(sample)}), date(2024, 9, 14)) as merged:
        events, sessions = merged.inventory().events, merged.sessions()
    assert {name: event.rows.total for name, event in events.items()} == Counter(r["name"] for r in daily)
    for line in daily:
        sent = {
            name.removeprefix("param_") for name, cell in line.items() if name.startswith("param_") and cell
        }
        # The sample has one heading twice. `items` is no parameter, but comes from the count of items.
        keys = {key for _, key in events[line["name"]].properties}
        assert keys - {"items"} == sent | {"session_engaged_1"}
    assert {(one.source, one.medium, one.click_id, one.sessions.total) for one in sessions.traffic} == {
        ("source2", "social", "gclid", 1),
        (None, "email", "gclid", 1),
    }
