"""Finds the days in tables and files whose names have no date."""

import glob
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from audit_pipeline.errors import SourceError
from audit_pipeline.events.vendors.base import MOST_SHARDS, Day, Shard, Source, partitions_read
from audit_pipeline.events.vendors.kept_probes import probed
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.warehouses.base import Table, TooLarge
from audit_pipeline.warehouses.csv_files import original_of
from audit_pipeline.warehouses.files import as_one, path_of
from audit_pipeline.warehouses.statement import render
from audit_pipeline.wording import counted

DayPart = tuple[date, Table, str]
"""A day, a table that holds some of it, and the version of that part."""


@dataclass(frozen=True)
class FileIndex:
    """The days in each file, kept so that an unchanged file is not opened again."""

    timezone: str
    days: dict[str, list[date]]
    """By the `index_key` of the file's path and version."""


def index_key(name: str) -> str:
    """A table or file can be named after an event, and that after a person, so no index keeps the name."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]


def as_days(found: Iterable[DayPart], partitions: Iterable[tuple[date, Table, date]] = ()) -> dict[date, Day]:
    """`partitions` gives a day, a table and a partition of it that holds rows of that day."""
    parts = defaultdict(list)
    for day, table, version in found:
        parts[day].append((version, table))
    days = {
        day: Day(
            hashlib.sha256(repr(sorted(version for version, _ in held)).encode()).hexdigest(),
            tuple(dict.fromkeys(table for _, table in held)),
        )
        for day, held in sorted(parts.items())
    }
    for day, table, partition in partitions:
        known = days[day].partitions
        known[str(table)] = known.get(str(table), frozenset()) | {partition}
    return days


def probe_tables(source: Source, shards: Sequence[Shard]) -> list[DayPart]:
    """A day's version is its row count and its latest load time."""
    return [
        (row["day"], shard.table, f"{shard.table.name}:{row['row_count']}:{row['last_load']}")
        for shard, row in probe_rows(source, shards)
    ]


def probe_files(
    source: Source, files: Sequence[Table], shard_of: Callable[[Table], Shard | None]
) -> list[DayPart]:
    """A day's version is that of the files which hold it. A file with no shard holds none."""
    name = f"files/{source.key}.json"
    index = source.load_index(name, FileIndex)
    known = index.days if index and index.timezone == source.tool.timezone else {}
    entries = {index_key(f"{file.files[0]}:{file.version}"): file for file in files}
    days = {entry: known.get(entry, []) for entry in entries}
    unread = {file.files[0]: entry for entry, file in entries.items() if entry not in known}

    # The files of one vendor are alike, unless each is a table of its own.
    alike = grouped(
        (entries[entry] for entry in unread.values()),
        lambda file: (file.format, file.files if source.has_table_per_file else ""),
    )
    shards = [
        shard_of(as_one(group[0].name, group) if len(group) > 1 else group[0]) for group in alike.values()
    ]
    for shard, row in probe_rows(source, [shard for shard in shards if shard]):
        path = (
            glob.escape(original_of(row["location"])) if len(shard.table.files) > 1 else shard.table.files[0]
        )
        if row["day"] is None:
            reason = f"{path_of(path)} has {counted(row['row_count'], 'row')} with no readable date."
            fix = f"Check that it is an export of type {source.tool.type}, with a row for each event"
            raise SourceError(reason, f"{fix} and dates that begin with the year.")
        days[unread[path]].append(row["day"])
    if days != known:
        source.state.save(name, FileIndex(source.tool.timezone, days))
    return [(day, file, file.version) for entry, file in entries.items() for day in days[entry]]


def probe_rows(
    source: Source, shards: Sequence[Shard], *, by_partition: bool = False, lacking: str = ""
) -> Iterator[tuple[Shard, dict[str, Any]]]:
    """With `lacking`, it counts only the rows in which that column is null."""
    context = {"staging_file": source.staging_file, "tool": source.tool, "lacking": lacking}
    pending = [shards[start : start + MOST_SHARDS] for start in range(0, len(shards), MOST_SHARDS)]
    while pending:
        batch = pending.pop(0)
        probe = render(
            source.warehouse.dialect, "sources/probe.sql", shards=batch, by_partition=by_partition, **context
        )
        probe = replace(probe, partitions=partitions_read(batch))
        rows: Iterable[dict[str, Any]]
        try:
            if source.dry_run:
                rows = source.dry_run.rows(probe, [(shard.table, shard.days) for shard in batch])
            else:
                rows = probed(source, probe, [shard.table for shard in batch])
        except TooLarge:
            if not (half := len(batch) // 2):
                raise
            pending[:0] = batch[:half], batch[half:]
        else:
            yield from ((batch[int(row["shard"])], row) for row in rows)
