import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.outputs.dbt import files
from audit_pipeline.outputs.dbt.artifacts import Artifacts
from audit_pipeline.outputs.dbt.manifest import Manifest
from audit_pipeline.outputs.dbt.model_sql import shape_of
from audit_pipeline.outputs.dbt.readiness import (
    freshness_doubts,
    has_freshness_limit,
    latest_build,
    lineage_of,
)
from audit_pipeline.outputs.dbt.results import Freshness, RunResults, latest_outcomes
from audit_pipeline.project.config.controls import Dbt
from audit_pipeline_tests.support import dbt
from audit_pipeline_tests.support.samples import SAMPLES, needs_samples

DEALS = dbt.source("deals", dbt.DAY_LIMIT)
TICKETS = dbt.source("tickets", dbt.DAY_LIMIT)
STAGED = dbt.model("stg_deals", DEALS, dbt.source("owners"))
WON = dbt.model("won", STAGED, sql="select id from deals where email != 'ada@example.com'")
OTHER = dbt.model("support", TICKETS)
UNIQUE = dbt.generic("unique", WON, "id")
LISTED = dbt.generic("accepted_values", WON, "rep", {"severity": "Warn"}, values=["ada@example.com"])
UPSTREAM = dbt.generic("not_null", STAGED, "id")
UNIT = dbt.unit("adds_up", WON)
GOOD = [(WON, "success"), (UNIQUE, "pass")]


@pytest.fixture
def artifacts(tmp_path):
    dbt.write_manifest(
        tmp_path, DEALS, TICKETS, dbt.source("owners"), STAGED, WON, OTHER, UNIQUE, LISTED, UPSTREAM, UNIT
    )
    return Artifacts(Dbt(target=tmp_path / "target"))


@pytest.mark.parametrize(
    ("results", "args", "problem"),
    [
        (GOOD, {}, None),
        ([(WON, "Success"), (UNIQUE, "PASS"), (LISTED, "warn", 3)], {}, None),
        ([*GOOD, (OTHER, "error")], {}, None),
        ([(WON, "error"), (UNIQUE, "skipped")], {}, 'won was not built: its status is "error"'),
        ([(WON, "partial success"), (UNIQUE, "pass")], {}, "partial success"),
        ([(WON, "success"), (UNIQUE, "fail", 12)], {}, "unique(id) on won failed on 12 rows"),
        ([(WON, "success"), (UNIQUE, "skipped")], {}, "unique(id) has not run"),
        ([*GOOD, (UPSTREAM, "fail", 1)], {}, "on stg_deals failed on 1 row."),
        ([*GOOD, (STAGED, "error")], {}, "stg_deals was not built"),
        ([(WON, "success")], {"which": "run"}, "unique(id) has not run"),
        ([(UNIQUE, "pass")], {"which": "test"}, "`dbt test`, which built none"),
        ([(WON, "success"), (UNIQUE, "success")], {"which": "generate"}, "`dbt docs generate`"),
        ([(WON, "success"), (UNIQUE, "success")], {"which": None}, "built none"),
        (GOOD, {"empty": True}, "won was built with `--empty`"),
        (GOOD, {"sample": {"start": "2026-10-29T00:00:00", "end": "2026-11-01T00:00:00"}}, "with `--sample`"),
        (GOOD, {"sample": None, "empty": False}, None),
        (GOOD, {"sql": 'from (select * from "db"."deals" where false limit 0)'}, "with `--empty`"),
        (GOOD, {"sql": "from (select * from deals where false limit 0)", "empty": False}, None),
        ([*GOOD, (UNIT, "pass")], {}, None),
        ([*GOOD, (UNIT, "fail", 1)], {}, "unit test adds_up on won failed."),
    ],
)
def test_a_build_holds_only_when_its_models_and_their_tests_succeeded(
    tmp_path, artifacts, results, args, problem
):
    dbt.write_results(tmp_path, *results, **args)
    build = latest_build(artifacts, ["won"])
    assert [problem in found for found in build.problems] == ([True] if problem else [])
    assert build.id == "run_results.json"


def test_with_no_model_named_every_model_of_the_run_counts(tmp_path, artifacts):
    dbt.write_results(tmp_path, *GOOD, (OTHER, "error"))
    assert len(latest_build(artifacts, []).problems) == 1


def test_a_named_model_that_the_run_left_out_is_not_built(tmp_path, artifacts):
    dbt.write_results(tmp_path, *GOOD)
    assert "support is not in the latest run" in latest_build(artifacts, ["won", "support"]).problems[0]


