"""Reads a tool's stale days in batches, newest first, and halves whatever a warehouse finds too large."""

import gc
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import chain
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from audit_pipeline.errors import SourceError
from audit_pipeline.events.inventory.day_store import DayStore
from audit_pipeline.events.inventory.kept_results import KeptResults
from audit_pipeline.events.inventory.parts import RESULT_SCHEMA
from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.inventory.results import Result, unpacked
from audit_pipeline.events.vendors.base import Day, Shard
from audit_pipeline.project.calendar import Period
from audit_pipeline.warehouses.base import OverCap, TooLarge, TooSlow
from audit_pipeline.warehouses.statement import Statement
from audit_pipeline.wording import counted

BATCH_DAYS = 5
"""Enough for a night: today, yesterday and the three days that GA4 may restate."""
SMALL_TABLE_BYTES = 2**30
"""Days whose tables are no larger together stay in one batch, since each statement takes seconds to plan."""
MOST_EXTRA_SCAN = 0.25
"""The share that batches may add to what one read of all their days would scan."""
MOST_FILE_BYTES = 48_000_000
"""Per statement on embedded DuckDB, which keeps its memory flat however long the window is."""
MOST_PLANNED_ROWS = 300_000
"""Days times planned properties, per statement over files: a large plan fills memory even from small ones."""
MOST_BYTES_IN_MEMORY = 2**24
MOST_TIMEOUTS = 3
"""With no day stored between them. Each is paid for, and the cause may be a queue."""

Days = tuple[date, ...]
"""Newest first."""


