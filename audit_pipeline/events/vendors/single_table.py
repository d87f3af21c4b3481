"""A tool that keeps every event in one table, or in files of one shape, with its properties as JSON."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property

from audit_pipeline.errors import SourceError
from audit_pipeline.events.vendors.base import (
    Day,
    DayRange,
    Shard,
    Source,
    partition_ranges,
    partitions_of,
    tables_by,
)
from audit_pipeline.events.vendors.probe import as_days, probe_files, probe_rows, probe_tables
from audit_pipeline.events.vendors.time_partitions import partitioned_days
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.times import midnight, runs_of
from audit_pipeline.project.vendors.vendor import OPTIONAL_FIELDS, JsonTable
from audit_pipeline.warehouses.base import Column, Columns, Table
from audit_pipeline.warehouses.dataset import require_columns
from audit_pipeline.warehouses.files import as_one, by_heading, place_of
from audit_pipeline.wording import listed

_PROPERTY = "properties."


@dataclass(frozen=True)
class _InColumn:
    column: Column
    empty_is_null: bool = False


@dataclass(frozen=True)
class _InJson:
    json: str
    key: str


class SingleTable(Source):
    staging_file = "sources/single_table.sql"
    includes = ("senders", "json_properties")
    has_stray_days = True

    @property
    def export(self) -> JsonTable:
        assert isinstance(self.vendor.export, JsonTable)
        return self.vendor.export

    def days(self, span: Period) -> dict[date, Day]:
        if self.tool.files:
            return as_days(probe_files(self, self._files, lambda table: self._shard(table, ())))
        shard = self._shard(self._table, tuple(span.days))
        if shard.details["partition"]:
            rows = [row for _, row in probe_rows(self, [shard], by_partition=True)]
            return as_days(
                ((r["day"], shard.table, f"{r['location']}:{r['row_count']}:{r['last_load']}") for r in rows),
                ((row["day"], shard.table, row["location"]) for row in rows if row["location"]),
            )
        time_column = shard.columns.get(self.export.time.split("|")[0])
        if time_column and time_column.is_partition:
            wider = Period(span.start - ONE_DAY, span.end + ONE_DAY)
            return partitioned_days(self, self._shard(self._table, tuple(wider.days)), span)
        return as_days(probe_tables(self, [shard]))

    def shards(self, days: Mapping[date, Day], is_detailed: bool) -> list[Shard]:
        if self.tool.files:
            groups = tables_by(lambda file: file.format, days)
            shards = [self._shard(as_one(files[0].name, files), own_days) for _, files, own_days in groups]
        else:
            shards = [self._shard(self._table, tuple(days), partitions_of(self._table, days.values()))]
        return [replace(shard, is_detailed=is_detailed) for shard in shards]

    def days_scanned(self, days: Sequence[date], every_day: Sequence[date]) -> int:
        """A time that is kept as text or as a number does not prune."""
        return len(days if self._shard(self._table, tuple(sorted(days))).details["times"] else every_day)

    @cached_property
    def _files(self) -> list[Table]:
        # Guessing types would make version 1.10 a number, and the properties a record of every key.
        export = self.export
        places = [export.time, export.properties, export.user_properties, export.groups]
        places += [*export.needed_columns, *export.fields.values(), *export.moved_properties.values()]
        names = [name for name in "|".join(places).split("|") if name and not _key(name)]
        files = (file for file in self.dataset.files if file.size or file.format != "csv")
        return [replace(file, json_columns=dict.fromkeys(names, "VARCHAR")) for file in files]

    @cached_property
    def _table(self) -> Table:
        if self.tool.table:
            return self.dataset.only_table()
        tables = self.dataset.tables
        found = [table for name, table in tables.items() if re.fullmatch(self.export.table_pattern, name)]
        if len(found) == 1:
            return found[0]
        if found:
            reason = f"{self.dataset} has several tables of events: {listed(t.name for t in found)}."
            raise SourceError(reason, "Set `table` in audit.yaml, with one tool for each project.")
        reason = f"{self.dataset} has no table with the usual name for an export of type {self.tool.type}."
        raise SourceError(reason, "Set `table` in audit.yaml, and check that the audit may list it.")

    def _shard(self, table: Table, days: tuple[date, ...], partitions: Set[date] | None = None) -> Shard:
        """Without `partitions`, it takes in all later ones, or every one unless they are by load time."""
        export, columns = self.export, by_heading(self.columns(table))
        header = ", with its header on the first line" if table.format == "csv" else ""
        fix = f"Check that it is an export of type {self.tool.type}{header}."
        require_columns(place_of(table), columns, (*export.needed_columns, export.properties), fix)
        name, _, time_key = export.time.partition("|")
        time = columns.get(name)
        is_bounded = not table.files and time and time.type == "timestamp"
        json_columns = {"user_json": export.user_properties, "group_json": export.groups}
        moved = {key: name for key, name in export.moved_properties.items() if name in columns}
        partitioned_by = (column for column in columns.values() if column.is_partition and column != time)
        partition = None if table.files else next(partitioned_by, None)
        times = _ranges(days, self.tool.timezone) if is_bounded else []
        # Only a load time is sure not to lie long before the event.
        is_by_load = not partition or partition.name.lower() in ("_partitiontime", *export.load_columns)
        loads: list[DayRange] = [(day - ONE_DAY if is_by_load else date.min, None) for day in days[:1]]
        if partitions is not None:
            loads = partition_ranges(partitions, is_by_sender=not is_by_load)
        details = {
            "export": export,
            "time": time,
            # In a warehouse, looking in the properties as well would bill that column for every probe.
            "time_key": _key(time_key) if table.files or not time else "",
            "times": times,
            "partition": partition,
            "partitions": loads,
            "loaded_at": next((columns[name] for name in export.load_columns if name in columns), time),
            "properties": columns[export.properties],
            "json_columns": {json: columns[name] for json, name in json_columns.items() if name in columns},
            "groups_key": _key(export.groups),
            "moved_properties": {key: f"moved_{name}" for key, name in moved.items()},
            "fields": self._fields(columns, {f"moved_{name}": name for name in moved.values()}),
        }
        bounds = times if time and time.is_partition else []
        read = [(start.date(), (end - timedelta.resolution).date() + ONE_DAY) for start, end in bounds]
        return Shard(table, columns, days, details=details, partitions=loads if partition else read)

    def _fields(self, columns: Columns, more: Mapping[str, str]) -> dict[str, list[_InColumn | _InJson]]:
        """For each text column of the `columns` CTE, those of its places that this table has."""
        fields: dict[str, list[_InColumn | _InJson]] = {name: [] for name in OPTIONAL_FIELDS}
        for name, places in {**self.export.fields, **more}.items():
            empty_is_null = self.export.empty_is_null and _PROPERTY in places
            fields[name] = [
                _InJson("event_json", _key(place))
                if _key(place)
                else _InColumn(columns[place], empty_is_null)
                for place in places.split("|")
                if _key(place) or place in columns
            ]
        objects = ["event_json", "user_json"] if self.export.user_properties in columns else ["event_json"]
        for name, key in self.tool.exclude.property_columns.items():
            fields[name] = [_InJson(json, key) for json in objects]
        return fields


def _key(place: str) -> str:
    """The property that a place names, or nothing for a column."""
    return place.removeprefix(_PROPERTY) if place.startswith(_PROPERTY) else ""


def _ranges(days: Iterable[date], zone: str) -> list[tuple[datetime, datetime]]:
    """One for each run of days, so that a late row in an old day does not cost the days between."""
    return [(midnight(start, zone), midnight(end, zone)) for start, end in runs_of(set(days))]
