"""The controls and the gate's questions, on what a real dbt-duckdb writes."""

import os
import subprocess
from datetime import UTC, datetime
from textwrap import dedent

import duckdb
import pytest

from audit_pipeline.gate import verdict as gate
from audit_pipeline.outputs.dbt.artifacts import Artifacts
from audit_pipeline.outputs.dbt.readiness import freshness_doubts, latest_build, lineage_of
from audit_pipeline.project.config.controls import Dbt
from audit_pipeline_tests.support.controls import judge, said, severities
from audit_pipeline_tests.support.outputs import Upload

DBT = os.getenv("AUDIT_PIPELINE_TEST_DBT")
pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(not DBT, reason="AUDIT_PIPELINE_TEST_DBT does not name a dbt-duckdb executable"),
]

FILES = {
    "dbt_project.yml": "{name: shop, profile: shop, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}",
    "models/stg_orders.sql": "select * from {{ source('store', 'orders') }}",
    "models/conversions.sql": "select id, email, channel, amount::int as amount from {{ ref('stg_orders') }}",
    "models/buyers.sql": "select distinct id from {{ ref('stg_orders') }}",
    "tests/totals_agree.sql": """
        select 1 as gap where (select count(*) from {{ ref('conversions') }})
                           != (select count(*) from {{ ref('stg_orders') }})""",
    "models/schema.yml": """
        sources:
          - name: store
            schema: raw
            config: {loaded_at_field: loaded_at, freshness: {error_after: {count: 24, period: hour}}}
            tables: [{name: orders}]
        models:
          - name: conversions
            config: {materialized: table, meta: {owner: Dana}}
            columns:
              - {name: email, data_tests: [not_null, {unique: {config: {store_failures: true}}}]}
              - name: channel
                data_tests: [{accepted_values: {arguments: {values: [paid]}, config: {severity: warn}}}]
          - name: buyers
            config: {materialized: table, contract: {enforced: true}}
            columns: [{name: id, data_type: integer, constraints: [{type: primary_key}]}]""",
    "access.csv": "dataset,role,documentation\nmain,crm_admin,policy 7\nmain_dbt_test__audit,PUBLIC,",
}
OUTPUT = {
    "models": ["conversions", "buyers"],
    "reads": {"warehouse": "prod", "table": "main.conversions", "sla": "24h"},
}


