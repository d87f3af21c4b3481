"""The results of a batch's several statements, which the state keeps in case a later one fails."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq

from audit_pipeline.events.inventory.day_store import DayStore, Label
from audit_pipeline.events.inventory.parts import RESULT_SCHEMA
from audit_pipeline.warehouses.base import Warehouse
from audit_pipeline.warehouses.statement import Statement


@dataclass(frozen=True)
class KeptResults:
    warehouse: Warehouse
    store: DayStore
    versions: Mapping[date, str]
    """Of the batch's days."""

    def estimate(self, statement: Statement) -> int:
        """The bytes that are still to pay."""
        return 0 if self._stored(statement) else self.warehouse.estimate(statement) or 0

    def query(self, statement: Statement) -> pa.Table:
        if stored := self._stored(statement):
            return pq.ParquetFile(pa.BufferReader(stored[1])).read()
        rows = self.warehouse.query(statement).cast(RESULT_SCHEMA)
        label = Label("", "", "", datetime.now(UTC), 0, 0, True)
        self.store.write(min(self.versions), label, rows, self._digest(statement))
        return rows

    def _stored(self, statement: Statement) -> tuple[Label, bytes] | None:
        return self.store.read(min(self.versions), self._digest(statement))

    def _digest(self, statement: Statement) -> str:
        return statement.result_key(self.versions.values())
