"""Builds the inventory statements for one tool, and says what a day read with them depends on."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from audit_pipeline.events.inventory.money import Money
from audit_pipeline.events.inventory.parts import (
    COLUMNS,
    DETAILED_PARTS,
    LIGHT_PARTS,
    ORDERS,
    PARTS,
    SERIES_PARTS,
    SESSION_PARTS,
    Caps,
    Part,
    columns_of,
    files_of,
)
from audit_pipeline.events.inventory.quoting import without_personal_values
from audit_pipeline.events.inventory.wanted import QueryParameters, Selection
from audit_pipeline.events.vendors.base import Day, Shard, Source, partitions_read
from audit_pipeline.project.plan.personal import PERSONAL_KEY_PATTERN
from audit_pipeline.warehouses.base import TooLarge
from audit_pipeline.warehouses.statement import Statement, code_of, render


@dataclass(frozen=True)
class Reader:
    source: Source
    wanted: QueryParameters
    salt: str
    money: tuple[Money, ...] = ()
    reads_series: bool = True

    def __post_init__(self) -> None:
        self.source.reads_traits = self.wanted.reads_traits

    @cached_property
    def settings(self) -> str:
        """A change here makes every stored day stale, the lookback's too."""
        tool = self.source.tool
        place = tool.model_dump(
            mode="json", include={"type", "dataset", "datasets", "table", "timezone", "exclude"}
        )
        # A day in the lookback holds names, which must go when the test for quoting them changes.
        code = code_of(
            self.source.staging_file, *self.source.shared_files, "personal.sql", "inventory/quoting.sql"
        )
        return _digest(place, COLUMNS, code)

    @cached_property
    def detail(self) -> str:
        """A change here makes the window and the recent days stale."""
        code = code_of("inventory/", f"dialects/{self.source.warehouse.dialect}") + PERSONAL_KEY_PATTERN
        if self.money:
            code += code_of("sources/one_property.sql", "sources/records/macros.sql") + repr(self.money)
        tool = self.source.tool
        return _digest(code, vars(self.wanted), vars(Caps()), tool.parameter_limit, tool.key_cap, self.salt)

    @property
    def has_sessions(self) -> bool:
        return self.source.has_sessions and self.wanted.key_events is not None

    def statements(self, detailed: Mapping[date, Day], light: Mapping[date, Day]) -> list[Statement]:
        return [self.statement(shards) for shards in self.source.statements(detailed, light)]

    def estimate(self, detailed: Mapping[date, Day], light: Mapping[date, Day]) -> int:
        """The bytes that these days would bill, by free dry runs. Zero where bytes are not billed."""
        return sum(self.source.warehouse.estimate(one) or 0 for one in self.statements(detailed, light))

    def fitted(
        self, shards: list[Shard], estimate: Callable[[Statement], int]
    ) -> list[tuple[list[Shard], int]]:
        """Each statement's shards and bytes, with tables halved while a dry run is refused or is over a cap."""
        halves = self.source.halves(shards)
        try:
            cost = estimate(self.statement(shards))
            if not (halves and self.source.warehouse.exceeded_cap([cost])):
                return [(shards, cost)]
        except TooLarge:
            if not halves:
                raise
        return [found for half in halves for found in self.fitted(half, estimate)]

    def statement(self, shards: list[Shard], only_part: str = "") -> Statement:
        extra = DETAILED_PARTS + (SESSION_PARTS if self.has_sessions else ())
        extra += SERIES_PARTS if self.reads_series else ()
        extra += (ORDERS,) if self.money else ()
        parts = [*LIGHT_PARTS, *(extra if any(shard.is_detailed for shard in shards) else ())]
        return self._render("statement", shards, [PARTS[only_part]] if only_part else parts, COLUMNS)

    def narrowed_statement(
        self, part_names: Collection[str], days: Mapping[date, Day], only: Selection
    ) -> Statement | None:
        """Counts of these Parts beside the events' rows, with no value or hash. None if no table has the events."""
        parts = [
            part
            for part in PARTS.values()
            if part.name in ("events", *part_names) and (only.properties or "property_rows" not in part.reads)
        ]
        columns = {name: kind for name, kind in columns_of(parts).items() if kind in ("date", "text")}
        columns.pop("value", None)
        shards = self.source.shards_of(days, only.events, only.properties)
        narrowed = replace(self, wanted=self.wanted.narrowed(only))
        return narrowed._render("narrowed", shards, parts, columns, only) if shards else None

    def _render(
        self,
        template: str,
        shards: list[Shard],
        parts: list[Part],
        columns: Mapping[str, str],
        only: Selection | None = None,
    ) -> Statement:
        tool = self.source.tool
        if only:
            tool = tool.model_copy(update={"exclude": without_personal_values(tool.exclude)})
        staged = {f"staged_{place}": shard for place, shard in enumerate(shards)}
        statement = render(
            self.source.warehouse.dialect,
            f"inventory/{template}.sql",
            staging_file=self.source.staging_file,
            tool_key=self.source.key,
            tool=tool,
            shards=shards,
            detailed={name: shard for name, shard in staged.items() if shard.is_detailed},
            light={name: shard for name, shard in staged.items() if not shard.is_detailed},
            detailed_days=sorted({day for shard in shards if shard.is_detailed for day in shard.days}),
            wanted=self.wanted,
            money=self.money,
            salt=self.salt,
            caps=Caps(),
            own_keys=self.source.vendor.own_properties,
            personal_key_pattern=PERSONAL_KEY_PATTERN,
            parts={part.name: part for part in parts},
            files=files_of(parts),
            columns=columns,
            only=only,
        )
        return replace(statement, partitions=partitions_read(shards))


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
