"""Q20: when a table that an output reads was last loaded, whether it keeps its rules, and its profile."""

import glob
import re
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from audit_pipeline.outputs.column_rules import CLOCK_SLACK, Violations, as_written, column_tests
from audit_pipeline.outputs.digest import digest
from audit_pipeline.outputs.profile import ColumnProfile, Profile, Profiles, is_plain_name, is_quantity
from audit_pipeline.outputs.scans import date_column, query_key, time_column
from audit_pipeline.project.config.outputs import Read
from audit_pipeline.project.config.root import Config
from audit_pipeline.runs.evidence import Missing, or_missing
from audit_pipeline.runs.query import Prepared, Query, Select
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import Column, Table, top_level

PROFILED_DAYS = 8
"""How many of the latest days get a profile of their own."""
MOST_COLUMNS = 400
"""That are profiled one by one. The digest takes in the rest too."""
_UNQUOTABLE = re.compile(r"[`\"\\\x00-\x1f]")
_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Load:
    rows: int
    cutoff: datetime | None = None
    """The latest load time that is not in the future; without `loaded_at`, the table's last change."""
    future_rows: int = 0
    keyless_rows: int = 0
    repeated_rows: int = 0
    """Rows beyond the first of each key."""
    since: date | None = None
    """The first day that was read, when not the whole table was."""
    is_history: bool = False
    """It is in Fivetran's history mode, so only its active rows were counted."""
    profile: Profile = field(default_factory=lambda: Profile(0), compare=False)
    violations: tuple[Violations, ...] = ()
    """One for each rule of `columns`, broken or not."""
    tested_rows: int = 0


@dataclass(frozen=True)
class ReadTable:
    name: str
    settings: Read
    load: Load | Missing


def load_query(config: Config, read: Read, setting: str = "") -> Query[Load]:
    return Query(
        key=query_key(config, "load", read, lambda output: output.reads),
        setting=setting,
        description="Q20: the latest load, the grain and the profile of a table that the output reads.",
        location=read,
        feeds=("tables",),
        result=Load,
        prepare=lambda run, period: prepare_load(run, read),
    )


def read_table(run: Run, read: Read) -> ReadTable:
    return ReadTable(name_of(read, run.project.folder), read, load_query(run.project.config, read).read(run))


def profiles(run: Run, key: str) -> Profiles:
    """Of every table that an output reads. Empty when one cannot be read, since any may then have changed."""
    tables = [read_table(run, read) for read in run.project.config.outputs[key].reads]
    found = {table.name: table.load.profile for table in tables if isinstance(table.load, Load)}
    return found if all(isinstance(table.load, Load) for table in tables) else {}


def changed_tables(run: Run, key: str, before: Profiles) -> list[str]:
    """A table is read again only if its metadata does not show that it was left alone."""

    def is_same(read: Read, profile: Profile) -> bool:
        if profile.version and profile.version == _version(run.connections.dataset(read).only_table()):
            return True
        return prepare_load(run, read).execute().profile.has_same_content(profile)

    reads = {name_of(read, run.project.folder): read for read in run.project.config.outputs[key].reads}
    return [name for name in before if or_missing(partial(is_same, reads[name], before[name])) is not True]


def name_of(read: Read, folder: Path) -> str:
    """As audit.yaml has it, so that it is the same wherever the project is checked out."""
    if read.files:
        return ", ".join(pattern.removeprefix(f"{glob.escape(str(folder))}/") for pattern in read.files)
    return ".".join(filter(None, (read.dataset, read.table)))


