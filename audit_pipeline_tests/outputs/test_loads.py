"""Q20 on each warehouse."""

from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pytest

from audit_pipeline.outputs.profile import ColumnProfile
from audit_pipeline.outputs.read_tables import Load, read_table
from audit_pipeline.runs.evidence import Missing
from audit_pipeline_tests.support.outputs import Upload

NOW = datetime(2026, 11, 3, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)


def loads(loader, folder, table, *reads):
    loader.load("orders", table)
    upload = Upload(folder)
    upload.sections = {"warehouses": {"prod": loader.config}}
    place = {"warehouse": "prod", "table": f"{loader.dataset}.orders"}
    with upload.configure(reads=[place | read for read in reads]).run(NOW) as run:
        return [read_table(run, read).load for read in run.project.config.outputs["upload"].reads]


def test_it_counts_the_cutoff_and_the_rows_that_break_the_grain(loader, tmp_path):
    rows = [
        (1, "a", NOW - 9 * HOUR, date(2026, 11, 2)),
        (1, "a", NOW - 2 * HOUR, date(2026, 11, 2)),
        (1, "a", None, date(2025, 1, 1)),
        (1, "b", NOW + 900 * HOUR, date(2026, 11, 2)),
        (None, "a", None, date(2026, 11, 2)),
        (None, "a", None, date(2026, 11, 2)),
    ]
    table = pa.table(dict(zip(("id", "line", "loaded_at", "day"), zip(*rows, strict=True), strict=True)))
    keyed = {"loaded_at": "loaded_at", "grain": ["id", "line"]}
    whole, dated, unkeyed = loads(
        loader, tmp_path, table, keyed, keyed | {"dated_by": "day"}, {"loaded_at": "day"}
    )
    assert whole == Load(6, NOW - 2 * HOUR, future_rows=1, keyless_rows=2, repeated_rows=2)
    assert dated == Load(5, NOW - 2 * HOUR, 1, 2, repeated_rows=1, since=date(2026, 8, 2))
    assert unkeyed == Load(6, datetime(2026, 11, 2, tzinfo=UTC))


def test_a_load_time_may_be_text_or_have_no_zone(loader, tmp_path):
    table = pa.table(
        {"text": ["2026-11-03T09:00:00+02:00", "soon"], "plain": [NOW.replace(tzinfo=None), None]}
    )
    text, plain = loads(loader, tmp_path, table, {"loaded_at": "text"}, {"loaded_at": "plain"})
    assert (text.cutoff, plain.cutoff) == (NOW - 5 * HOUR, NOW)


def test_an_empty_table_has_no_cutoff(loader, tmp_path):
    table = pa.table({"id": [1], "loaded_at": [NOW]}).slice(0, 0)
    assert loads(loader, tmp_path, table, {"loaded_at": "loaded_at", "grain": "id"}) == [Load(0)]


@pytest.mark.parametrize("loader", ["duckdb"], indirect=True)
@pytest.mark.parametrize(
    ("read", "cause"),
    [({"loaded_at": "synced"}, "has no column synced"), ({"loaded_at": "id"}, "is not a time")],
)
def test_a_wrong_column_is_named(loader, tmp_path, read, cause):
    [load] = loads(loader, tmp_path, pa.table({"id": [1]}), read)
    assert isinstance(load, Missing)
    assert load.is_fault
    assert cause in load.reason


def test_a_blank_key_is_no_key(loader, tmp_path):
    [load] = loads(loader, tmp_path, pa.table({"id": ["a", "a ", "", "  "]}), {"grain": "id"})
    assert (load.keyless_rows, load.repeated_rows) == (2, 0)


@pytest.mark.parametrize("loader", ["duckdb"], indirect=True)
def test_a_load_time_as_snowflake_unloads_it(loader, tmp_path):
    times = {"west": "2026-11-03 04:00:00.000 -0800", "east": "2026-11-03 13:00:00.000 +0100"}
    times["zulu"] = "2026-11-03 12:00:00.000 Z"
    table = pa.table({name: [time] for name, time in times.items()})
    found = loads(loader, tmp_path, table, *({"loaded_at": name} for name in times))
    assert [load.cutoff for load in found] == [NOW] * 3


def test_a_date_column_of_text_leaves_out_only_days_that_it_can_read(loader, tmp_path):
    table = pa.table({"day": ["2026-08-01", "2026-08-02", "20261102", "11/02/2026"]})
    assert loads(loader, tmp_path, table, {"dated_by": "day"})[0].rows == 3


