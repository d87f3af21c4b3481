"""A first run: its batches and their order, what a failure keeps, and statements that are too large."""

import re
from collections import Counter
from datetime import date
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.events.days import read_days
from audit_pipeline.events.inventory import batches
from audit_pipeline.events.inventory.parts import RESULT_SCHEMA
from audit_pipeline.events.vendors.segment import tables
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import load_project
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import TooLarge
from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import days_to, deal, load_ga4
from audit_pipeline_tests.support.fixture import AS_OF, FIRST, SECOND, THIRD
from audit_pipeline_tests.support.json_exports import load_export
from audit_pipeline_tests.support.segment_tables import load_segment
from audit_pipeline_tests.support.warehouses import on

DAYS = days_to(THIRD, 14)
"""February 25 to March 10, of which the first two lie before the window."""
TWELVE_DAYS = {"days": 12, "lookback_days": 20}


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(batches, "SMALL_TABLE_BYTES", 0)


def is_inventory(sql):
    return "The inventory of" in sql


def sent(loader):
    return list(filter(is_inventory, loader.statements))


def project(folder, tool, loader, window=TWELVE_DAYS, **caps):
    """The stand-in answers each inventory statement with three rows a day, without running it."""
    rows = [{"part": "events", "day": day, "event": "sign_up", "row_count": 3} for day in DAYS]
    answer = pa.Table.from_pylist(rows, RESULT_SCHEMA)
    loader.rig.prepared = lambda sql: answer if is_inventory(sql) else None
    loader.rig.prunes = True
    warehouses = {"prod": loader.config | caps}
    return fixture.write_project(folder, tool | {"exclude": {}}, window=window, warehouses=warehouses)


def read(path, messages=None, forced=()):
    """The days of the month that each attempt was for, and the rows by day."""
    found, messages = load_project(path), [] if messages is None else messages
    with Run(found, Calendar.of(found.config.window, AS_OF), "test", progress=messages.append) as run:
        days = read_days(run, *found.config.tools, forced)
    return spans(messages), days.export.rows_by_day


def spans(messages):
    dates = (re.findall(r"2026-\d\d-(\d\d)", message) for message in messages)
    return [(int(found[0]), int(found[-1])) for found in dates if found]


def refuse(loader, is_refused, kind="complex"):
    """With the vendor's own error."""
    if loader.dialect == "snowflake":
        error = {
            "complex": (1042, "SQL compilation error: Compilation memory exhausted"),
            "denied": (3001, "Insufficient privileges to operate on table"),
        }[kind]
        loader.rig.refuse = lambda sql: error if is_inventory(sql) and is_refused(sql) else None
        return
    from audit_pipeline_tests.support.bigquery_rig import TOO_COMPLEX

    error = {"complex": TOO_COMPLEX, "denied": ("accessDenied", "Access Denied")}[kind]
    loader.rig.refuse = lambda sql, _: error if is_inventory(sql) and is_refused(sql) else None


@on("bigquery", "snowflake")
def test_a_first_run_reads_the_newest_days_first_and_resumes_after_a_failure(tmp_path, loader, large):
    path = project(tmp_path, load_export("amplitude", loader, deal(42, "sign_up", DAYS)), loader)
    refuse(loader, lambda _: len(sent(loader)) == 2, "denied")
    messages = []
    with pytest.raises(SourceError, match="reuses the 10 days that this one stored"):
        read(path, messages)
    assert spans(messages) == [(6, 10), (1, 5), (25, 28)]
    assert messages[1].endswith("(5 of 14 days done)")

    refuse(loader, lambda _: False)
    assert read(path) == ([(25, 28)], dict.fromkeys(DAYS, 3))
    assert len(sent(loader)) == 3


@on("bigquery")
def test_a_plain_run_reads_the_days_that_a_failed_refresh_left(tmp_path, loader, large):
    path = project(tmp_path, load_export("amplitude", loader, deal(42, "sign_up", DAYS)), loader)
    read(path)
    refuse(loader, lambda _: len(sent(loader)) == 4, "denied")
    with pytest.raises(SourceError, match="reuses the 5 days"):
        read(path, forced=DAYS)
    refuse(loader, lambda _: False)
    assert read(path)[0] == [(1, 5), (25, 28)]


