"""Small dbt artifacts, in the shape that dbt writes them."""

import json
from datetime import UTC, datetime, timedelta

NOW = datetime(2026, 11, 1, 9, 30, tzinfo=UTC)
DAY_LIMIT = {"error_after": {"count": 24, "period": "hour"}}


def model(name, *parents, sql="select id from somewhere", columns=(), config=None, **fields):
    return {
        "unique_id": f"model.shop.{name}",
        "resource_type": "model",
        "name": name,
        "alias": name,
        "schema": "marts",
        "package_name": "shop",
        "raw_code": sql,
        "columns": columns if isinstance(columns, dict) else {column: {} for column in columns},
        "config": {"materialized": "table"} | (config or {}),
        "depends_on": {"nodes": [parent["unique_id"] for parent in parents]},
    } | fields


def source(name, freshness=None, **fields):
    return {
        "unique_id": f"source.shop.crm.{name}",
        "resource_type": "source",
        "name": name,
        "identifier": name,
        "schema": "raw",
        "source_name": "crm",
        "package_name": "shop",
        "freshness": freshness,
    } | fields


def generic(name, on, column=None, config=None, **arguments):
    alias = f"{name}_{on['name']}_{column}"
    namespace, _, short = name.rpartition(".")
    arguments |= {"column_name": column} if column else {}
    return {
        "unique_id": f"test.shop.{alias}",
        "resource_type": "test",
        "name": alias,
        "alias": alias,
        "schema": "marts_dbt_test__audit",
        "attached_node": on["unique_id"],
        "config": {"severity": "ERROR"} | (config or {}),
        "depends_on": {"nodes": [on["unique_id"]]},
        "test_metadata": {"name": short, "namespace": namespace or None, "kwargs": arguments},
    }


def singular(name, *parents):
    depends_on = {"nodes": [parent["unique_id"] for parent in parents]}
    return {"unique_id": f"test.shop.{name}", "resource_type": "test", "name": name, "depends_on": depends_on}


def unit(name, on):
    return singular(name, on) | {"unique_id": f"unit_test.shop.{name}", "resource_type": "unit_test"}


def write_manifest(folder, *nodes, adapter="bigquery"):
    parts = {"nodes": {}, "sources": {}, "unit_tests": {}}
    for node in nodes:
        parts.get(f"{node['resource_type']}s", parts["nodes"])[node["unique_id"]] = node
    metadata = _metadata("manifest/v12", NOW) | {"adapter_type": adapter, "project_name": "shop"}
    _write(folder / "target/manifest.json", metadata=metadata, **parts)


def write_results(folder, *results, hours_ago=1, name="run_results.json", sql="", **args):
    """Each result is a node, its status and optionally its failing rows."""
    rows = [
        {"unique_id": node["unique_id"], "status": status, "failures": next(iter(failures), None)}
        | {"message": "Bad value ada@example.com", "compiled_code": f"select 'ada@example.com' {sql}"}
        for node, status, *failures in results
    ]
    metadata = _metadata("run-results/v6", NOW - timedelta(hours=hours_ago)) | {"invocation_id": name}
    _write(folder / "target" / name, metadata=metadata, results=rows, args={"which": "build"} | args)


def write_freshness(folder, *results, name="sources.json", hours_ago=0):
    """Each result is a source, its status and the hours since its load."""
    rows = [
        {"unique_id": node["unique_id"], "status": status}
        | ({"max_loaded_at": (NOW - timedelta(hours=age)).isoformat(), "criteria": DAY_LIMIT} if age else {})
        for node, status, age in results
    ]
    schema = "sources/v3" if name == "sources.json" else "freshness/v0"
    _write(
        folder / "target" / name, metadata=_metadata(schema, NOW - timedelta(hours=hours_ago)), results=rows
    )


def _metadata(schema, time):
    return {
        "dbt_schema_version": f"https://schemas.getdbt.com/dbt/{schema}.json",
        "generated_at": time.isoformat(),
    }


def _write(path, **content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content))
