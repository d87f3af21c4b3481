"""Segment's and RudderStack's tables: `tracks`, `pages`, `screens`, and one for each event.

An event's table repeats its rows of `tracks`, with their properties. So on each day an event is read
from its own table if that has rows, and else from `tracks`.

`identifies` and `groups` hold no events. They go in the `traits` of another shard, so only their
properties are counted.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import chain
from typing import Any, cast

from audit_pipeline.errors import SourceError
from audit_pipeline.events.vendors.base import Day, Shard, Source, partitions_of
from audit_pipeline.events.vendors.probe import as_days, probe_files
from audit_pipeline.events.vendors.segment.columns import PropertyColumns, bare
from audit_pipeline.events.vendors.segment.load_index import LOAD_TIMES, in_partitions, probe_loads
from audit_pipeline.events.vendors.segment.roles import Role, roles_of
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.times import runs_of
from audit_pipeline.warehouses.base import Column, Columns, Table
from audit_pipeline.warehouses.dataset import Dataset, require_columns
from audit_pipeline.warehouses.files import as_one, by_heading, place_of

MOST_SHARDS = 20
"""Per statement. BigQuery plans each table anew for each use of a CTE, and refuses too large a plan."""
MOST_COLUMNS = 4000
"""Per statement, which keeps its text well inside the megabyte that BigQuery and Snowflake take."""
MOST_STAND_INS = 5
"""Events' tables that a sensor probes for want of `tracks`."""

# With any column declared, all of a CSV file is read as text. Inferred, `yes` would become true.
_AS_TEXT = {"id": "VARCHAR"}
_EMPTY_FILE = ({"json"}, {"column0"})
"""The columns that DuckDB gives one."""
_FIELDS = {
    "event_text": "event_text",
    "event_slug": "event",
    "user_id": "user_id",
    "device_id": "anonymous_id",
    "message_key": "id",
    "platform": "",
    "library": "context_library_name",
    "os": "context_os_name",
    "page": "context_page_url",
    "app": "context_app_namespace",
    "stream_id": "context_source_id",
    "sent_version": "context_app_version",
    "sent_browser": "",
    "sent_device": "",
    "user_agent": "context_user_agent",
    "country": "context_location_country",
    "sent_session_id": "context_session_id",
    "consent": "context_consent_category_preferences_analytics",
}
"""The table's column for each text column of the `columns` CTE."""