@on("bigquery")
def test_an_unchanged_table_is_probed_once(tmp_path, loader):
    def probes():
        return sum("Which days each table holds" in sql for sql in loader.statements)

    def load(count):
        return load_export("amplitude", loader, deal(count, "sign_up", DAYS[-2:]), partition_by=None)

    path = project(tmp_path, load(2), loader)
    assert read(path)[0] == [(9, 10)]
    assert (read(path)[0], probes()) == ([], 1)
    load(4)
    assert (read(path)[0], probes()) == ([(9, 10)], 2)


@on("bigquery")
def test_a_night_with_a_new_and_a_restated_day_is_one_statement(tmp_path, loader, large):
    path = project(tmp_path, load_ga4(loader, deal(13, "sign_up", DAYS[:-1])), loader)
    assert read(path)[0] == [(5, 9), (28, 4), (25, 27)]
    load_ga4(loader, deal(4, "sign_up", [DAYS[-1], DAYS[-4]]))
    assert (read(path)[0], len(sent(loader))) == ([(7, 10)], 4)


@on("bigquery")
def test_a_small_table_is_read_at_once(tmp_path, loader):
    path = project(tmp_path, load_export("amplitude", loader, deal(42, "sign_up", DAYS)), loader)
    assert read(path)[0] == [(25, 10)]


@on("bigquery", "snowflake")
def test_a_table_that_each_batch_would_scan_in_full_is_read_once(tmp_path, loader, large):
    how = {"partition_by": None} if loader.dialect == "bigquery" else {"view": True}
    tool = load_export("amplitude", loader, deal(42, "sign_up", DAYS), **how)
    assert read(project(tmp_path, tool, loader))[0] == [(25, 10)]


@on("snowflake")
def test_segments_days_stay_together_where_each_batch_would_scan_all_later_loads(tmp_path, loader, large):
    assert read(project(tmp_path, load_segment(loader, deal(14, "sign_up", DAYS)), loader))[0] == [(25, 10)]


def capped(folder, loader, **caps):
    """Three days of 1 GiB each."""
    tool = load_ga4(loader, deal(3, "sign_up", [FIRST, SECOND, THIRD]))
    for table in loader.rig.datasets[f"acme-data.{loader.dataset}"].values():
        table.size = 2**30
    loader.load("events_20260101", pa.table({"a": [1]}), view=True)  # so that the tables are read by name
    path = project(folder, tool, loader, fixture.SETTINGS["window"], **caps)
    loader.rig.prunes = False
    return path


@on("bigquery")
def test_a_batch_over_the_byte_cap_is_split_and_a_day_over_it_is_refused(tmp_path, loader):
    with pytest.raises(SourceError, match="max_bytes_per_statement"):
        read(capped(tmp_path, loader, max_bytes_per_statement="0.9 GiB"))
    assert not sent(loader)

    attempts, rows = read(capped(tmp_path, loader, max_bytes_per_statement="2.5 GiB"))
    assert attempts == [(8, 10), (10, 10), (8, 9)]
    assert (rows, len(sent(loader))) == (dict.fromkeys([FIRST, SECOND, THIRD], 3), 2)


@on("bigquery")
def test_what_the_days_cap_allows_goes_into_the_newest_days(tmp_path, loader):
    with pytest.raises(SourceError, match=r"max_bytes_per_day.*reuses the 2 days"):
        read(capped(tmp_path, loader, max_bytes_per_day="2.5 GiB"))
    assert {file.stem for file in (tmp_path / ".audit/days/ga4").iterdir()} == {str(SECOND), str(THIRD)}


@on("bigquery", "snowflake")
def test_days_are_halved_until_the_warehouse_takes_them(tmp_path, loader):
    path = project(tmp_path, load_ga4(loader, deal(4, "sign_up", DAYS[-4:])), loader)
    refuse(loader, lambda sql: len(set(re.findall(r"0260?30[789]|0260310", sql))) > 1)
    attempts, rows = read(path)
    assert attempts == [(7, 10), (9, 10), (10, 10), (9, 9), (7, 8), (8, 8), (7, 7)]
    assert (rows, len(sent(loader))) == (dict.fromkeys(DAYS[-4:], 3), 4)


TIMED_OUT = (630, "Statement reached its statement or warehouse timeout of 1800 second(s) and was canceled.")
CANCELLED_BY_TIMER = (604, "SQL execution was cancelled by the client due to a timeout.")


