"""Finds the days in tables that are partitioned by another time than the events', and pays for each partition once."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date

from audit_pipeline.events.vendors.base import Day, Shard, Source, has_partition, partition_ranges
from audit_pipeline.events.vendors.probe import as_days, index_key, probe_rows, probe_tables
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.warehouses.base import Column, Table
from audit_pipeline.warehouses.statement import code_of

LOAD_TIMES = ("_partitiontime", "loaded_at", "uuid_ts", "received_at")
"""None is earlier than its row's event. Any other, such as `sent_at`, is the sender's and can be any time or none."""


@dataclass(frozen=True)
class _Partition:
    version: str
    days: dict[date, str]
    """The days of its events, each with its row count and latest load time."""


@dataclass(frozen=True)
class _Loads:
    version: str
    since: date
    partitions: dict[date, _Partition]
    """Rows that are in none are under `date.min`."""


@dataclass(frozen=True)
class _Index:
    settings: str
    tables: dict[str, _Loads]


def probe_loads(
    source: Source,
    name: str,
    tables: Sequence[Table],
    shard_of: Callable[[Table], Shard | None],
    span: Period,
) -> dict[date, Day]:
    """`name` is the index's, in the state.

    `shard_of` gives None for a table without events. Its `details` have the `partition` column, if any.
    """
    settings = f"{source.tool.timezone}:{code_of(source.staging_file, *source.shared_files)}"
    index = source.load_index(name, _Index)
    known = index.tables if index and index.settings == settings else {}

    since = span.start - ONE_DAY  # in the easternmost zones a day begins on the day before, in UTC
    loads: dict[Table, _Loads] = {}
    changed, unlisted, unpartitioned = [], [], []
    for table in tables:
        kept = known.get(index_key(str(table)))
        if table.version and kept and kept.version == table.version and kept.since <= since:
            loads[table] = kept
        elif table.version and table.modified_at and table.modified_at.date() < since:
            continue
        elif shard := shard_of(table):
            by_sender = _is_by_sender(shard)
            # A partition that has not changed since the span began has no event of it, whatever its date.
            changed_since = since if by_sender else date.min
            versions = source.partitions(table, changed_since) if shard.details["partition"] else None
            if versions is not None:
                versions = {day: v for day, v in versions.items() if by_sender or day >= since}
                partitions, unread = _compare(versions, kept)
                loads[table] = _Loads(table.version, since, partitions)
                if unread or by_sender:
                    changed.append(replace(in_partitions(shard, unread), days=()))
            elif by_sender:
                loads[table] = _Loads(table.version, since, {})
                changed.append(replace(shard, days=()))
            elif shard.details["partition"]:
                unlisted.append(shard)
            else:
                unpartitioned.append(shard)

    for shard, row in sorted(probe_rows(source, changed, by_partition=True), key=lambda pair: str(pair[1])):
        partitions, place = loads[shard.table].partitions, row["location"]
        if _is_by_sender(shard):
            place = place if place and has_partition(place) else date.min
            partitions.setdefault(place, _Partition("", {}))
        if row["day"] and place in partitions:
            marks = partitions[place].days
            marks[row["day"]] = marks.get(row["day"], "") + f"{row['row_count']}:{row['last_load']}"
    kept_now = {index_key(str(table)): held for table, held in loads.items()}
    if kept_now != known and not source.dry_run:
        source.state.save(name, _Index(settings, kept_now))

    parts, places = probe_tables(source, unpartitioned), []
    # In the same form as below, so that a day keeps its version while rows are streamed or metadata is refused.
    for shard, row in probe_rows(source, unlisted, by_partition=True):
        mark = f"{shard.table.name}:{row['location']}:{row['row_count']}:{row['last_load']}"
        parts.append((row["day"], shard.table, mark))
    for table, held in loads.items():
        for loaded, partition in held.partitions.items():
            for day in partition.days.keys() & span.days:
                parts.append((day, table, f"{table.name}:{loaded}:{partition.days[day]}"))
                places.append((day, table, loaded))
    return as_days(parts, places)


def in_partitions(shard: Shard, partitions: Set[date]) -> Shard:
    """Bounded to these partitions, and to the rows that are in none."""
    loads = partition_ranges(partitions, _is_by_sender(shard))
    details = {**shard.details, "bounded_by": shard.details["partition"], "loads": loads}
    return replace(shard, details=details, partitions=loads)


def _is_by_sender(shard: Shard) -> bool:
    partition = shard.details["partition"]
    return isinstance(partition, Column) and partition.name.lower() not in LOAD_TIMES


def _compare(versions: Mapping[date, str], kept: _Loads | None) -> tuple[dict[date, _Partition], set[date]]:
    """Every partition, and those among them that are empty until they are probed."""
    known = kept.partitions if kept else {}
    unread = {day for day, version in versions.items() if day not in known or known[day].version != version}
    return {day: _Partition(v, {}) if day in unread else known[day] for day, v in versions.items()}, unread