class SegmentTables(Source):
    staging_file = "sources/segment.sql"
    includes = ("senders", "column_properties")
    has_table_per_file = True
    _index_folder = "partitions"

    def days(self, span: Period) -> dict[date, Day]:
        def shard_of(table: Table) -> Shard | None:
            days = () if table.files else span.days
            return self._shard([table], days) if self._holds_events(table, self._roles[table]) else None

        if self.tool.files:
            days = as_days(probe_files(self, list(self._roles), shard_of))
        else:
            days = probe_loads(
                self, f"{self._index_folder}/{self.key}.json", list(self._roles), shard_of, span
            )
        return {
            day: held
            for day, held in days.items()
            if any(self._roles[t].layout != "traits" for t in held.tables)
        }

    def narrow_for_sensor(self) -> list[Table]:
        """`tracks` has every event's days. Where there is none, the largest events' tables stand in."""
        roles = self._roles
        tracked = {role.dataset for role in roles.values() if role.layout == "tracks"}
        events = sorted((t for t in roles if roles[t].layout == "event"), key=lambda t: -(t.size or 0))
        stand_ins = [table for table in events if roles[table].dataset not in tracked][:MOST_STAND_INS]
        others = [table for table in events if table not in stand_ins]
        for table in others:
            del roles[table]
        self._index_folder = "sensors/partitions"  # a run's index has more tables and days
        return others

    def shards(self, days: Mapping[date, Day], is_detailed: bool) -> list[Shard]:
        # Counting rows takes `tracks` alone, unless test traffic is told by a property.
        prefers_tracks = not is_detailed and not self.tool.exclude.properties
        tables: dict[Role, dict[Table, None]] = defaultdict(dict)
        held: dict[Role, set[date]] = defaultdict(set)
        for day, found in days.items():
            roles = {table: self._roles[table] for table in found.tables}
            tracked = {role.dataset for role in roles.values() if role.layout == "tracks"}
            for table, role in roles.items():
                if not (prefers_tracks and role.layout == "event" and role.dataset in tracked):
                    tables[role][table] = None
                    held[role].add(day)

        shards = []
        for role in sorted(held, key=lambda role: (bare(role.slug), role.dataset, role.slug)):
            shard = self._shard(list(tables[role]), sorted(held[role]))
            if partitions := partitions_of(shard.table, (days[day] for day in shard.days)):
                shard = in_partitions(shard, partitions)
            details = dict(shard.details)
            if role.layout == "tracks":
                details["covered"] = _covered(held, role.dataset)
            shards.append(replace(shard, is_detailed=is_detailed, details=details))
        traits = [shard for shard in shards if shard.layout == "traits" and is_detailed]
        return _with_traits([shard for shard in shards if shard.layout != "traits"], traits)

    def shards_of(self, days: Mapping[date, Day], events: Sequence[str], keys: Sequence[str]) -> list[Shard]:
        names = {bare(name) for name in events}
        whole = self.shards(days, True)
        shards = [_narrowed(shard, names, keys) for shard in whole]
        own = [shard for shard in shards if shard.details["bare_name"] in names]
        if not names <= {shard.details["bare_name"] for shard in own}:
            own += [shard for shard in shards if shard.layout == "tracks"]
        traits = [
            _narrowed(one, names, keys)
            for shard in whole
            for one in _traits_of(shard)
            if one.details["bare_name"] in names
        ]
        return _with_traits(own or shards[: bool(traits)], traits)

    def statements(self, detailed: Mapping[date, Day], light: Mapping[date, Day]) -> list[list[Shard]]:
        batches: list[list[Shard]] = []
        for shards in _by_event(chain(*super().statements(detailed, light))):
            if batches and _fits(batches[-1] + shards):
                batches[-1] += shards
            else:
                batches.append(shards)
        return batches

    def halves(self, shards: list[Shard]) -> list[list[Shard]]:
        events = _by_event(shards)
        middle = len(events) // 2
        return [list(chain(*events[:middle])), list(chain(*events[middle:]))] if middle else []

    def days_scanned(self, days: Sequence[date], every_day: Sequence[date]) -> int:
        """A late row can be in any later load."""
        return sum(day >= min(days) for day in every_day)

    @cached_property
    def _roles(self) -> dict[Table, Role]:
        if self.tool.files:
            files = [
                replace(f, json_columns=_AS_TEXT) if f.format == "csv" else f for f in self.dataset.files
            ]
            return self._roles_in(self.dataset, files)
        if self.tool.table:
            reason = f"{self.vendor.title} keeps each event in a table of its own."
            raise SourceError(reason, "Give `dataset` in audit.yaml, in place of `table`.")
        roles: dict[Table, Role] = {}
        for name in dict.fromkeys(filter(None, (self.tool.dataset, *self.tool.datasets))):
            dataset = Dataset(self.warehouse, self.tool.model_copy(update={"dataset": name}))
            roles |= self._roles_in(dataset, dataset.tables.values())
        return roles

    def _roles_in(self, dataset: Dataset, tables: Iterable[Table]) -> dict[Table, Role]:
        roles = {
            t: role for t, role in roles_of(tables).items() if self.reads_traits or role.layout != "traits"
        }
        of_events = (table for table, role in roles.items() if role.layout != "traits")
        standard_first = sorted(of_events, key=lambda table: roles[table].layout == "event")
        if not any(self._holds_events(table, roles[table]) for table in standard_first):
            reason = (
                f"{dataset} has no table named tracks, pages or screens, and none with event and timestamp."
            )
            then = "a CSV file begins with its header" if self.tool.files else "the audit may read it"
            fix = f"Check that it is {self.vendor.title}'s, and that {then}."
            raise SourceError(reason, fix)
        return roles

    def _holds_events(self, table: Table, role: Role) -> bool:
        if role.layout != "event":
            return not (table.files and by_heading(self.columns(table)).keys() in _EMPTY_FILE)
        names = by_heading(self.columns(table)).keys()
        return bool(names & {"event", "event_text"} and names & {"timestamp", "received_at"})

    def _shard(self, tables: Sequence[Table], days: Sequence[date]) -> Shard:
        role = self._roles[tables[0]]
        table = as_one(tables[0].name, tables) if len(tables) > 1 else tables[0]
        columns = by_heading(self.columns(table))
        if "messageid" in columns and "id" not in columns:
            reason = f"{place_of(table)} holds raw messages, which the audit does not read."
            raise SourceError(reason, f"Export the tables that {self.vendor.title} loads into a warehouse.")
        needed = ["timestamp|received_at", *(["event"] if role.layout == "tracks" else [])]
        fix = f"Check that it is an export of type {self.tool.type}."
        require_columns(place_of(table), columns, needed, fix)
        partitioned = {name: column for name, column in columns.items() if column.is_partition}
        partition = _first(partitioned, *partitioned)
        loaded = _first(partitioned, *LOAD_TIMES, "timestamp") or _first(columns, "received_at", "timestamp")
        properties = PropertyColumns(self.vendor, table, columns, role.slug)
        fields = {name: columns.get(own) for name, own in _FIELDS.items()}
        fields |= {name: properties.named(key) for name, key in self.tool.exclude.property_columns.items()}
        if role.layout in ("pages", "traits"):  # one event, whatever its rows say
            fields |= {"event_text": None, "event_slug": None}
        # In the easternmost zones a day begins on the day before, in UTC.
        later = [(days[0] - ONE_DAY, None)] if days and table.path else []
        details = {
            "fields": fields,
            "properties": properties,
            "event": fields["event_slug"] or fields["event_text"],
            "bare_name": bare(role.slug),
            "may_be_copy": role.may_be_copy and role.layout == "event",
            "loaded_at": _first(columns, "uuid_ts", "loaded_at", "received_at", "timestamp"),
            "partition": partition,
            "bounded_by": loaded if loaded and loaded.type in ("timestamp", "date") else None,
            "loads": later,
            "covered": [],
            "traits": [],
        }
        return Shard(table, columns, tuple(days), layout=role.layout, details=details)


