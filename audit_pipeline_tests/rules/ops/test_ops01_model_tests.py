"""OPS-01: tests on critical models."""

import pytest

from audit_pipeline_tests.support import dbt
from audit_pipeline_tests.support.controls import controls, judge, severities
from audit_pipeline_tests.support.dbt import generic

STAGED, REPS = dbt.model("stg_deals"), dbt.model("reps")
ORDERS, VISITS = dbt.model("fct_orders", STAGED), dbt.model("visits", STAGED)
JOINED = dbt.model("visits", STAGED, REPS, sql="select id from a join b using (rep)")
CONTRACT = {"contract": {"enforced": True}}
KEY_COLUMN = {"ID": {"constraints": [{"type": "primary_key"}, {"type": "not_null"}]}}
DBT = {"target": "target"}


def key(on, column="id"):
    return [generic("unique", on, column), generic("not_null", on, column)]


def link(on, to):
    return generic("relationships", on, "rep") | {"depends_on": {"nodes": [on["unique_id"], to["unique_id"]]}}


def pair(on):
    return generic("dbt_utils.unique_combination_of_columns", on, combination_of_columns=["id", "Line"])


@pytest.mark.parametrize(
    ("model", "tests", "severity", "words"),
    [
        (VISITS, key(VISITS), "PASS", "tests its grain (id)"),
        (ORDERS, [*key(ORDERS), generic("dbt_utils.equal_rowcount", ORDERS)], "PASS", "money"),
        (ORDERS, [*key(ORDERS), dbt.singular("totals_agree", ORDERS, STAGED)], "PASS", ""),
        (ORDERS, [*key(ORDERS), dbt.singular("is_positive", ORDERS)], "WARN", "reconciliation"),
        (ORDERS, [generic("not_null", ORDERS, "id")], "FAIL", "rows are unique"),
        (ORDERS, [generic("unique", ORDERS, "id", {"enabled": False}), key(ORDERS)[1]], "FAIL", "unique"),
        (VISITS, [generic("not_null", VISITS, "id")], "WARN", "rows are unique"),
        (VISITS, key(STAGED), "FAIL", "no test at all"),
        (VISITS, [pair(VISITS), generic("not_null", VISITS, "id")], "WARN", "a not_null test on line."),
        (
            VISITS,
            [pair(VISITS), *(generic("not_null", VISITS, c) for c in ("id", "line"))],
            "PASS",
            "id and line",
        ),
        (VISITS, [generic("unique", VISITS, "email"), *key(VISITS)], "PASS", "(id)"),
        (
            VISITS,
            [generic("unique", VISITS, "concat(id, '-', cast(n as string))"), key(VISITS)[1]],
            "WARN",
            "lacks a not_null test on n.",
        ),
        (VISITS, [generic("dbt_constraints.primary_key", VISITS, column_names=["id"])], "PASS", ""),
        (JOINED, key(JOINED), "WARN", "relationships"),
        (JOINED, [*key(JOINED), link(STAGED, REPS)], "PASS", ""),
        (JOINED, [*key(JOINED), link(STAGED, ORDERS)], "WARN", "relationships"),
        (JOINED, [*key(JOINED), generic("relationships", JOINED, "rep")], "PASS", ""),
        (dbt.model("visits", columns=["Channel"]), key(VISITS), "WARN", "accepted_values test on channel"),
        (
            dbt.model("visits", columns=["channel"]),
            [*key(VISITS), generic("accepted_values", VISITS, "channel")],
            "PASS",
            "",
        ),
    ],
)
def test_coverage(tmp_path, model, tests, severity, words):
    dbt.write_manifest(tmp_path, STAGED, REPS, model, *tests)
    [finding] = judge("OPS-01", tmp_path, {"models": model["name"]}, dbt=DBT)
    assert (finding.severity, finding.tool, finding.property) == (severity, "upload", model["name"])
    assert words in finding.message


@pytest.mark.parametrize(
    ("adapter", "config", "severity"),
    [
        ("duckdb", CONTRACT, "WARN"),
        ("bigquery", CONTRACT, "FAIL"),
        ("duckdb", {}, "FAIL"),
        ("duckdb", CONTRACT | {"materialized": "view"}, "FAIL"),
    ],
)
def test_a_key_constraint_counts_only_where_it_is_enforced(tmp_path, adapter, config, severity):
    dbt.write_manifest(tmp_path, dbt.model("fct_orders", columns=KEY_COLUMN, config=config), adapter=adapter)
    [finding] = judge("OPS-01", tmp_path, {"models": "fct_orders"}, dbt=DBT)
    assert finding.severity == severity
    assert ("does not enforce" in finding.message) == (severity == "FAIL")


@pytest.mark.parametrize(
    ("output", "settings", "expected"),
    [
        ({"models": "visits"}, {}, ["WARN"]),
        ({"models": "visits"}, {"counts_as": {"key": "acme.is_key"}}, ["PASS"]),
        ({"money_models": "visits"}, {}, ["FAIL"]),
        ({"models": "fct_orders", "money_models": []}, {}, ["PASS"]),
        ({"models": "fct_orders", "money_models": [], "categories": "tier"}, {}, ["WARN"]),
        ({"models": ["fct_order", "crm.deals"]}, {}, ["N/A", "NOT CHECKED"]),
        ({"reads_raw_tables": True}, {}, ["N/A"]),
        ({}, {}, ["NOT CHECKED"]),
        ({"reads": {"warehouse": "prod", "table": "acme.MARTS.visits"}}, {}, ["WARN"]),
        ({"reads": {"warehouse": "prod", "table": "raw.deals"}}, {}, ["N/A"]),
        ({"reads": {"warehouse": "prod", "table": "elsewhere.visits"}}, {}, ["NOT CHECKED"]),
    ],
)
def test_which_models_and_tests_count(tmp_path, output, settings, expected):
    nodes = [VISITS, generic("acme.is_key", VISITS, "id"), ORDERS, *key(ORDERS), dbt.source("deals")]
    dbt.write_manifest(tmp_path, *nodes)
    warehouses = {"prod": {"type": "duckdb", "path": "unused.duckdb"}}
    assert (
        severities(judge("OPS-01", tmp_path, output, dbt=DBT | settings, warehouses=warehouses)) == expected
    )


def test_the_builds_own_artifacts_need_no_dbt_section(tmp_path):
    dbt.write_manifest(tmp_path, VISITS, *key(VISITS))
    assert severities(judge("OPS-01", tmp_path, {"models": "visits", "build": {"dbt": "target"}})) == ["PASS"]


@pytest.mark.parametrize(("sections", "faults"), [({}, 0), ({"dbt": DBT}, 1)])
def test_absent_artifacts_are_a_fault_only_when_configured(tmp_path, sections, faults):
    with controls(tmp_path, {"models": "visits"}, **sections) as evidence:
        assert evidence.piece("results").reason == evidence.piece("critical").reason
        assert len(evidence.faults()) == faults
