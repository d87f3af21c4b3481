"""The demo's revenue dashboard, whose controls have gaps, and the registers that all its outputs share."""

import json
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from audit_pipeline.demo.company import Message
from audit_pipeline.demo.exports import write_csv
from audit_pipeline.demo.outputs import SYNCS

BOARD = "revenue_board"
_CHANNELS = {"(none)": "Direct", "organic": "Organic Search", "cpc": "Paid Search", "email": "Email"}
_CHECK_HOURS = 12


def write(folder: Path, sent: Sequence[Message], as_of: date) -> dict[str, Any]:
    """Gives its sections of audit.yaml."""
    now = min(datetime.now(UTC), datetime.combine(as_of, time.max, UTC))
    last_check = now.replace(hour=now.hour - now.hour % _CHECK_HOURS, minute=0, second=0, microsecond=0)
    (folder / "data/dbt").mkdir(parents=True)
    _write_revenue(folder / "data/fct_revenue.csv", sent, last_check)
    _write_dbt(folder / "data/dbt", last_check)
    _write_registers(folder, as_of)
    # The scheduler was down for the third run from the end.
    runs = [(last_check - timedelta(hours=_CHECK_HOURS * back),) for back in range(10) if back != 2]
    write_csv(folder / "data/dbt/runs.csv", "started_at", runs)
    # It has no `label_file`, so its readers are never told that it is stale.
    board = {
        "kind": "dashboard",
        "owner": "finance@example.com",
        "models": "fct_revenue",
        "reads": {
            "files": "data/fct_revenue.csv",
            "loaded_at": "loaded_at",
            "sla": "24h",
            "grain": "order_id",
        },
        "categories": [{"column": "channel", "raw_column": "medium"}],
        "external_checks": {"cron": f"0 */{_CHECK_HOURS} * * *", "run_log": "data/dbt/runs.csv"},
    }
    return {
        "outputs": {BOARD: board},
        "dbt": {"target": "data/dbt"},
        "schema_changes": {"segment": "allow_all"},
        "owner_register": "owners.csv",
        "api_calendar": "api-calendar.csv",
        "access_lists": "access.csv",
    }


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


def _write_registers(folder: Path, as_of: date) -> None:
    """The dashboard has no backup, an API version is about to end, and all staff can read the addresses."""
    syncs = list(SYNCS)
    owners = [(name, "", "data@example.com") for name in syncs]
    owners.append(("segment", "data@example.com", "product@example.com"))
    write_csv(folder / "owners.csv", "name owner backup", owners)
    jobs = [
        ("ad_uploads", "Ads API", "v9", as_of + timedelta(days=300), "|".join(syncs)),
        ("spend_import", "Social API", "v4", as_of + timedelta(days=40), BOARD),
    ]
    write_csv(folder / "api-calendar.csv", "job api version sunset outputs", jobs)
    grants = [("fct_revenue", "all_staff"), *((name, "growth_team") for name in syncs)]
    write_csv(folder / "access.csv", "dataset role", grants)