class Shop:
    def __init__(self, folder):
        self.folder = folder
        for name, text in FILES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(dedent(text))

    def load(self, second_email="grace@example.com", amount="5", hours_ago=1):
        with duckdb.connect(self.folder / "shop.duckdb") as connection:
            connection.execute(
                """create schema if not exists raw;
                create or replace table raw.orders as
                select *, timezone('UTC', now()) - to_hours(?) as loaded_at
                from (values (1, 'ada@example.com', 'paid', '5'), (2, ?, 'new', ?))
                  as given(id, email, channel, amount)
                """,
                [hours_ago, second_email, amount],
            )

    def dbt(self, *arguments, succeeds=True):
        environment = os.environ | {"DBT_PROFILES_DIR": ".", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
        done = subprocess.run(
            [DBT, *arguments], cwd=self.folder, env=environment, capture_output=True, text=True
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return Artifacts(Dbt(target=self.folder / "target"))

    def refusals(self):
        upload = Upload(self.folder).configure(build={"dbt": "target"}, models="conversions", reads=None)
        with upload.run() as run:
            return [reason.message for reason in gate.judge(run, "upload").reasons]

    def judge(self, code):
        warehouses = {"prod": {"type": "duckdb", "path": "shop.duckdb"}}
        settings = {
            "dbt": {},
            "warehouses": warehouses,
            "access_lists": "access.csv",
            "now": datetime.now(UTC),
        }
        findings = judge(code, self.folder, OUTPUT, schema_changes={"store": "allow_all"}, **settings)
        assert "example.com" not in said(findings)
        return findings


def test_a_good_build_and_then_docs_generate(tmp_path):
    shop = Shop(tmp_path)
    shop.load()
    shop.dbt("build")
    artifacts = shop.dbt("source", "freshness")
    assert latest_build(artifacts, OUTPUT["models"]).problems == ()
    assert not freshness_doubts(
        artifacts, lineage_of(artifacts.manifest, OUTPUT["models"]), datetime.now(UTC)
    )
    assert severities(shop.judge("OPS-01")) == ["PASS", "PASS"]
    assert "accepted_values(channel) on conversions warns on 1 row. Dana owns it" in said(
        shop.judge("OPS-02")
    )
    assert "straight through stg_orders" in said(shop.judge("OPS-05"))

    assert "docs generate" in latest_build(shop.dbt("docs", "generate"), ["conversions"]).problems[0]
    assert severities(shop.judge("OPS-02")) == ["NOT CHECKED"]


def test_a_failing_test_a_stale_source_and_a_broken_model(tmp_path):
    shop = Shop(tmp_path)
    shop.load(second_email="ada@example.com", hours_ago=30)
    shop.dbt("build", succeeds=False)
    artifacts = shop.dbt("source", "freshness", succeeds=False)
    assert latest_build(artifacts, ["conversions"]).problems == (
        "The dbt test unique(email) on conversions failed on 1 row.",
    )
    assert latest_build(artifacts, ["buyers"]).problems == ()
    doubts = freshness_doubts(artifacts, lineage_of(artifacts.manifest, ["buyers"]), datetime.now(UTC))
    assert "store.orders is stale" in doubts[0].sentence
    assert severities(shop.judge("OPS-02")) == ["FAIL", "PASS", "WARN", "WARN"]
    assert {f.property: f.severity for f in shop.judge("OPS-08")} == {"email": "PASS", "unique_field": "FAIL"}

    shop.load(amount="ada@example.com")
    problems = latest_build(shop.dbt("build", succeeds=False), ["conversions"]).problems
    assert problems[0] == 'The dbt model conversions was not built: its status is "error".'
    assert "example.com" in (tmp_path / "target/run_results.json").read_text()
    assert severities(shop.judge("OPS-02")) == ["NOT CHECKED", "WARN"]


def test_a_build_on_a_stale_source_stays_held_when_the_next_build_dies_on_a_parse_error(tmp_path):
    shop = Shop(tmp_path)
    shop.load(hours_ago=30)
    shop.dbt("source", "freshness", succeeds=False)
    shop.dbt("build")
    assert "store.orders is stale" in shop.refusals()[0]

    shop.load(hours_ago=0)
    shop.dbt("source", "freshness")
    (tmp_path / "models/broken.sql").write_text("select {{ ref(")
    shop.dbt("build", succeeds=False)
    [refusal] = shop.refusals()
    assert "came before the latest load of the dbt source store.orders" in refusal

    (tmp_path / "models/broken.sql").unlink()
    shop.dbt("build")
    assert shop.refusals() == []

    shop.load(hours_ago=0)
    shop.dbt("source", "freshness")
    assert shop.refusals() == []


UNIT_TEST = """
    unit_tests:
      - name: keeps_ids
        model: buyers
        given: [{input: "ref('stg_orders')", rows: [{id: 1}]}]
        expect: {rows: [{id: 2}]}"""


def test_a_sample_an_empty_build_and_a_failed_unit_test(tmp_path):
    shop, target = Shop(tmp_path), tmp_path / "target"
    shop.load()
    assert "`--sample`" in latest_build(shop.dbt("build", "--sample", "3 days"), ["buyers"]).problems[0]

    shop.dbt("build", "--empty")
    # As dbt v2 writes it, without the flag.
    results = target / "run_results.json"
    results.write_text(results.read_text().replace('"empty": true', '"other": true'))
    assert "`--empty`" in latest_build(Artifacts(Dbt(target=target)), ["buyers"]).problems[0]

    (tmp_path / "models/unit.yml").write_text(dedent(UNIT_TEST))
    shop.dbt("run")
    results.rename(target / "run.json")
    shop.dbt("test", succeeds=False)
    saved = Artifacts(Dbt(target=target, run_results=[target / "run.json", results]))
    assert latest_build(saved, ["buyers"]).problems == ("The dbt unit test keeps_ids on buyers failed.",)