def prepare_load(run: Run, read: Read, *, with_profile: bool = True) -> Prepared[Load]:
    """The profile reads every column, and so is most of the cost."""
    dataset = run.connections.dataset(read)
    table = dataset.only_table()
    columns = dataset.columns(table, *filter(None, (read.loaded_at, read.dated_by, *read.grain)))
    dated_by = date_column(table, columns, read.dated_by)
    # BigQuery's pseudo-column is not the table's own.
    own = [column for name, column in top_level(columns).items() if with_profile and name != "_partitiontime"]
    digested = [column for column in own if not _UNQUOTABLE.search(column.name)]
    profiled = [column for column in digested if is_plain_name(column.name)][:MOST_COLUMNS]
    grain = [columns[name.lower()] for name in read.grain]
    quantities = [column for column in profiled if is_quantity(column) and column not in grain]
    active, since = columns.get("_fivetran_active"), run.calendar.lookback_start if dated_by else None
    today = run.now.date()
    recent = [today + timedelta(days=offset) for offset in range(-PROFILED_DAYS, 2)]
    written, texts = as_written(table, {column.name.lower(): column for column in digested})
    tests = [
        test
        for name, rules in (read.columns.items() if with_profile else ())
        for test in column_tests(name, rules, table, texts, dataset.warehouse.dialect, run.now)
    ]
    # Rows that are too old would be the very ones that the lookback leaves out.
    is_whole = not dated_by or any(
        test.kind == "min_time" and test.about.column.lower() == dated_by.name.lower() for test in tests
    )
    tested = {
        "table": written,
        "tests": tests,
        "active": active,
        "dated_by": None if is_whole else dated_by and texts.get(dated_by.name.lower(), dated_by),
    }
    select = Select.of(
        dataset.warehouse,
        "checks/q20_load_and_grain.sql",
        table=table,
        loaded_at=time_column(table, columns, read.loaded_at),
        grain=grain,
        active=active,
        digested=sorted(digested, key=lambda column: column.name.lower()),
        profiled=profiled,
        quantities=quantities,
        dated_by=dated_by,
        tested=tests and tested,
        since=since,
        recent=(recent[0] - _EPOCH.date()) // _MICROSECOND,
        horizon=(run.now + CLOCK_SLACK - _EPOCH) // _MICROSECOND,
    )

    def execute() -> Load:
        row, *parts = sorted(select.rows(), key=lambda row: not row["is_total"])
        digests = {"": "0-0"} | {
            part["row_day"]: _row_digest(part) for part in (parts if dated_by else [row])
        }
        digests["columns"] = digest(repr(sorted(column.name for column in own)), 16)
        by_day = {_day_of(part): part for part in parts} if len(parts) > 1 else {}
        days = {day: _profile(part, profiled) for day in recent if (part := by_day.get(f"{day:%Y%m%d}"))}
        profile = replace(
            _profile(row, profiled),
            days=days,
            digests=digests if digested == own else {},
            since=since,
            version=_version(table),
            omits_null_columns=table.format == "json",
        )
        loaded = None if row["cutoff_micros"] is None else _EPOCH + _MICROSECOND * int(row["cutoff_micros"])
        return Load(
            rows=profile.rows,
            cutoff=loaded if read.loaded_at else table.modified_at,
            future_rows=int(row["future_rows"]),
            keyless_rows=int(row["keyless_rows"]),
            repeated_rows=int(row["repeated_rows"]),
            since=since,
            is_history=active is not None,
            profile=profile,
            violations=tuple(
                replace(test.about, rows=int(row[f"broken_{number}"]) if test.kind else None)
                for number, test in enumerate(tests, 1)
            ),
            tested_rows=int(row.get("tested_rows", 0)),
        )

    return Prepared([table], [select], execute)


def _day_of(row: dict[str, Any]) -> str:
    if row["load_day"] is None:
        return str(row["row_day"])
    return f"{_EPOCH + timedelta(days=int(row['load_day'])):%Y%m%d}"


def _row_digest(row: dict[str, Any]) -> str:
    return f"{int(row['digest_1']):x}-{int(row['digest_2']):x}"


def _profile(row: dict[str, Any], columns: list[Column]) -> Profile:
    by_name = {column.name.lower(): _column_profile(row, number) for number, column in enumerate(columns, 1)}
    return Profile(int(row["row_count"]), by_name)


def _column_profile(row: dict[str, Any], number: int) -> ColumnProfile:
    numbers, mean, spread = (row.get(f"{name}_{number}") for name in ("numbers", "log_mean", "log_spread"))
    return ColumnProfile(
        int(row[f"filled_{number}"]), None if numbers is None else int(numbers), mean, spread
    )


def _version(table: Table) -> str:
    return table.version and digest(table.version, 16)