@pytest.mark.parametrize(("tested_hours_ago", "problems"), [(1, 0), (3, 1)])
def test_saved_results_count_only_tests_that_ran_after_the_build(
    tmp_path, artifacts, tested_hours_ago, problems
):
    dbt.write_results(tmp_path, (WON, "success"), name="run.json", hours_ago=2, which="run")
    dbt.write_results(tmp_path, (UNIQUE, "pass"), name="test.json", hours_ago=tested_hours_ago, which="test")
    target = tmp_path / "target"
    build = latest_build(
        Artifacts(Dbt(target=target, run_results=[target / "test.json", target / "run.json"])), ["won"]
    )
    assert (build.id, len(build.problems)) == ("run.json", problems)


def test_a_unit_test_that_fails_in_dbt_test_after_dbt_run(tmp_path, artifacts):
    dbt.write_results(tmp_path, (WON, "success"), name="run.json", hours_ago=2, which="run")
    dbt.write_results(tmp_path, (UNIQUE, "pass"), (UNIT, "fail", 1), name="test.json", which="test")
    target = tmp_path / "target"
    saved = Artifacts(Dbt(target=target, run_results=[target / "run.json", target / "test.json"]))
    assert latest_build(saved, ["won"]).problems == ("The dbt unit test adds_up on won failed.",)


@pytest.mark.parametrize("models", [["won"], []])
@pytest.mark.parametrize(
    ("materialized", "status", "problems"),
    [("ephemeral", "skipped", 0), ("ephemeral", "error", 1), ("table", "skipped", 1)],
)
def test_only_an_ephemeral_model_may_be_skipped(tmp_path, artifacts, models, materialized, status, problems):
    dbt.write_manifest(tmp_path, STAGED | {"config": {"materialized": materialized}}, WON, UNIQUE)
    dbt.write_results(tmp_path, (STAGED, status), *GOOD)
    assert len(latest_build(artifacts, models).problems) == problems


@pytest.mark.parametrize("models", [["won"], []])
@pytest.mark.parametrize(
    ("freshness", "has_limit"),
    [
        (dbt.DAY_LIMIT, True),
        ({"warn_after": {"count": 1, "period": "day"}}, False),
        ({"error_after": {"count": None, "period": None}}, False),
        (None, False),
    ],
)
def test_only_error_after_behind_the_models_is_a_limit(tmp_path, artifacts, models, freshness, has_limit):
    dbt.write_manifest(tmp_path, dbt.source("deals", freshness), STAGED, WON, TICKETS, OTHER)
    dbt.write_results(tmp_path, (WON, "success"))
    assert has_freshness_limit(artifacts, models) == has_limit


def test_a_misspelt_model_is_an_error_with_a_suggestion(tmp_path, artifacts):
    dbt.write_results(tmp_path, *GOOD)
    with pytest.raises(SourceError, match='Did you mean "support"'):
        latest_build(artifacts, ["suport"])


@pytest.mark.parametrize("name", ["sources.json", "freshness.json"])
@pytest.mark.parametrize(
    ("results", "problem"),
    [
        ([(DEALS, "Pass", 2), (TICKETS, "Error", 99)], None),
        ([(DEALS, "warn", 24)], None),
        ([(DEALS, "Error", 25)], "crm.deals is stale: it was last loaded at 2026-10-31 08:30 UTC"),
        ([(DEALS, "pass", 25)], "now past its freshness limit"),
        ([(DEALS, "runtime error", None)], "could not check"),
        ([(TICKETS, "pass", 1)], "its query failed or it was not selected"),
    ],
)
def test_only_the_sources_behind_a_model_must_be_fresh(tmp_path, artifacts, name, results, problem):
    dbt.write_freshness(tmp_path, *results, name=name)
    found = stale_sources(artifacts, ["won"], dbt.NOW)
    assert [problem in each for each in found] == ([True] if problem else [])


def stale_sources(artifacts, models, now):
    return [one.sentence for one in freshness_doubts(artifacts, lineage_of(artifacts.manifest, models), now)]


def test_freshness_that_was_never_checked_is_not_fresh(artifacts):
    assert "run `dbt source freshness`" in stale_sources(artifacts, ["won"], dbt.NOW)[0]


def test_the_newer_freshness_file_wins(tmp_path, artifacts):
    dbt.write_freshness(tmp_path, (DEALS, "pass", 2), hours_ago=1)
    dbt.write_freshness(tmp_path, (DEALS, "Error", 30), name="freshness.json")
    assert "is stale" in stale_sources(artifacts, ["won"], dbt.NOW)[0]


