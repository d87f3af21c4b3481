"""The fields of GA4's export that the audit reads, with types for JSON files and VARIANTs, which declare none."""

from collections.abc import Iterator
from typing import Any

from audit_pipeline.project.vendors.ga4 import ITEM_FIELDS
from audit_pipeline.warehouses.base import Columns, ColumnType

_DUCKDB_TYPES = {"text": "VARCHAR", "integer": "BIGINT", "number": "DOUBLE"}


def _record(*texts: str, **typed: object) -> dict[str, Any]:
    return dict.fromkeys(texts, "text") | typed


_SLOTS = _record("string_value", int_value="integer", float_value="number", double_value="number")
_PAIRS = [_record("key", value=_SLOTS)]
_CAMPAIGN = ("source", "medium", "campaign_name", "campaign_id")
_EVENT = _record(
    *("event_date", "event_name", "user_id", "user_pseudo_id", "platform", "stream_id"),
    event_timestamp="integer",
    event_params=_PAIRS,
    user_properties=_PAIRS,
    items=[_record(*sorted(ITEM_FIELDS), price="number", quantity="integer", item_params=_PAIRS)],
    app_info=_record("id", "version"),
    device=_record("category", "operating_system", web_info=_record("hostname", "browser")),
    geo=_record("country"),
    privacy_info=_record("analytics_storage"),
    collected_traffic_source=_record("gclid", "dclid", *(f"manual_{field}" for field in _CAMPAIGN)),
    session_traffic_source_last_click=_record(
        cross_channel_campaign=_record(*_CAMPAIGN, "default_channel_group"),
        manual_campaign=_record(*_CAMPAIGN),
        google_ads_campaign=_record("campaign_id", "campaign_name"),
    ),
)


def _duckdb_type(kind: Any) -> str:
    if isinstance(kind, list):
        return f"{_duckdb_type(kind[0])}[]"
    if isinstance(kind, dict):
        return f"STRUCT({', '.join(f'{name} {_duckdb_type(inner)}' for name, inner in kind.items())})"
    return _DUCKDB_TYPES[kind]


def _fields(record: dict[str, Any], parent: str = "") -> Iterator[tuple[str, ColumnType]]:
    for name, kind in record.items():
        if isinstance(kind, str):
            yield parent + name, record[name]
        else:
            yield parent + name, "array" if isinstance(kind, list) else "record"
            yield from _fields(kind[0] if isinstance(kind, list) else kind, f"{parent}{name}.")


JSON_COLUMNS = {name: _duckdb_type(kind) for name, kind in _EVENT.items()}
"""A JSON extract quotes integers and leaves out nulls, so its types cannot be inferred."""
FIELDS = dict(_fields(_EVENT))
"""By dotted path."""

_LAST_CLICK = "session_traffic_source_last_click"
TEXT_FIELDS = {
    "event_name": "event_name",
    "user_id": "user_id",
    "device_id": "user_pseudo_id",
    "platform": "platform",
    "stream_id": "stream_id",
    "app": "app_info.id",
    "sent_version": "app_info.version",
    "web_hostname": "device.web_info.hostname",
    "browser": "device.web_info.browser",
    "device_type": "device.category",
    "os_name": "device.operating_system",
    "country": "geo.country",
    "consent": "privacy_info.analytics_storage",
    "item_count": "item_count",
    **{
        f"cross_{n}": f"{_LAST_CLICK}.cross_channel_campaign.{n}"
        for n in (*_CAMPAIGN, "default_channel_group")
    },
    **{f"manual_{n}": f"{_LAST_CLICK}.manual_campaign.{n}" for n in _CAMPAIGN},
    **{f"ads_{n}": f"{_LAST_CLICK}.google_ads_campaign.{n}" for n in ("campaign_id", "campaign_name")},
    **{f"collected_{n}": f"collected_traffic_source.manual_{n}" for n in _CAMPAIGN},
    **{f"collected_{n}": f"collected_traffic_source.{n}" for n in ("gclid", "dclid")},
}
"""The path of each text column of the `columns` CTE."""
PARAMETERS = {
    "page": "page_location",
    "sent_session_id": "ga_session_id",
    **{f"sent_{key}": key for key in ("source", "medium", "campaign", "campaign_id", "gclid", "dclid")},
}
"""The same for those that come from an event's parameters."""
_SCOPES = {"event_params": "event", "user_properties": "user", "items.item_params": "item"}


def nested_layout(columns: Columns) -> dict[str, object]:
    """Which arrays of pairs a table has, which value slots each has, and the types of the item fields."""
    types = {path: column.type for path, column in columns.items()}
    pairs = {
        path: scope
        for path, scope in _SCOPES.items()
        if types.get(f"{path}.key") == "text" or (scope == "event" and path in columns)
    }
    slots = ("string_value", "int_value", "double_value", "float_value")
    has_items = types.get("items") == "array"
    return {
        "pairs": pairs,
        "slots": {path: [slot for slot in slots if f"{path}.value.{slot}" in columns] for path in pairs},
        "arrays": [path for path in pairs if "." not in path] + (["items"] if has_items else []),
        "item_types": {
            path.removeprefix("items."): kind if kind in ("integer", "number") else "string"
            for path, kind in types.items()
            if path.startswith("items.") and path.count(".") == 1 and kind != "array"
        },
    }