def slow_project(folder, loader, error, most_days, days=DAYS[2:]):
    def is_slow(sql):
        days = list(map(date.fromisoformat, chain(*re.findall(r"day BETWEEN \D+([\d-]+)\D+([\d-]+)", sql))))
        return (max(days) - min(days)).days >= most_days

    loader.rig.refuse = lambda sql: error if is_inventory(sql) and is_slow(sql) else None
    return project(folder, load_export("amplitude", loader, deal(len(days), "sign_up", days)), loader)


@on("snowflake")
@pytest.mark.parametrize("error", [TIMED_OUT, CANCELLED_BY_TIMER])
def test_a_batch_that_times_out_is_halved_and_no_other_of_its_size_is_tried(tmp_path, loader, large, error):
    attempts, rows = read(slow_project(tmp_path, loader, error, most_days=3))
    assert attempts == [(6, 10), (9, 10), (6, 8), (4, 5), (1, 3), (27, 28)]
    assert rows == dict.fromkeys(DAYS[2:], 3)


@on("snowflake")
def test_the_last_try_after_timeouts_is_one_day(tmp_path, loader):
    """Two timeouts in the window, and two in the eight days before it."""
    path = slow_project(tmp_path, loader, TIMED_OUT, most_days=1, days=days_to(THIRD, 20))
    attempts, rows = read(path)
    assert (len(sent(loader)), len(attempts)) == (20, 24)
    assert rows == dict.fromkeys(DAYS, 3)


@on("snowflake")
@pytest.mark.parametrize(
    ("error", "told", "attempts"),
    [
        (TIMED_OUT, "gave no answer in 1,800 seconds", [(27, 10), (8, 10), (10, 10)]),
        ((604, "SQL execution canceled"), "was cancelled", [(27, 10)]),
    ],
)
def test_halving_ends_at_the_third_timeout_or_when_a_person_cancels(tmp_path, loader, error, told, attempts):
    messages = []
    with pytest.raises(SourceError, match=told):
        read(slow_project(tmp_path, loader, error, most_days=0), messages)
    assert spans(messages) == attempts


@on("bigquery")
def test_a_dry_run_that_is_too_large_does_not_stop_the_planning_of_batches(tmp_path, loader, large):
    path = project(tmp_path, load_ga4(loader, deal(12, "sign_up", DAYS[2:])), loader)
    refuse(loader, lambda sql: len(set(re.findall(r"0260[23]\d\d", sql))) > 6)
    assert read(path)[1] == dict.fromkeys(DAYS[2:], 3)


EVENTS = ["alpha", "beta", "gamma", "purchase"]


def segment_rows():
    """Two devices send every event, and an order is sent on two days."""
    return [
        row
        for event in EVENTS
        for row in deal(3, event, [FIRST, FIRST, SECOND], order_id="A", device_id=lambda n: f"device-{n}")
    ]


def events_in(sql):
    return sum(bool(re.search(rf"\.\W?{event}\b", sql, re.IGNORECASE)) for event in EVENTS)


@on("bigquery", "snowflake")
def test_segments_tables_are_halved_and_a_failed_run_pays_for_none_twice(tmp_path, loader):
    path = project(tmp_path, load_segment(loader, segment_rows()), loader, fixture.SETTINGS["window"])
    refuse(loader, lambda sql: events_in(sql) > 2 or len(sent(loader)) == 1)
    with pytest.raises(TooLarge):
        read(path)
    refuse(loader, lambda sql: events_in(sql) > 2)
    read(path)

    # Two statements of events, and one for the totals.
    assert [events_in(sql) for sql in sent(loader)] == [2, 2, 0]
    assert [file.suffix for file in (tmp_path / ".audit/days/segment").iterdir()] == [".parquet"] * 2


def capped_segment(folder, loader, monkeypatch, gib_a_day, **caps):
    """Four days, in two statements of two events each."""

    def reads(sql):
        first, last = re.search(r"day BETWEEN DATE '2026-03-(\d+)' AND DATE '2026-03-(\d+)'", sql).groups()
        named = (gib for event, gib in zip(EVENTS, gib_a_day, strict=True) if f".{event}`" in sql)
        return sum(named) * (int(last) - int(first) + 1) * 2**30

    monkeypatch.setattr(tables, "MOST_SHARDS", 2)
    rows = [row for event in EVENTS for row in deal(4, event, DAYS[-4:])]
    path = project(folder, load_segment(loader, rows, without=["tracks"]), loader, **caps)
    loader.rig.reads = lambda sql: reads(sql) if "part_keys" in sql else None
    return path, lambda: sum(reads(sql) for sql in sent(loader) if "part_keys" in sql) / 2**30