def _first(columns: Columns, *names: str) -> Column | None:
    return next((columns[name] for name in names if name in columns), None)


def _by_event(shards: Iterable[Shard]) -> list[list[Shard]]:
    """One event's tables, from every dataset, stay in one statement: keys repeat across them."""
    return list(grouped(shards, lambda shard: (shard.is_detailed, shard.details["bare_name"])).values())


def _fits(shards: Sequence[Shard]) -> bool:
    columns = sum(
        len(one.columns) for shard in shards if shard.is_detailed for one in (shard, *_traits_of(shard))
    )
    return len(shards) <= MOST_SHARDS and columns <= MOST_COLUMNS


def _traits_of(shard: Shard) -> list[Shard]:
    return cast(list[Shard], shard.details["traits"])


def _with_traits(shards: list[Shard], traits: list[Shard]) -> list[Shard]:
    return [
        replace(shard, details={**shard.details, "traits": [] if place else traits})
        for place, shard in enumerate(shards)
    ]


def _narrowed(shard: Shard, names: set[str], keys: Sequence[str]) -> Shard:
    """Its statement goes into the report, and another table's or column's name may be personal."""
    details = dict[str, Any](shard.details)
    details["properties"] = replace(details["properties"], only_keys=tuple(keys))
    details["covered"] = [run for run in details["covered"] if run[0] in names]
    return replace(shard, details=details)


def _covered(held: Mapping[Role, set[date]], dataset: tuple[str, ...]) -> list[tuple[str, date, date]]:
    """The events that are read from their own tables, with each run of days on which they are."""
    days: dict[str, set[date]] = defaultdict(set)
    for role, own in held.items():
        if role.layout == "event" and role.dataset == dataset:
            days[bare(role.slug)] |= own
    return [(name, *run) for name, own in sorted(days.items()) for run in runs_of(own)]
