"""Test events as Segment and RudderStack load them: `tracks`, and a table for each event."""

import re
from collections import defaultdict
from datetime import timedelta

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

LIBRARIES = {
    "segment": {"web": "analytics.js", "ios": "analytics-swift", "android": "analytics-kotlin"}
    | {"server": "@segment/analytics-node"},
    "rudderstack": {"web": "RudderLabs JavaScript SDK", "ios": "rudder-ios-library"}
    | {"android": "com.rudderstack.android.sdk.core", "server": "rudder-analytics-python"},
}


def tables_of(rows, vendor="segment"):
    """By name. Events named `pages`, `screens`, `identifies` and `groups` are those calls."""
    records = defaultdict(list)
    for row in rows:
        slug = re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", row.event).lower()
        received = row.columns.get("received_at", row.at + timedelta(seconds=1))
        common = {
            "id": row.message_id,
            "user_id": row.user_id,
            "anonymous_id": row.device_id,
            **dict.fromkeys(("timestamp", "original_timestamp", "sent_at"), row.at),
            **dict.fromkeys(("received_at", "uuid_ts"), received),
            "context_library_name": LIBRARIES[vendor].get(row.source),
            "context_app_version": row.app_version,
            "_PARTITIONTIME": received.replace(hour=0, minute=0, second=0, microsecond=0),
        }
        common |= {"channel": "web"} if vendor == "rudderstack" else {}
        if slug not in ("pages", "screens", "identifies", "groups"):
            common |= {"event": slug, "event_text": row.event}
            records["tracks"].append(common | row.columns)
        is_escaped = slug[0].isdigit() or slug in ("order", "select")
        records["_" * is_escaped + slug].append(row.properties | common | row.columns)
    return {name: _table(held) for name, held in records.items()}


def write_segment(folder, rows, vendor="segment", suffix="parquet", without=()):
    """A file per table. Gives the tool's entry for audit.yaml."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables_of(rows, vendor).items():
        if name not in without:
            write_table(folder / f"{name}.{suffix}", table.drop_columns("_PARTITIONTIME"))
    return {"type": vendor, "files": str(folder / f"*.{suffix}")}


def write_table(path, table):
    if path.suffix == ".parquet":
        pq.write_table(table, path)
        return
    with duckdb.connect() as duck:
        duck.register("given", table)
        duck.execute(f"COPY given TO '{path}'")


def load_segment(loader, rows, vendor="segment", dataset=None, without=()):
    """On BigQuery the tables are partitioned by the day of loading. The warehouse is `prod`."""
    for name, table in tables_of(rows, vendor).items():
        if name not in without:
            loader.load(name, table, partition_by="_PARTITIONTIME", dataset=dataset)
    return {"type": vendor, "warehouse": "prod", "dataset": dataset or loader.dataset}


def _table(records):
    """A column appears with its first value."""
    names = dict.fromkeys(key for record in records for key, value in record.items() if value is not None)
    return pa.table({name: [record.get(name) for record in records] for name in names})
