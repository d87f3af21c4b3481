"""What the reader of an export offers: which days there are, and the tables that hold them."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import date
from typing import ClassVar, TypeVar

from audit_pipeline.errors import SourceError
from audit_pipeline.events.vendors.dry_run import DryRun
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.tools import Exclude, Tool
from audit_pipeline.project.times import runs_of
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.base import Column, Columns, Table
from audit_pipeline.warehouses.dataset import Dataset

T = TypeVar("T")
DayRange = tuple[date, date | None]
"""The first day, and the day after the last."""
MOST_SHARDS = 50
_FIRST_PARTITION, _END_OF_PARTITIONS = date(1960, 1, 1), date(2160, 1, 1)


@dataclass(frozen=True)
class Day:
    """One day in the source."""

    version: str
    """Changes whenever the day's rows do."""
    tables: tuple[Table, ...]
    is_partial: bool = False
    """Only a streamed copy exists so far."""
    partitions: dict[str, frozenset[date]] = field(default_factory=dict)
    """Those that hold its rows, by table, for tables that are not partitioned by the events' time."""


def partitions_of(table: Table, days: Iterable[Day]) -> set[date]:
    return {partition for day in days for partition in day.partitions.get(str(table), ())}


def has_partition(day: date) -> bool:
    """BigQuery keeps the rows of all other dates together."""
    return _FIRST_PARTITION <= day < _END_OF_PARTITIONS


def partition_ranges(partitions: Set[date], is_by_sender: bool) -> list[DayRange]:
    """One for each run of partitions. A sender's clock can also give a date that has none."""
    outside: list[DayRange] = [(date.min, _FIRST_PARTITION), (_END_OF_PARTITIONS, None)]
    return [*runs_of(set(filter(has_partition, partitions))), *(outside if is_by_sender else ())]


def tables_by(
    key: Callable[[Table], T], days: Mapping[date, Day]
) -> Iterator[tuple[T, list[Table], tuple[date, ...]]]:
    """Groups the tables that one shard reads together: each key, with its tables and their days."""
    found = ((table, day) for day, held in days.items() for table in held.tables)
    for name, pairs in grouped(found, lambda pair: key(pair[0])).items():
        tables, own_days = zip(*pairs, strict=True)
        yield name, list(dict.fromkeys(tables)), tuple(sorted(set(own_days)))


@dataclass(frozen=True)
class Shard:
    """One table, and the days to read from it. The staging query gets one at a time."""

    table: Table
    columns: Columns
    days: tuple[date, ...]
    is_detailed: bool = False
    layout: str = ""
    """Which of the vendor's shapes the table has."""
    details: Mapping[str, object] = field(default_factory=dict)
    """Whatever else the vendor's staging query wants to know."""
    partitions: Sequence[DayRange] = ()
    """Those that it is bounded to, where its table has daily partitions."""

    def needed(self, fields: Mapping[str, T], exclude: Exclude) -> dict[str, T]:
        """A day that is not detailed reads only what names a row, tells its source, or excludes it."""
        names = {"event_name", "event_text", "event_slug", "platform", "library", "os"}
        names |= {name for name, _, _ in exclude.by_column} | exclude.property_columns.keys()
        names |= {"page", "web_hostname"} if exclude.hostnames else set()
        unused = {"stream_id", "app"} - names
        return {
            n: field for n, field in fields.items() if n in names or (self.is_detailed and n not in unused)
        }


def partitions_read(shards: Sequence[Shard]) -> dict[tuple[str, ...], list[DayRange]]:
    read: dict[tuple[str, ...], list[DayRange]] = defaultdict(list)
    for shard in shards:
        read[shard.table.path] += shard.partitions or [(date.min, None)]
    return read


