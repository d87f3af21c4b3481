"""Which names from a file may be quoted, by the same SQL that decides it in the warehouse."""

from collections.abc import Iterable
from typing import Literal

from audit_pipeline.events.inventory.parts import Caps
from audit_pipeline.warehouses.duckdb import DuckDB


def stand_ins(names: Iterable[str], role: Literal["event", "property"]) -> dict[str, str]:
    """What is shown in place of each name that does not look harmless."""
    listed = [[name] for name in set(names)]
    rows = DuckDB().rows("merge/stand_ins.sql", names=listed, role=role, caps=Caps())
    return {row["name"]: row["stand_in"] for row in rows}
