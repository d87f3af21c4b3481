"""The demo's revenue dashboard, whose controls have gaps."""

import json
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from audit_pipeline.demo.company import Message
from audit_pipeline.demo.exports import write_csv

_CHANNELS = {"(none)": "Direct", "organic": "Organic Search", "cpc": "Paid Search", "email": "Email"}
_CHECK_HOURS = 12  # as the cron line in files/audit.yaml


def write(folder: Path, sent: Sequence[Message], as_of: date) -> None:
    now = min(datetime.now(UTC), datetime.combine(as_of, time.max, UTC))
    last_check = now.replace(hour=now.hour - now.hour % _CHECK_HOURS, minute=0, second=0, microsecond=0)
    (folder / "data/dbt").mkdir(parents=True)
    _write_revenue(folder / "data/fct_revenue.csv", sent, last_check)
    _write_dbt(folder / "data/dbt", last_check)
    # The scheduler was down for the third run from the end.
    runs = [(last_check - timedelta(hours=_CHECK_HOURS * back),) for back in range(10) if back != 2]
    write_csv(folder / "data/dbt/runs.csv", "started_at", runs)


def _write_revenue(path: Path, sent: Sequence[Message], loaded_at: datetime) -> None:
    """The mapping knows four media, and each buyer's address was left in."""
    orders = {message.id: message for message in sent if message.event == "Order Completed"}
    rows = [
        (key, medium, _CHANNELS.get(medium.lower(), "Other"), f"buyer{number}@example.com", loaded_at)
        for number, (key, order) in enumerate(orders.items())
        if (medium := order.visit.arrival.medium)
    ]
    write_csv(path, "order_id medium channel email loaded_at", rows)


def _write_dbt(folder: Path, built_at: datetime) -> None:
    """As much of dbt's artifacts as the audit reads. Nothing tests the grain, and one test fails."""
    source = {"unique_id": "source.shop.segment.orders", "name": "orders", "source_name": "segment"}
    model = {"unique_id": "model.shop.fct_revenue", "name": "fct_revenue"}
    test = {"unique_id": "test.shop.accepted_values_channel", "name": "accepted_values_channel"}
    nodes: list[dict[str, Any]] = [
        model | {"resource_type": "model", "depends_on": {"nodes": [source["unique_id"]]}},
        test
        | {"resource_type": "test", "attached_node": model["unique_id"]}
        | {"test_metadata": {"name": "accepted_values", "kwargs": {"column_name": "channel"}}},
    ]
    manifest = {
        "nodes": {node["unique_id"]: node for node in nodes},
        "sources": {source["unique_id"]: source | {"resource_type": "source"}},
    }
    results = [
        {"unique_id": model["unique_id"], "status": "success"},
        {"unique_id": test["unique_id"], "status": "fail", "failures": 1},
    ]
    for name, schema, content in (
        ("manifest", "manifest/v12", manifest),
        ("run_results", "run-results/v6", {"results": results, "args": {"which": "build"}}),
    ):
        metadata = {
            "dbt_schema_version": f"https://schemas.getdbt.com/dbt/{schema}.json",
            "generated_at": built_at.isoformat(),
        }
        text = json.dumps({"metadata": metadata, **content}, indent=2)
        (folder / f"{name}.json").write_text(text, encoding="utf-8")
