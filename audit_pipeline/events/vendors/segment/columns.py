"""Which columns of a Segment or RudderStack table are properties, and what their types say."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from audit_pipeline.events.nesting import ENTRIES
from audit_pipeline.events.traits import TRAIT_TABLES
from audit_pipeline.events.vendors.base import PropertyColumn
from audit_pipeline.project.vendors.segment import PAGE_TABLES
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.warehouses.base import Column, Columns, Table, top_level

GROUP_COLUMN = "context_group_id"
# The rest of the context is the SDK's own account of the device, and is not paid for.
_TYPED_IN_CONTEXT = ("context_page_", "context_campaign_", "context_traits_")
_LOADER_PREFIXES = ("_partition", "_fivetran_", "_airbyte_", "_sdc_")
_VALUE_TYPES = {"text": "string", "date": "timestamp", "record": "object"}


@dataclass(frozen=True)
class PropertyColumns:
    vendor: Vendor
    table: Table
    columns: Columns
    slug: str
    only_keys: tuple[str, ...] | None = None
    """None reads every property."""

    def named(self, key: str) -> Column | None:
        """A name that starts with a digit, or is an SQL keyword, gains an underscore."""
        slug = self.vendor.key_of(key)
        alike = (
            column for name, column in top_level(self.columns).items() if self.vendor.key_of(name) == slug
        )
        return self.columns.get(key.lower()) or next(alike, None)

    def event_name(self, planned: Iterable[str]) -> str:
        """The planned event that belongs in this table, or else the table's own name."""
        names = (
            name
            for name in planned
            if bare(name) == bare(self.slug) and self.slug not in (*PAGE_TABLES, *TRAIT_TABLES)
        )
        return next(names, self.slug)

    def cells(self, keys: Collection[str], planned: Iterable[Sequence[str | None]]) -> list[PropertyColumn]:
        """`keys` and `planned` are the `keys` and `properties` of the QueryParameters."""
        # The table's own event comes last, so it wins. A file may be named after none.
        rows = sorted(planned, key=lambda row: bare(row[0] or "") == bare(self.slug))
        accepted = {row[2]: row[4] or "" for row in rows}
        # `address.country` is in the column address_country.
        nested = {
            self.vendor.key_of(key): key
            for event, _, key, *_ in rows
            if key and "." in key and ENTRIES not in key
            if bare(event or "") == bare(self.slug) or self.vendor.key_of(key) not in keys
        }
        scope = "user" if self.slug in TRAIT_TABLES else "event"
        cells: dict[tuple[str, str], PropertyColumn] = {}
        ordered = sorted(top_level(self.columns).items(), key=lambda item: item[0].startswith("_"))
        for place, (name, column) in enumerate(ordered):
            slug = self.vendor.key_of(name)
            slug = nested.get(slug, slug)
            slot = scope, slug if slug in keys else name.lstrip("_")
            if name == GROUP_COLUMN and scope == "event":
                slot = "group", "group_id"
            elif not self._is_property(name, slug in keys):
                continue
            elif slot in cells or not slot[1]:
                slot = scope, name
            value_type = self._value_type(column, accepted.get(slot[1], ""))
            cells[slot] = PropertyColumn(f"c{place}", column, *slot, value_type)
        return [c for c in cells.values() if self.only_keys is None or c.key in (*self.only_keys, *keys)]

    def objects(
        self, cells: Sequence[PropertyColumn], planned: Iterable[Sequence[str | None]]
    ) -> dict[str, list[PropertyColumn]]:
        """The columns of each object that the plan names and looks into."""
        keys = {key for _, _, key, *_ in planned}
        parents = {row[2] for row in planned if row[2] and row[3] and row[7] == "properties"}
        found = {
            parent: [
                cell
                for cell in cells
                if cell.key.startswith(f"{parent}.")
                or (cell.key.startswith(f"{self.vendor.key_of(parent)}_") and cell.key not in keys)
            ]
            for parent in sorted(parents - {cell.key for cell in cells})
            if ENTRIES not in parent
        }
        return {parent: members for parent, members in found.items() if members}

    def _is_property(self, name: str, is_planned: bool) -> bool:
        if name in self.vendor.reserved_keys or name.startswith(_LOADER_PREFIXES):
            return False
        if not is_planned and any(f"/{name}=" in file for file in self.table.files[:1]):
            return False  # a folder such as day=2026-10-01
        if self.slug in TRAIT_TABLES:  # RudderStack repeats each trait in the context
            return is_planned or not (
                name.startswith("context_") or (self.slug, name) == ("groups", "group_id")
            )
        return is_planned or not name.startswith("context_") or name.startswith(_TYPED_IN_CONTEXT)

    def _value_type(self, column: Column, accepted: str) -> str:
        """Where a file has lost the column's type, a value that looks like the planned type counts as one."""
        if column.type == "text" and "|string|" not in accepted:
            if self.table.format == "csv" and "|boolean|" in accepted:
                return "maybe_boolean"
            if self.table.format == "csv" and "|integer|" in accepted:
                return "maybe_number"
            # BigQuery, whose tables alone have `loaded_at`, quotes integers when it extracts JSON.
            if self.table.format == "json" and "loaded_at" in self.columns and "|integer|" in accepted:
                return "maybe_integer"
        return _VALUE_TYPES.get(column.type, column.type)


def bare(name: str) -> str:
    """What an event's name, its slug and its table's name have in common."""
    return "".join(letter for letter in name if letter.isascii() and letter.isalnum()).lower()
