"""Keeps a sensor from paying for a query, or waking a warehouse, while its tables are as they were."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from audit_pipeline.errors import SourceError
from audit_pipeline.outputs.digest import digest
from audit_pipeline.project.config.base import Location
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import Table, Warehouse

CHEAP_POLL_BYTES = 2**28
"""At every tick, these come to 36 GiB a day."""


@dataclass(frozen=True)
class _Poll:
    at: datetime
    tokens: list[str]
    versions: dict[str, str]
    error: str = ""
    billed: int = 0


def unless_unchanged(
    run: Run, location: Location, tables: Sequence[Table], poll: Callable[[], dict[str, str]]
) -> dict[str, str]:
    """What `poll` gave last time, unless one of the `tables` that it queries has changed since."""
    warehouse, state = run.connections.dataset(location).warehouse, run.project.state
    given = warehouse.change_tokens(tables)
    if not all(given) and not warehouse.engine.is_billed:
        return poll()
    tokens = [digest(f"{table} {token}") for table, token in zip(tables, given, strict=True)]
    name, last = f"sensors/{digest(location.model_dump_json())}.json", None
    with suppress(SourceError):  # it is only a cache
        last = state.load(name, _Poll)
    if not last or _is_due(last, all(given), run, warehouse) or not set(tokens) <= set(last.tokens):
        before = warehouse.use().bytes_billed or 0
        try:
            versions = poll()
            last = _Poll(run.now, tokens, versions, billed=(warehouse.use().bytes_billed or 0) - before)
        except SourceError as error:
            last = _Poll(run.now, tokens, {}, str(error))
        state.save(name, last)
    if last.error:
        raise SourceError(last.error)
    return last.versions


def _is_due(last: _Poll, shows_changes: bool, run: Run, warehouse: Warehouse) -> bool:
    """A view or a streaming table shows no change in its metadata. A query that fails costs too."""
    has_rested = run.now - last.at >= warehouse.intraday_interval
    if shows_changes:
        return bool(last.error) and has_rested
    return has_rested or last.billed <= CHEAP_POLL_BYTES
