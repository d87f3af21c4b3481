"""The shape of the inventory statement's result, which is also the shape of a stored day."""

from dataclasses import dataclass

import pyarrow as pa

from audit_pipeline.project.plan.spelling import ID_MASK, ID_PATTERN

COLUMNS = {
    "day": "date",
    **dict.fromkeys(("event", "source", "app_version", "scope", "property", "label", "value"), "text"),
    "is_defect": "boolean",
    **dict.fromkeys(("row_count", "name_count", "crowded_rows", "most_parameters"), "integer"),
    **dict.fromkeys(("key_hash", "message_hash", "first_at", "key_events"), "integer"),
    **dict.fromkeys(("utm_source", "utm_medium", "campaign", "campaign_id", "channel", "click_id"), "text"),
}
_ARROW_TYPES = {"date": pa.date32(), "text": pa.string(), "boolean": pa.bool_(), "integer": pa.int64()}
SCHEMA = pa.schema([("part", pa.string()), *((name, _ARROW_TYPES[kind]) for name, kind in COLUMNS.items())])

_ROWS = ("day", "event", "source", "app_version", "row_count")
_PROPERTY_ROWS = (*_ROWS, "scope", "property")

# Each is a CTE named `part_<name>` in sql/inventory/, with the columns that it fills.
LIGHT_PARTS = {
    "events": (*_ROWS, "crowded_rows", "most_parameters"),
    "excluded": ("day", "row_count"),
    "event_names": ("day", "event", "label", "name_count", "key_hash"),
}
DETAILED_PARTS = {
    "types": (*_PROPERTY_ROWS, "label", "is_defect"),
    "gaps": _PROPERTY_ROWS,
    "property_names": ("day", "property", "label", "name_count", "key_hash"),
    "values": (*_PROPERTY_ROWS, "label", "value"),
    "transport": _ROWS,
    "keys": ("day", "event", "source", "key_hash", "message_hash", "name_count", "row_count"),
    "personal": (*_PROPERTY_ROWS, "label", "name_count"),
    "nested_keys": (*_PROPERTY_ROWS, "label"),
    "identifiers": (*_PROPERTY_ROWS, "label"),
}
SESSION_PARTS = {
    "sessionless": ("day", "source", "row_count", "key_events"),
    "sessions": (
        *("day", "source", "label", "key_hash", "first_at", "row_count", "key_events"),
        *("utm_source", "utm_medium", "campaign", "campaign_id", "channel", "click_id"),
    ),
}


@dataclass(frozen=True)
class Caps:
    """What bounds one day's result. Names and keys that the plan lists are not counted against these."""

    names: int = 2000
    names_per_pattern: int = 250
    patterns: int = 200
    top_values: int = 50
    rare_rows: int = 5
    nested_levels: int = 3
    attributions: int = 10_000
    id_pattern: str = ID_PATTERN
    id_mask: str = ID_MASK