@on("bigquery")
def test_the_days_cap_is_not_spent_on_statements_that_complete_no_day(tmp_path, loader, monkeypatch):
    path, gib_paid = capped_segment(tmp_path, loader, monkeypatch, [1, 1, 1, 1], max_bytes_per_day="11 GiB")
    with pytest.raises(SourceError, match=r"max_bytes_per_day.*reuses the 2 days"):
        read(path)
    assert gib_paid() == 8
    stored = (tmp_path / ".audit/days/segment").glob("*.parquet")
    assert {file.stem for file in stored} == {str(SECOND), str(THIRD)}


@on("bigquery")
def test_one_table_over_the_byte_cap_has_no_other_paid_for_twice(tmp_path, loader, monkeypatch):
    path, gib_paid = capped_segment(
        tmp_path, loader, monkeypatch, [1, 1, 1, 5], max_bytes_per_statement="11 GiB"
    )
    assert read(path)[1].keys() == set(DAYS[-4:])
    assert gib_paid() == 4 * (1 + 1 + 1 + 5)


def refuse_on_duckdb(monkeypatch, is_too_large):
    query = DuckDB.query

    def refusing(warehouse, statement):
        if is_too_large(statement.sql):
            raise TooLarge("Too complex.")
        return query(warehouse, statement)

    monkeypatch.setattr(DuckDB, "query", refusing)


@pytest.mark.parametrize("loader", ["duckdb"], indirect=True)
def test_halved_statements_count_what_one_does(tmp_path, loader, monkeypatch):
    refuse_on_duckdb(monkeypatch, lambda sql: "part_keys" in sql and events_in(sql) > 2)
    with fixture.merged(
        fixture.write_project(tmp_path, load_segment(loader, segment_rows()), loader)
    ) as merge:
        events, stored = merge.inventory().events, pq.read_table(merge.refreshed.file(FIRST)).to_pylist()

    assert len(sent(loader)) == 3
    assert {name: event.rows.total for name, event in events.items()} == dict.fromkeys(EVENTS, 3)
    assert events["purchase"].occurrences.repeats.total == 2
    totals = [(r["measure"], r["row_count"]) for r in stored if r["part"] == "identity" and not r["event"]]
    assert len(totals) == len(dict(totals))
    assert dict(totals).items() >= {"devices": 2, "all_rows": 8, "most_device_rows": 4}.items()


@pytest.mark.parametrize("loader", ["duckdb"], indirect=True)
def test_devices_are_not_summed_over_statements_when_their_own_is_too_large(tmp_path, loader, monkeypatch):
    refuse_on_duckdb(
        monkeypatch, lambda sql: "part_identity" in sql and ("part_keys" not in sql or events_in(sql) > 2)
    )
    with fixture.merged(
        fixture.write_project(tmp_path, load_segment(loader, segment_rows()), loader)
    ) as merge:
        stored = pq.read_table(merge.refreshed.file(FIRST)).to_pylist()
    assert sum(row["row_count"] for row in stored if row["part"] == "events") == 8
    assert [row for row in stored if row["part"] == "identity" and not row["event"]] == []


def test_sessions_and_keys_come_back_packed_and_merge_exactly(tmp_path, loader, monkeypatch):
    many = 1100 if loader.dialect == "duckdb" else 10  # the stand-ins are slow
    rows = [
        *deal(
            many, "purchase", FIRST, order_id=lambda n: f"A{n}", ga_session_id=1, device_id=lambda n: f"d{n}"
        ),
        # One session goes on after midnight, and sends an order again.
        *deal(1, "purchase", SECOND, order_id="A7", ga_session_id=1, device_id="d7"),
    ]
    client, results = type(loader.warehouse), []
    stream = client.stream

    def noting(warehouse, statement):
        for piece in stream(warehouse, statement):
            results.extend(piece["part"].to_pylist() if "part" in piece.column_names else ())
            yield piece

    monkeypatch.setattr(client, "stream", noting)
    with fixture.merged(fixture.write_project(tmp_path, load_ga4(loader, rows), loader)) as merge:
        keys, (traffic,) = merge.inventory().events["purchase"].occurrences, merge.sessions().traffic

    assert (keys.total, keys.repeats.days, traffic.sessions.days) == (many + 1, {SECOND: 1}, {FIRST: many})
    assert Counter(results)["keys"] == Counter(results)["sessions"] == 2 + many // 1000