def load_of_files(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"orders_{number}.csv").write_text(f"id,loaded_at\n{text}")
    with (
        Upload(folder).configure(reads=[{"files": "orders_*.csv", "loaded_at": "loaded_at"}]).run(NOW) as run
    ):
        return read_table(run, run.project.config.outputs["upload"].reads[0]).load


@pytest.mark.parametrize("day", ["03/11/2026", "11/03/26"])
def test_a_load_time_that_does_not_begin_with_the_year_is_not_guessed(tmp_path, day):
    assert load_of_files(tmp_path, f"1,{day}\n") == Load(1)


@pytest.mark.parametrize("whole", [[], ["3,2026-11-03\n"]], ids=["alone", "beside a whole one"])
def test_a_file_that_is_cut_short_is_named_so(tmp_path, whole):
    assert "orders_0.csv is cut short" in load_of_files(tmp_path, "1,2026-11-03\n2", *whole).reason


def test_it_profiles_each_column(loader, tmp_path):
    table = pa.table(
        {
            "order_id": [1, 2, 3, 4, 5],
            "amount": [10.0, -100.0, 1000.0, 0.0, None],
            "tip": [7, 9, None, None, None],
            "coupon": ["a", "", None, None, None],
            "tags": [["a"], ["b"], ["a", "b"], ["c"], ["c"]],
            "place": [{"city": "Oslo"}] * 5,
        }
    )
    [load] = loads(loader, tmp_path, table, {})
    assert load.profile.columns == {
        "order_id": ColumnProfile(5),
        "amount": ColumnProfile(4, 3, 4.61, 2.3),  # ln 100 and ln 10
        "tip": ColumnProfile(2, 2),  # too few rows to hide in
        "coupon": ColumnProfile(1),
        "tags": ColumnProfile(5),
        "place": ColumnProfile(5),
    }


def test_the_digest_follows_the_content_and_not_its_order(loader, tmp_path):
    def profile(ids, texts):
        [load] = loads(loader, tmp_path, pa.table({"id": ids, "text": texts}), {})
        return load.profile

    first = profile([1, 2], ["a", None])
    assert first.has_same_content(profile([2, 1], [None, "a"]))
    for other in (([1, 2], [None, "a"]), ([1, 2], ["a", ""]), ([1, 2, 2, 2], ["a", None, None, None])):
        assert not first.has_same_content(profile(*other))


def test_a_day_that_leaves_the_lookback_is_no_change(tmp_path):
    upload = Upload(tmp_path).configure(reads=[{"files": "orders.csv", "dated_by": "day"}])

    def profile(days_later, amount):
        (tmp_path / "orders.csv").write_text(f"day,amount\n2026-08-04,1\n2026-11-02,{amount}\n")
        with upload.run(NOW + timedelta(days_later)) as run:
            return read_table(run, run.project.config.outputs["upload"].reads[0]).load.profile

    first, later, corrected = profile(0, 5), profile(4, 5), profile(4, 6)
    assert (first.rows, later.rows) == (2, 1)
    assert later.has_same_content(first)
    assert not corrected.has_same_content(first)


def test_a_table_in_history_mode_is_read_by_its_active_rows(loader, tmp_path):
    times = [NOW - 9 * HOUR, NOW - 5 * HOUR, NOW - HOUR]
    table = pa.table({"id": [1, 1, 2], "_fivetran_active": [False, True, False], "synced": times})
    [load] = loads(loader, tmp_path, table, {"grain": "id", "loaded_at": "synced"})
    assert load == Load(1, NOW - HOUR, is_history=True)


def test_odd_and_many_column_names_are_read(tmp_path):
    names = ["a.b", "Order Total", '"size ""in"""', *(f"c{number}" for number in range(450))]
    (tmp_path / "wide.csv").write_text(f"{','.join(names)}\n{','.join('1' * len(names))}\n")
    with Upload(tmp_path).configure(reads=[{"files": "wide.csv"}]).run(NOW) as run:
        profile = read_table(run, run.project.config.outputs["upload"].reads[0]).load.profile
    assert (list(profile.columns)[:3], len(profile.columns)) == (["a.b", "order total", "c0"], 400)
    assert profile.has_same_content(profile)


def test_the_first_row_of_a_file_with_no_header_is_not_kept_as_names(tmp_path):
    def profile(first_row):
        (tmp_path / "audience.csv").write_text(f"{first_row}\nb@example.com,+14155550100,7\n")
        with Upload(tmp_path).configure(reads=[{"files": "audience.csv"}]).run(NOW) as run:
            return read_table(run, run.project.config.outputs["upload"].reads[0]).load.profile

    first = profile("ada@example.com,tel (415) 555-0101,20.5")
    assert first.columns == {}
    assert not first.has_same_content(profile("adam@example.com,tel (415) 555-0101,20.5"))
