"""Test events that belong to no tool, and GA4's export of them."""

import itertools
import json
from collections import defaultdict
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time, timedelta

import pyarrow as pa

_serials = itertools.count(1)


@dataclass(frozen=True)
class Row:
    """One message. List the same Row twice for a retry."""

    event: str
    day: date
    properties: dict = field(default_factory=dict)
    source: str = "web"
    """web, ios, android, server, or empty for one that cannot be told."""
    app_version: str | None = None
    user_id: str | None = "user-1001"
    device_id: str | None = "device-2001"
    user_properties: dict = field(default_factory=dict)
    items: tuple = ()
    """A dict for each of GA4's items."""
    columns: dict = field(default_factory=dict)
    """The vendor's own columns, laid over what its writer makes."""
    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def message_id(self):
        return f"message-{self.serial}"

    @property
    def at(self):
        """Just after noon UTC. A row that was made later is later."""
        return datetime.combine(self.day, time(12), UTC) + timedelta(milliseconds=self.serial)


def days_to(last, count):
    return [last - timedelta(days=ago) for ago in reversed(range(count))]


def deal(count, event, days, /, **given):
    """`count` rows, dealt like cards over one day or a list of days.

    A keyword is a field of Row, or else a property. A function is called with the row's index:
    `deal(90, "purchase", week, source="ios", transaction_id=lambda n: f"T{n}")`.
    """
    days, names = [days] if isinstance(days, date) else list(days), {one.name for one in fields(Row)}
    rows = []
    for index in range(count):
        values = {key: value(index) if callable(value) else value for key, value in given.items()}
        own = {key: values.pop(key) for key in names & values.keys()}
        own["properties"] = own.get("properties", {}) | values
        rows.append(Row(event, days[index % len(days)], **own))
    return rows


def by_day(rows):
    days = defaultdict(list)
    for row in rows:
        days[row.day].append(row)
    return dict(sorted(days.items()))


def _record(*texts, **typed):
    return pa.struct(dict.fromkeys(texts, pa.string()) | typed)


_SLOTS = _record("string_value", int_value=pa.int64(), float_value=pa.float64(), double_value=pa.float64())
_PAIRS = pa.list_(_record("key", value=_SLOTS))
_ITEM = _record("item_id", "item_name", price=pa.float64(), quantity=pa.int64(), item_params=_PAIRS)
_CAMPAIGN = ("source", "medium", "campaign_name", "campaign_id")
GA4_SCHEMA = pa.schema(
    _record(
        *("event_date", "event_name", "user_id", "user_pseudo_id", "platform", "stream_id"),
        event_timestamp=pa.int64(),
        event_params=_PAIRS,
        user_properties=_PAIRS,
        items=pa.list_(_ITEM),
        app_info=_record("id", "version"),
        device=_record("category", web_info=_record("hostname", "browser")),
        geo=_record("country"),
        privacy_info=_record("analytics_storage"),
        collected_traffic_source=_record("gclid", "dclid", *(f"manual_{name}" for name in _CAMPAIGN)),
        session_traffic_source_last_click=_record(
            cross_channel_campaign=_record(*_CAMPAIGN, "default_channel_group"),
            manual_campaign=_record(*_CAMPAIGN),
            google_ads_campaign=_record("campaign_id"),
        ),
    )
)


def ga4_record(row):
    """GA4 has no slot for a boolean, an array or an object, and files server rows under the web."""
    return {
        "event_date": f"{row.day:%Y%m%d}",
        "event_timestamp": round(row.at.timestamp() * 1000) * 1000,
        "event_name": row.event,
        "user_id": row.user_id,
        "user_pseudo_id": row.device_id,
        "platform": row.source.replace("server", "web").upper() or None,
        "stream_id": "1",
        "event_params": _pairs(row.properties),
        "user_properties": _pairs(row.user_properties),
        "items": [_item(item) for item in row.items],
        "app_info": {"version": row.app_version},
    } | row.columns


def ga4_table(rows, without=()):
    """`without` names the columns that an older table lacks."""
    return pa.Table.from_pylist([ga4_record(row) for row in rows], GA4_SCHEMA).drop_columns(list(without))


def write_ga4(folder, rows, prefix="events_"):
    """A file per day, as BigQuery extracts JSON. Gives the tool's entry for audit.yaml."""
    folder.mkdir(parents=True, exist_ok=True)
    for day, held in by_day(rows).items():
        lines = (json.dumps(_extracted(ga4_record(row))) + "\n" for row in held)
        (folder / f"{prefix}{day:%Y%m%d}.json").write_text("".join(lines))
    return {"files": str(folder / "events_*.json")}


def load_ga4(loader, rows, prefix="events_", without=()):
    """A table per day. Gives the tool's entry for audit.yaml, whose warehouse is `prod`."""
    for day, held in by_day(rows).items():
        loader.load(f"{prefix}{day:%Y%m%d}", ga4_table(held, without))
    return {"warehouse": "prod", "dataset": loader.dataset}


def _pairs(values):
    return [{"key": key, "value": _slot(value)} for key, value in values.items()]


def _slot(value):
    if isinstance(value, bool | list | dict):
        return {"string_value": json.dumps(value)}
    return {{int: "int_value", float: "double_value"}.get(type(value), "string_value"): value}


def _item(item):
    own = {key: value for key, value in item.items() if key in _ITEM.names}
    return own | {"item_params": _pairs({key: value for key, value in item.items() if key not in own})}


def _extracted(value):
    """An extract quotes integers and leaves out nulls."""
    if isinstance(value, dict):
        return {key: _extracted(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [_extracted(inner) for inner in value]
    return str(value) if type(value) is int else value
