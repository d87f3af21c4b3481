"""Which names or values from a file may be quoted, by the same SQL that decides it in the warehouse."""

from collections.abc import Iterable
from typing import Literal

from audit_pipeline.events.inventory.parts import Caps
from audit_pipeline.project.config.tools import Exclude
from audit_pipeline.warehouses.duckdb import DuckDB

PLACEHOLDER = "<copy from `exclude` in audit.yaml>"


def stand_ins(names: Iterable[str], role: Literal["event", "property", "value"]) -> dict[str, str]:
    """What is shown in place of each name that does not look harmless."""
    listed = [[name] for name in set(names)]
    rows = DuckDB().rows("merge/stand_ins.sql", names=listed, role=role, caps=Caps())
    return {row["name"]: row["stand_in"] for row in rows}


def without_personal_values(exclude: Exclude) -> Exclude:
    """For a query that goes into the report: `exclude` may name testers by their IDs or addresses."""
    texts = [str(value) for values in exclude.properties.values() for value in values]
    hidden = stand_ins(texts, "value") if texts else {}
    properties = {
        key: tuple(PLACEHOLDER if value in hidden else value for value in values)
        for key, values in exclude.properties.items()
    }
    user_ids = (PLACEHOLDER,) if exclude.user_ids else ()
    return exclude.model_copy(update={"user_ids": user_ids, "properties": properties})