@dataclass(frozen=True)
class PropertyColumn:
    """A column that holds one property, as Segment and Fivetran load them."""

    name: str
    """In the `columns` CTE."""
    column: Column
    scope: str
    key: str
    value_type: str
    """A value type; `json`; or `maybe_` and a type, for text that is of that type when it looks so."""

    @property
    def is_typed_by_value(self) -> bool:
        return self.value_type.startswith(("json", "maybe_"))

    @property
    def row(self) -> list[str]:
        return [self.name, self.scope, self.key, self.value_type]


class Source(ABC):
    staging_file: ClassVar[str]
    """In `sql/`. It defines the macros `day`, `bounds`, `loaded_at`, `events` and `properties`."""
    includes: ClassVar[tuple[str, ...]]
    """The starts of the names of the files in `sql/sources/` that the staging query includes."""
    has_sessions: ClassVar[bool] = False
    has_table_per_file: ClassVar[bool] = False
    has_stray_days: ClassVar[bool] = False
    """Late rows, and those from a wrong clock, can be dated before the export began."""
    reads_traits = False
    """Whether to read tables of traits, which is worth paying for only when the plan has user properties."""
    dry_run: DryRun | None = None
    """When set, `days` sends nothing that is billed."""

    def __init__(self, key: str, tool: Tool, dataset: Dataset, state: State) -> None:
        self.key, self.tool, self.dataset, self.state = key, tool, dataset, state
        self.warehouse, self.vendor = dataset.warehouse, tool.vendor
        own = ("macros", "common_rows", f"{tool.type}.", *self.includes)
        self.shared_files = tuple(f"sources/{name}" for name in own)
        self._described: dict[tuple[str, ...], Columns] = {}
        self.unseen: dict[tuple[str, str], str] = {}
        """Why these tables cannot show a scope and key, once `days` has looked. An empty key is every key."""

    def columns(self, table: Table) -> Columns:
        """Each table is described once, under whatever name it is read."""
        place = table.path or table.files
        if place not in self._described:
            self._described[place] = self.dataset.columns(table)
        return self._described[place]

    def load_index(self, name: str, kind: type[T]) -> T | None:
        """An index is only a cache, so a damaged one is ignored."""
        try:
            return self.state.load(name, kind)
        except SourceError:
            return None

    def partitions(self, table: Table, changed_since: date = date.min) -> dict[date, str] | None:
        if self.dry_run:
            return self.dry_run.partitions(table)
        return self.warehouse.partitions(table, changed_since)

    def narrow_for_sensor(self) -> list[Table]:
        """Leaves `days` few enough tables for a tick, and gives the others."""
        return []

    @abstractmethod
    def days(self, span: Period) -> dict[date, Day]:
        """The days of `span`, and any others that cost nothing to find. Reads metadata, or a bounded probe."""

    @abstractmethod
    def shards(self, days: Mapping[date, Day], is_detailed: bool) -> list[Shard]:
        """The tables that hold `days`, which is in order and not empty."""

    def pruned(self, shard: Shard) -> list[Shard]:
        """The same rows for fewer bytes, just before they are read. Finding out may be billed."""
        return [shard]

    def shards_of(self, days: Mapping[date, Day], events: Sequence[str], keys: Sequence[str]) -> list[Shard]:
        """Enough of the detailed shards to read these keys of these events."""
        return self.shards(days, True)

    def statements(self, detailed: Mapping[date, Day], light: Mapping[date, Day]) -> list[list[Shard]]:
        """The shards of each statement that these days need. Days may be split over several."""
        shards = [
            shard
            for days, is_detailed in ((detailed, True), (light, False))
            if days
            for shard in self.shards(days, is_detailed)
        ]
        return [shards[start : start + MOST_SHARDS] for start in range(0, len(shards), MOST_SHARDS)]

    def halves(self, shards: list[Shard]) -> list[list[Shard]]:
        """Two statements that count what this one does, on the same days. Empty if only its days can be split."""
        return []

    def days_scanned(self, days: Sequence[date], every_day: Sequence[date]) -> int:
        """How many of `every_day` a statement for `days` scans, in a warehouse that gives no estimate."""
        return len(days)
