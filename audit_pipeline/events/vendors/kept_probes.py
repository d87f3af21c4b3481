"""Keeps what a probe found for the rest of the day, so that each check of a gate does not pay for it again."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime
from typing import Any

from audit_pipeline.events.vendors.base import Source
from audit_pipeline.warehouses.base import Table
from audit_pipeline.warehouses.statement import Statement

MOST_KEPT = 50


@dataclass(frozen=True)
class _Row:
    """Of sql/sources/probe.sql."""

    shard: int
    day: date | None
    location: date | None
    last_load: str | None
    row_count: int


@dataclass(frozen=True)
class _Kept:
    on: date
    results: dict[str, list[_Row]]
    """By a digest of the statement and its tables' versions, oldest first."""


def probed(source: Source, probe: Statement, tables: Sequence[Table]) -> list[dict[str, Any]]:
    """Asks the warehouse, unless metadata shows that the tables are as they were."""
    if not all(table.version and not table.files for table in tables):
        rows: list[dict[str, Any]] = source.warehouse.query(probe).to_pylist()
        return rows
    digest = probe.result_key(table.version for table in tables)
    name, today = f"probes/{source.key}.json", datetime.now(UTC).date()
    kept = source.load_index(name, _Kept)
    results = kept.results if kept and kept.on == today else {}
    if digest not in results:
        rows = source.warehouse.query(probe).to_pylist()
        results[digest] = [replace(_Row(**row), location=row["location"] or None) for row in rows]
        source.state.save(name, _Kept(today, dict(list(results.items())[-MOST_KEPT:])))
    return [asdict(row) for row in results[digest]]
