"""GA4's export as Snowflake's connector and Fivetran load it, under the names that Google gives it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from audit_pipeline.events.vendors.base import PropertyColumn
from audit_pipeline.events.vendors.ga4.schema import FIELDS
from audit_pipeline.project.vendors.ga4 import GA4
from audit_pipeline.warehouses.base import Column, Columns

_FIVETRAN_NAMES = {
    **{name: (name.replace(".", "_"),) for name, kind in FIELDS.items() if kind == "text"},
    **{f"event_{name}": (name,) for name in ("name", "date", "timestamp")},
    "device.web_info.hostname": ("device_web_info_hostname", "event_dimensions_hostname"),
    "is_intraday": ("is_intraday",),
    "loaded_at": ("_fivetran_synced",),
    "item_count": ("ecommerce_unique_items", "ecommerce_total_item_quantity"),
}
_PREFIXES = {"param_": "event", "user_property_": "user", "user_prop_": "user"}


def in_variants(columns: Columns) -> Columns:
    """With the fields that Snowflake's VARIANTs hold: the connector's RAW, or a column for each record."""
    if raw := columns.get("raw"):
        fields = {path: Column(f"{raw.name}.{path}", kind) for path, kind in FIELDS.items()}
        outside = {"event_date": "source_table_date", "loaded_at": "run_id"}
        return columns | fields | {ours: columns[own] for ours, own in outside.items() if own in columns}
    fields = {}
    for path, kind in FIELDS.items():
        name, dot, inner = path.partition(".")
        if name in columns and columns[name].type in ("json", "array"):
            fields[path] = Column(columns[name].name + dot + inner, kind)
    return columns | fields


def is_fivetran(columns: Columns) -> bool:
    return {"name", "date", "timestamp"} <= columns.keys() and "event_name" not in columns


def from_fivetran(columns: Columns) -> Columns:
    return {
        ours: columns[name]
        for ours, names in _FIVETRAN_NAMES.items()
        for name in reversed(names)
        if name in columns
    }


def unseen_in_fivetran(columns: Columns) -> dict[tuple[str, str], str]:
    slots = [("item", "")] if "item_count" in from_fivetran(columns) else [("item", ""), ("event", "items")]
    return dict.fromkeys(slots, "Fivetran keeps items in a table of their own")


@dataclass(frozen=True)
class FivetranColumns:
    """The columns of Fivetran's `event` table that hold a parameter or a user property."""

    columns: Columns

    @cached_property
    def parameters(self) -> Columns:
        return {key: column for (scope, key), column in self._by_key.items() if scope == "event"}

    @property
    def custom(self) -> list[Column]:
        return [column for key, column in self.parameters.items() if key not in GA4.own_properties]

    def parameter(self, key: str) -> Column | None:
        return self.parameters.get(key) or self.parameters.get(_spelling(key, self.parameters))

    def cells(self, keys: Sequence[str], planned: Sequence[Sequence[str | None]]) -> list[PropertyColumn]:
        """Each column, with its key as the plan spells it.

        One text value turns a column of numbers into text for good. Where the plan wants a number, each
        value of such a column that looks like a number counts as one.
        """
        numeric = {(scope, key) for _, scope, key, _, types, *_ in planned if "|zero_one|" in (types or "")}
        textual = {(scope, key) for _, scope, key, _, types, *_ in planned if "|string|" in (types or "")}
        cells = []
        for place, ((scope, loaded), column) in enumerate(self._by_key.items()):
            key = loaded if loaded in keys else _spelling(loaded, keys)
            kinds = {"integer": "integer", "number": "number", "timestamp": "timestamp", "date": "timestamp"}
            as_text = "maybe_decimal" if (scope, key) in numeric - textual else "string"
            cells.append(PropertyColumn(f"c{place}", column, scope, key, kinds.get(column.type, as_text)))
        return cells

    @cached_property
    def _by_key(self) -> dict[tuple[str, str], Column]:
        return {
            (scope, name.removeprefix(prefix)): column
            for name, column in self.columns.items()
            for prefix, scope in _PREFIXES.items()
            if name.startswith(prefix) and column.type not in ("array", "record")
        }


def _spelling(key: str, among: Iterable[str]) -> str:
    """Fivetran writes planName as plan_name."""
    bare = key.lower().replace("_", "")
    return next((other for other in among if other.lower().replace("_", "") == bare), key)