@dataclass
class Batches:
    reader: Reader
    detail_start: date
    stale: Mapping[date, Day]
    progress: Callable[[str], None] = lambda message: None
    is_kept: bool = True
    """Whether the next run will find the days that this one stores."""
    newest_statement: Statement | None = None
    _done: int = 0
    _timeouts: int = 0
    _most_days: dict[bool, int] = field(default_factory=dict)
    """By whether they are detailed. After a timeout, a larger batch is halved without being tried."""
    _scans: dict[Days, int] = field(default_factory=dict)

    def planned(self) -> list[Days]:
        days = tuple(sorted(self.stale, reverse=True))
        if self.reader.source.tool.files:
            return _cut(days, self._is_full_of_files)
        batches = _cut(days, self._is_full_of_tables)
        while len(batches) > 1 and not self._prune(batches):
            batches[-2:] = [batches[-2] + batches[-1]]
        return batches

    def statements(self, days: Days) -> list[Statement]:
        """Those of a batch, if none is refused."""
        groups = self._shards(days)
        return [*map(self.reader.statement, groups), *filter(None, [self._totals_statement(days, groups)])]

    def read(self) -> Iterator[tuple[date, pa.Table]]:
        """Each day's rows. The caller stores one before it takes the next, so a failure loses one batch at most."""
        try:
            for days in self.planned():
                yield from self._read(days)
        except SourceError as error:
            if not (self._done and self.is_kept):
                raise
            kept = f"The next run reuses the {counted(self._done, 'day')} that this one stored."
            raise SourceError(error.reason, f"{error.remedy} {kept}".strip()) from None
        if self.stale:
            self._store.drop_results()

    def _read(self, days: Days) -> Iterator[tuple[date, pa.Table]]:
        detailed = self._detailed(days)
        size, is_detailed = len(detailed or days), bool(detailed)
        if size <= self._most_days.get(is_detailed, size):
            try:
                yield from self._read_whole(days)
                return
            except TooLarge:
                if len(days) == 1:
                    raise
            except TooSlow:
                self._timeouts += 1
                if len(days) == 1 or self._timeouts >= MOST_TIMEOUTS:
                    raise
                is_last_try = self._timeouts == MOST_TIMEOUTS - 1
                self._most_days[is_detailed] = 1 if is_last_try else min(BATCH_DAYS, (size + 1) // 2)
            self.progress("That is too much for one statement, so the days are read in two halves.")
        for half in self._halves(days):
            yield from self._read(half)

    def _read_whole(self, days: Days) -> Iterator[tuple[date, pa.Table]]:
        with tempfile.SpooledTemporaryFile(MOST_BYTES_IN_MEMORY) as file:
            results, totals = self._results(days, file)
            self._timeouts = 0
            for day in days:
                rows = pa.concat_tables(result.of(day) for result in results)
                yield day, unpacked(_with_totals(rows, totals.of(day)) if totals else rows)
                self._done += 1
            if file.seek(0, 2) > MOST_BYTES_IN_MEMORY:
                gc.collect()  # Snowflake's connector keeps a result in a reference cycle
                pa.default_memory_pool().release_unused()

    def _results(self, days: Days, file: IO[bytes]) -> tuple[list[Result], Result | None]:
        """Raises TooLarge or TooSlow when it takes fewer days."""
        source, versions = self.reader.source, {day: self.stale[day].version for day in days}
        kept = KeptResults(source.warehouse, self._store, versions)
        pending = [[part for one in shards for part in source.pruned(one)] for shards in self._shards(days)]
        sent: list[list[Shard]] = []
        results = []
        while pending:
            if not sent and len(pending) > 1 and source.warehouse.bytes_left() is not None:
                pending = self._within_caps(pending, days, kept)
            shards, total = pending.pop(0), len(sent) + len(pending) + 1
            place = f", statement {len(sent) + 1} of {total}" if total > 1 else ""
            done = f"{self._done:,} of {counted(len(self.stale), 'day')} done"
            self.progress(f"Reading {source.key}: {Period(days[-1], days[0])}{place} ({done})")
            try:
                statement = self.reader.statement(shards)
                pieces = [kept.query(statement)] if total > 1 else source.warehouse.stream(statement)
                results.append(Result(file, pieces))
            except TooLarge:
                if not (halves := source.halves(shards)):
                    raise
                pending[:0] = halves
            else:
                sent.append(shards)
                self.newest_statement = self.newest_statement or statement
        try:
            totals = self._totals_statement(days, sent)
            return results, Result(file, source.warehouse.stream(totals)) if totals else None
        except OverCap:
            raise
        except TooLarge:  # with `exclude.properties` it needs every table
            # No totals are better than sums over statements, which count a device several times.
            return results, Result(file, [RESULT_SCHEMA.empty_table()])

    def _within_caps(self, groups: list[list[Shard]], days: Days, kept: KeptResults) -> list[list[Shard]]:
        """Raises TooLarge before any statement is paid for, since no day is complete without them all."""
        fitted = [found for shards in groups for found in self.reader.fitted(shards, kept.estimate)]
        groups, estimates = [shards for shards, _ in fitted], [estimate for _, estimate in fitted]
        if totals := self._totals_statement(days, groups):
            with suppress(TooLarge):  # the days are then stored without totals
                estimates.append(kept.estimate(totals))
        if unpaid := [estimate for estimate in estimates if estimate]:
            self.reader.source.warehouse.check_caps(unpaid)
        return groups

    def _totals_statement(self, days: Days, groups: list[list[Shard]]) -> Statement | None:
        """Distinct devices do not add up over statements, so one more counts them in the tables of all events."""
        statements = Counter(
            day for shards in groups for day in {d for s in shards if s.is_detailed for d in s.days}
        )
        if not self.reader.reads_series or max(statements.values(), default=0) < 2:
            return None
        shards = chain(*self._shards(tuple(day for day in days if day in statements), is_light=True))
        return self.reader.statement([replace(shard, is_detailed=True) for shard in shards], "identity")

    def _shards(self, days: Days, is_light: bool = False) -> list[list[Shard]]:
        """Those of each statement."""
        found = {day: self.stale[day] for day in sorted(days)}
        detailed = {day: found.pop(day) for day in list(found) if day >= self.detail_start and not is_light}
        return self.reader.source.statements(detailed, found)

    def _halves(self, days: Days) -> list[Days]:
        """The days before the window cost far less, so they are parted from the others first."""
        middle = len(self._detailed(days)) % len(days) or len(days) // 2
        return [days[:middle], days[middle:]]

    def _detailed(self, days: Days) -> Days:
        return tuple(day for day in days if day >= self.detail_start)

    def _is_full_of_files(self, batch: Days, day: date) -> bool:
        """A day that lies mostly in files which the batch reads anyway stays in it."""
        files, own = (
            {table.files: table.size or 0 for one in days for table in self.stale[one].tables}
            for days in (batch, [day])
        )
        new_bytes = sum(size for file, size in own.items() if file not in files)
        most_days = MOST_PLANNED_ROWS // max(1, len(self.reader.wanted.properties))
        is_full = len(batch) >= most_days or sum(files.values()) + new_bytes > MOST_FILE_BYTES
        return is_full and new_bytes > sum(own.values()) / 2

    def _is_full_of_tables(self, batch: Days, day: date) -> bool:
        """A view may be of any size. The days before the window go with the oldest batch."""
        if len(batch) < BATCH_DAYS or day < self.detail_start:
            return False
        tables = {table for one in batch for table in self.stale[one].tables}
        return any(table.is_view for table in tables) or sum(t.size or 0 for t in tables) > SMALL_TABLE_BYTES

    def _prune(self, batches: list[Days]) -> bool:
        """Whether these batches scan little more than one would."""
        parts = [days for batch in batches if (days := self._detailed(batch))]
        return sum(map(self._scan, parts)) <= (1 + MOST_EXTRA_SCAN) * self._scan(sum(parts, ()))

    def _scan(self, days: Days) -> int:
        """A dry run of the bare count is free, and prunes as the whole statement does.

        Without an estimate, a view is taken to be computed in full each time.
        """
        if days and days not in self._scans:
            has_view = any(table.is_view for day in self.stale.values() for table in day.tables)
            guess = (
                1 if has_view else self.reader.source.days_scanned(days, self._detailed(tuple(self.stale)))
            )
            self._scans[days] = guess
            with suppress(TooLarge):  # reading it will halve it
                found = {day: self.stale[day] for day in sorted(days)}
                self._scans[days] = self.reader.estimate({}, found) or guess
        return self._scans.get(days, 0)

    @property
    def _store(self) -> DayStore:
        return DayStore(self.reader.source.state, self.reader.source.key)


def _cut(days: Days, is_full: Callable[[Days, date], bool]) -> list[Days]:
    batches: list[Days] = []
    for day in days:
        if not batches or is_full(batches[-1], day):
            batches.append(())
        batches[-1] += (day,)
    return batches


def _with_totals(rows: pa.Table, totals: pa.Table) -> pa.Table:
    def is_total(table: pa.Table) -> pa.ChunkedArray:
        return pc.and_(pc.equal(table["part"], "identity"), pc.is_null(table["event"]))

    return pa.concat_tables([rows.filter(pc.invert(is_total(rows))), totals.filter(is_total(totals))])
