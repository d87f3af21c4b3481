"""What a sensor's tick asks of a warehouse that bills."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.gate.watched_sources import Progress, before_today, watched_sources
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import load_project
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.exports import deal, load_ga4
from audit_pipeline_tests.support.json_exports import load_export
from audit_pipeline_tests.support.projects import make_project
from audit_pipeline_tests.support.segment_tables import load_segment, tables_of

NOW = datetime.now(UTC)
DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
YESTERDAY = NOW.date() - DAY
LOADERS = {
    "ga4": load_ga4,
    "segment": load_segment,
    "amplitude": lambda loader, rows: load_export("amplitude", loader, rows),
}
billed = pytest.mark.parametrize("loader", ["bigquery", "snowflake"], indirect=True)
on_snowflake = pytest.mark.parametrize("loader", ["snowflake"], indirect=True)


def ticker(loader, folder, **sections):
    project = load_project(make_project(folder, warehouses={"prod": loader.config}, **sections))
    [source] = watched_sources(project)

    def tick(later=timedelta()):
        loader.statements.clear()
        loader.rig.requests.clear()
        now = NOW + later
        with Run(project, Calendar.of(project.config.window, now.date()), "tick", now) as run:
            return source.poll(run, None)

    return tick


def changed(before, after):
    return Progress(before, after, NOW).loaded


@billed
@pytest.mark.parametrize("tool", LOADERS)
def test_a_tool_is_queried_only_after_its_own_tables_change(loader, tmp_path, tool):
    tick = ticker(loader, tmp_path, tools={tool: LOADERS[tool](loader, deal(1, "paid", YESTERDAY))})
    first = tick()
    assert str(YESTERDAY) in first

    loader.load("unrelated", pa.table({"id": [1]}))
    for later in (10 * MINUTE, DAY):
        assert before_today(changed(first, tick(later)), NOW) == []
        assert loader.statements == []
        assert "PARTITIONS" not in str([request.body for request in loader.rig.requests])

    LOADERS[tool](loader, deal(2, "paid", YESTERDAY))
    assert before_today(changed(first, tick()), NOW) == [str(YESTERDAY)]


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
@pytest.mark.parametrize(("mib", "probes"), [(100, [1, 1, 1, 1]), (1000, [1, 0, 0, 1])])
def test_a_large_streaming_table_is_probed_once_an_hour(loader, tmp_path, mib, probes):
    tool = load_export("amplitude", loader, deal(1, "paid", YESTERDAY))
    for table in loader.rig.datasets[f"acme-data.{loader.dataset}"].values():
        table.streaming = True
    loader.rig.reads = lambda sql: mib * 2**20 if "Which days each table holds" in sql else None
    tick, sent = ticker(loader, tmp_path, tools={"amplitude": tool}), []
    for minutes in (0, 10, 50, 60):
        assert str(YESTERDAY) in tick(minutes * MINUTE)
        sent.append(len(loader.statements))
    assert sent == probes


@on_snowflake
@pytest.mark.parametrize("view", [False, True])
def test_an_outputs_table_wakes_no_warehouse_until_it_changes(loader, tmp_path, view):
    def load(hour):  # the rows and bytes stay equal
        loader.load("orders", pa.table({"at": [datetime(2026, 1, 1, hour, tzinfo=UTC)]}), view=view)

    load(1)
    read = {"warehouse": "prod", "table": f"{loader.dataset}.orders", "loaded_at": "at", "sla": "1h"}
    tick = ticker(loader, tmp_path, outputs={"board": {"kind": "dashboard", "reads": read}})
    first = tick()
    assert (tick(DAY), loader.rig.woke) == (first, [])
    load(2)
    assert tick() != first
    assert len(loader.rig.woke) == view


@on_snowflake
def test_a_probe_that_fails_is_tried_again_after_an_hour(loader, tmp_path):
    tick = ticker(loader, tmp_path, tools={"ga4": load_ga4(loader, deal(1, "paid", YESTERDAY))})
    loader.rig.refuse = lambda sql: (100038, "not a number") if "row_count" in sql else None
    for minutes in (0, 50):
        with pytest.raises(SourceError, match="not a number"):
            tick(minutes * MINUTE)
        loader.rig.refuse = lambda sql: None
    assert str(YESTERDAY) in tick(60 * MINUTE)


@billed
def test_a_tick_over_hundreds_of_segment_tables_takes_a_few_calls(loader, tmp_path):
    rows = deal(1, "paid", YESTERDAY)
    tool, table = load_segment(loader, rows), tables_of(rows)["paid"]
    # The rigs list what they hold in `tables` or `datasets`, and nothing may read these.
    held = loader.rig.tables if loader.dialect == "snowflake" else next(iter(loader.rig.datasets.values()))
    paid = next(key for key in held if "paid" in str(key).lower())
    for number in range(300):
        held[(*paid[:2], f"E{number}") if loader.dialect == "snowflake" else f"e{number}"] = held[paid]
    tick = ticker(loader, tmp_path, tools={"segment": tool})

    first = tick()
    assert len(loader.rig.requests) < 30
    assert len(loader.statements) == 1

    loader.load("paid", pa.concat_tables([table, table]), partition_by="_PARTITIONTIME")
    assert len(changed(first, tick())) == 1
    assert loader.statements == []


@on_snowflake
def test_without_tracks_the_events_tables_give_the_days(loader, tmp_path):
    tool = load_segment(loader, deal(1, "paid", YESTERDAY), "rudderstack", without=["tracks"])
    assert str(YESTERDAY) in ticker(loader, tmp_path, tools={"events": tool})()


def test_a_load_waits_for_each_unprobed_table_once():
    day, start = str(YESTERDAY), {"table:a": "0", "table:b": "0"}
    progress, waits = Progress(start, start, NOW), []
    for minute, (a, b) in enumerate(["00", "10", "11", "22"]):
        progress = progress.after({day: "new", "table:a": a, "table:b": b}, NOW + minute * MINUTE)
        waits.append(progress.unchanged_since == NOW + minute * MINUTE)
    assert waits == [True, True, True, False]