def test_no_sql_message_or_listed_value_is_kept(tmp_path, artifacts):
    dbt.write_results(tmp_path, *GOOD)
    assert "example.com" not in repr([artifacts.manifest, artifacts.runs])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "is not a whole JSON object"),
        (lambda text: "[]", "is not a whole JSON object"),
        (lambda text: text.replace("manifest/v12", "catalog/v1"), "is not a dbt manifest file"),
        (lambda text: text.replace("/v12", "/v6"), "v7 to v12 can be read. Upgrade dbt."),
        (lambda text: text.replace("/v12", "/v13"), "Upgrade audit-pipeline."),
        (
            lambda text: text.replace('"name": "won"', '"name": ["ada@example.com"]'),
            "at nodes.model.shop.won.name",
        ),
    ],
)
def test_a_damaged_artifact_is_named_with_its_cause(tmp_path, artifacts, damage, cause):
    path = tmp_path / "target/manifest.json"
    path.write_text(damage(path.read_text()))
    with pytest.raises(SourceError) as error:
        Manifest.read(path)
    assert cause in str(error.value)
    assert "example.com" not in str(error.value)


def test_an_artifact_past_the_size_limit_is_refused(tmp_path, artifacts, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 100)
    with pytest.raises(SourceError, match="larger than the limit of 100 bytes"):
        Manifest.read(tmp_path / "target/manifest.json")


def test_a_bare_name_means_the_latest_version_in_the_project_itself(tmp_path):
    versions = [
        dbt.model("won", unique_id=f"model.shop.won.v{v}", version=v, latest_version=2) for v in (1, 2)
    ]
    dbt.write_manifest(tmp_path, dbt.model("won", unique_id="model.kit.won", package_name="kit"), *versions)
    manifest = Manifest.read(tmp_path / "target/manifest.json")
    found = [manifest.find(name).unique_id for name in ("WON", "won.v1", "kit.won")]
    assert found == ["model.shop.won.v2", "model.shop.won.v1", "model.kit.won"]


@pytest.mark.parametrize(
    ("sql", "joins", "passes_every_column"),
    [
        ("select * from {{ source('a', 'b') }}", False, True),
        ("SELECT id, d.* FROM d -- join later", False, True),
        ("select {{ dbt_utils.star(from=source('a', 'b')) }} from x", False, True),
        ("with s as (select * from x), r as (select a, b * 2 as c from s) select * from r", False, False),
        ("select count(*) from x /* select * from y join z */", False, False),
        ("select a from x LEFT JOIN y using (a)", True, False),
        ("select a, 'join us' from x cross join  unnest(items)", False, False),
    ],
)
def test_the_shape_of_a_models_sql(sql, joins, passes_every_column):
    shape = shape_of(sql)
    assert (shape.joins, shape.passes_every_column) == (joins, passes_every_column)


@needs_samples
@pytest.mark.parametrize("name", ["manifest-v7.json", "manifest-v12.json"])
def test_a_real_relationships_test_belongs_to_the_model_that_refers(name):
    manifest = Manifest.read(SAMPLES / "dbt" / name)
    tests = {
        model: set(map(str, manifest.tests_on(manifest.find(model)))) for model in ("orders", "stg_customers")
    }
    assert {"unique(order_id)", "relationships(customer_id)"} <= tests["orders"]
    assert "relationships(customer_id)" not in tests["stg_customers"] | set(
        map(str, manifest.tests_on(manifest.find("customers")))
    )


@needs_samples
def test_a_real_unit_test_belongs_to_its_model():
    manifest = Manifest.read(SAMPLES / "dbt/manifest-v12.json")
    [test] = manifest.unit_tests_on(manifest.find("stg_locations"))
    assert str(test) == "test_does_location_opened_at_trunc_to_date"


@needs_samples
@pytest.mark.parametrize(
    ("name", "ran", "failed"), [("v4-build", 29, 1), ("v6-build", 61, 0), ("v6-docs-generate", 0, 0)]
)
def test_real_run_results(name, ran, failed):
    outcomes = latest_outcomes([RunResults.read(SAMPLES / "dbt" / f"run_results-{name}.json")]).values()
    assert (len(outcomes), sum(outcome.failed for outcome in outcomes)) == (ran, failed)


@needs_samples
@pytest.mark.parametrize(("name", "status"), [("sources-v3.json", "error"), ("freshness-v0.json", "pass")])
def test_real_freshness(name, status):
    [result] = Freshness.read(SAMPLES / "dbt" / name).results
    assert (result.status, result.criteria.error_after.limit.days) == (status, 1)
