"""Builds the inventory statements for one tool, and says what a day read with them depends on."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from audit_pipeline.events.inventory.parts import COLUMNS, DETAILED_PARTS, LIGHT_PARTS, SESSION_PARTS, Caps
from audit_pipeline.events.inventory.wanted import QueryParameters
from audit_pipeline.events.vendors.base import Day, Shard, Source
from audit_pipeline.project.plan.personal import PERSONAL_KEY_PATTERN
from audit_pipeline.warehouses.statement import Statement, code_of, render


@dataclass(frozen=True)
class Reader:
    source: Source
    wanted: QueryParameters
    salt: str

    @cached_property
    def settings(self) -> str:
        """A change here makes every stored day stale, the lookback's too."""
        tool = self.source.tool
        place = tool.model_dump(
            mode="json", include={"type", "dataset", "datasets", "table", "timezone", "exclude"}
        )
        # A day in the lookback holds names, which must go when the test for quoting them changes.
        code = code_of(self.source.staging_file, *self.source.shared_files, "personal.sql")
        return _digest(place, COLUMNS, code)

    @cached_property
    def detail(self) -> str:
        """A change here makes the window and the recent days stale."""
        code = code_of("inventory/", f"dialects/{self.source.warehouse.dialect}") + PERSONAL_KEY_PATTERN
        tool = self.source.tool
        return _digest(code, vars(self.wanted), vars(Caps()), tool.parameter_limit, tool.key_cap, self.salt)

    @property
    def has_sessions(self) -> bool:
        return self.source.has_sessions and self.wanted.key_events is not None

    def statements(self, detailed: Mapping[date, Day], light: Mapping[date, Day]) -> list[Statement]:
        return [self._statement(shards) for shards in self.source.statements(detailed, light)]

    def _statement(self, shards: list[Shard]) -> Statement:
        detailed_days = sorted({day for shard in shards if shard.is_detailed for day in shard.days})
        parts: dict[str, tuple[str, ...]] = dict(LIGHT_PARTS)
        if detailed_days:
            parts |= DETAILED_PARTS | (SESSION_PARTS if self.has_sessions else {})
        return render(
            self.source.warehouse.dialect,
            "inventory/statement.sql",
            staging_file=self.source.staging_file,
            tool_key=self.source.key,
            tool=self.source.tool,
            shards=shards,
            detailed_days=detailed_days,
            wanted=self.wanted,
            salt=self.salt,
            caps=Caps(),
            personal_key_pattern=PERSONAL_KEY_PATTERN,
            parts=parts,
            columns=COLUMNS,
        )


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
