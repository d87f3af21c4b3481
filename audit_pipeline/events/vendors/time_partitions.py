"""Finds the days in a table that is partitioned by the events' time.

Metadata tells them, or a probe while rows are being streamed or the metadata is refused.
A day keeps its version from one way to the other, so that it is not read and billed again.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from audit_pipeline.events.vendors.base import Day, Shard, Source
from audit_pipeline.events.vendors.probe import DayPart, as_days, probe_rows
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.times import midnight


@dataclass(frozen=True)
class _Known:
    version: str
    marks: dict[str, str]
    """What each way of looking gave for that version."""
    rows: int
    """In the partitions that the day overlaps. Both ways give this."""


def partitioned_days(source: Source, shard: Shard, span: Period) -> dict[date, Day]:
    """The shard has a day more at each end of `span`, so that a probe counts whole partitions."""
    rows: Counter[date] = Counter()
    parts: list[DayPart] = []
    zone = source.tool.timezone
    if versions := source.partitions(shard.table):
        for partition, version in versions.items():
            rows[partition] = sum(map(int, re.findall(r":(\d+);", version)))
            parts += [(day, shard.table, f"{partition}:{version}") for day in _local_days(partition, zone)]
    else:
        by_time = replace(shard, details={**shard.details, "partition": shard.details["time"]})
        for _, row in probe_rows(source, [by_time], by_partition=True):
            rows[row["location"]] += row["row_count"]
            parts.append((row["day"], shard.table, f"{row['row_count']}:{row['last_load']}"))
    days = as_days(part for part in parts if part[0] in span)
    if source.dry_run:
        return days

    overlapped: dict[date, int] = defaultdict(int)
    for partition, count in rows.items():
        for day in _local_days(partition, zone):
            overlapped[day] += count
    name, way = f"versions/{source.key}.json", "metadata" if versions else "probe"
    before = source.load_index(name, dict[date, _Known]) or {}
    known = {day: _seen(before.get(day), way, days[day].version, overlapped[day]) for day in days}
    if before | known != before:
        source.state.save(name, before | known)
    return {day: replace(found, version=known[day].version) for day, found in days.items()}


def _seen(known: _Known | None, way: str, mark: str, rows: int) -> _Known:
    if known and (known.marks[way] == mark if way in known.marks else known.rows == rows):
        return _Known(known.version, known.marks | {way: mark}, rows)
    return _Known(mark, {way: mark}, rows)


def _local_days(utc_day: date, zone: str) -> set[date]:
    start = midnight(utc_day, "UTC")
    moments = start, start + ONE_DAY - timedelta.resolution
    return {moment.astimezone(ZoneInfo(zone)).date() for moment in moments}
