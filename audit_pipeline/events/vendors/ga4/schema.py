"""The fields of GA4's export that the audit reads, with types for JSON files and VARIANTs, which declare none."""

from audit_pipeline.events.nesting import ancestors
from audit_pipeline.project.vendors.ga4 import ITEM_FIELDS
from audit_pipeline.warehouses.base import Columns, ColumnType

_CAMPAIGN = ("source", "medium", "campaign_name", "campaign_id")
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
_SLOTS: dict[str, ColumnType] = {
    "string_value": "text",
    "int_value": "integer",
    "double_value": "number",
    "float_value": "number",
}
_SCALARS: dict[str, ColumnType] = {
    **{path: "text" for path in TEXT_FIELDS.values() if path != "item_count"},  # which only Fivetran has
    "event_date": "text",
    "event_timestamp": "integer",
    **{f"items.{field}": "text" for field in sorted(ITEM_FIELDS)},
    "items.price": "number",
    "items.quantity": "integer",
    **{f"{pairs}.key": "text" for pairs in _SCOPES},
    **{f"{pairs}.value.{slot}": kind for pairs in _SCOPES for slot, kind in _SLOTS.items()},
}
FIELDS: dict[str, ColumnType] = {
    path: _SCALARS.get(path, "array" if path in ("items", *_SCOPES) else "record")
    for scalar in _SCALARS
    for path in (*ancestors(scalar), scalar)
}
"""By dotted path."""


def _duckdb_types(parent: str) -> dict[str, str]:
    """Of the fields directly in `parent`."""
    types = {}
    for path, kind in FIELDS.items():
        above, _, name = path.rpartition(".")
        if above == parent:
            members = ", ".join(map(" ".join, _duckdb_types(path).items()))
            plain = {"text": "VARCHAR", "integer": "BIGINT", "number": "DOUBLE"}.get(kind)
            types[name] = plain or f"STRUCT({members}){'[]' if kind == 'array' else ''}"
    return types


JSON_COLUMNS = _duckdb_types("")
"""A JSON extract quotes integers and leaves out nulls, so its types cannot be inferred."""


def nested_layout(columns: Columns) -> dict[str, object]:
    """Which arrays of pairs a table has, which value slots each has, and the types of the item fields."""
    types = {path: column.type for path, column in columns.items()}
    pairs = {
        path: scope
        for path, scope in _SCOPES.items()
        if types.get(f"{path}.key") == "text" or (scope == "event" and path in columns)
    }
    has_items = types.get("items") == "array"
    return {
        "pairs": pairs,
        "slots": {path: [slot for slot in _SLOTS if f"{path}.value.{slot}" in columns] for path in pairs},
        "arrays": [path for path in pairs if "." not in path] + (["items"] if has_items else []),
        "item_types": {
            path.removeprefix("items."): kind if kind in ("integer", "number") else "string"
            for path, kind in types.items()
            if path.startswith("items.") and path.count(".") == 1 and kind != "array"
        },
    }
