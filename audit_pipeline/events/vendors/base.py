"""What a vendor's module offers: which days there are, and the tables that hold them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import ClassVar

from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.tools import Tool
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.base import Columns, Table
from audit_pipeline.warehouses.dataset import Dataset

MOST_SHARDS = 50
MOST_FILE_BYTES = 48_000_000
"""Per statement on embedded DuckDB, which keeps its memory flat however long the window is."""


@dataclass(frozen=True)
class Day:
    """One day in the source."""

    version: str
    """Changes whenever the day's rows do."""
    tables: tuple[Table, ...]
    is_partial: bool = False
    """Only a streamed copy exists so far."""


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


class Source(ABC):
    staging_file: ClassVar[str]
    """In `sql/`. docs/architecture.md lists the macros that it defines."""
    shared_files: ClassVar[tuple[str, ...]] = ()
    """What the staging query imports from `sql/sources/`."""
    has_sessions: ClassVar[bool] = False
    has_table_per_file: ClassVar[bool] = False
    has_stray_days: ClassVar[bool] = False
    """Late rows, and those from a wrong clock, can be dated before the export began."""

    def __init__(self, key: str, tool: Tool, dataset: Dataset, state: State) -> None:
        self.key, self.tool, self.dataset, self.state = key, tool, dataset, state
        self.warehouse = dataset.warehouse
        self.unseen: dict[tuple[str, str], str] = {}
        """Why these tables cannot show a scope and key, once `days` has looked. An empty key is every key."""

    @abstractmethod
    def days(self, span: Period) -> dict[date, Day]:
        """The days of `span`, and any others that come free. Reads metadata, or a bounded probe."""

    @abstractmethod
    def shards(self, days: Mapping[date, Day], is_detailed: bool) -> list[Shard]:
        """The tables that hold `days`, which is in order and not empty."""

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

    def batches(self, days: Mapping[date, Day], most_days: int) -> Iterator[Sequence[date]]:
        """Days that are read, and stored, together. In a warehouse that is all of them, whatever `most_days`."""
        batch: list[date] = []
        files: dict[tuple[str, ...], int] = {}
        for day in sorted(days):
            own = {table.files: table.size or 0 for table in days[day].tables if table.files}
            # A day that lies mostly in files which the batch reads anyway stays in it.
            new_bytes = sum(size for file, size in own.items() if file not in files)
            is_mostly_new = new_bytes > sum(own.values()) / 2
            is_full = len(batch) >= most_days or sum((files | own).values()) > MOST_FILE_BYTES
            if batch and is_mostly_new and is_full:
                yield batch
                batch, files = [], {}
            batch.append(day)
            files |= own
        if batch:
            yield batch
