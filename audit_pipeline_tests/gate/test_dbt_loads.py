"""A build that is older than its source's latest load. Times are in hours before dbt.NOW."""

import json
from datetime import timedelta

import pytest

from audit_pipeline.gate.check_build import check_build, check_dbt_sources
from audit_pipeline.gate.verdict_draft import VerdictDraft
from audit_pipeline.outputs.records import BuildAttempt
from audit_pipeline_tests.support import dbt

RAW = dbt.source("orders", dbt.DAY_LIMIT)
ORDERS = dbt.model("orders", RAW)
WAS_STALE, NOT_SHOWN, TOO_OLD = "was past its freshness limit", "nothing shows", "is itself older"


def look(upload, built, loaded, checked, now=None, model=ORDERS, build=None):
    """The gate's reasons, for a source with a limit of 24 hours."""
    dbt.write_manifest(upload.folder, RAW, model)
    dbt.write_results(upload.folder, (model, "success"), hours_ago=built)
    status = "error" if loaded - checked > 24 else "pass"
    dbt.write_freshness(upload.folder, (RAW, status, loaded), hours_ago=checked)
    return reasons(upload, min(built, checked) if now is None else now, build, build_id=str(built))


def reasons(upload, now, build=None, build_id=""):
    upload.sections = {"dbt": {"target": "target"}}
    upload.configure(build=build or {"dbt": "target"}, models="orders", reads=None)
    with upload.run(dbt.NOW - timedelta(hours=now)) as run:
        case = VerdictDraft(run, "upload", run.now)
        check_build(case, lambda asset: BuildAttempt(build_id, ()))
        check_dbt_sources(case)
    return [reason.message for reason in case.reasons]


STORIES = {
    "freshness_then_build": ([(1, 3, 2)], None),
    "build_then_freshness": ([(5, 6, 1)], None),
    "load_times_ahead_of_the_clock": ([(2, 0.5, 3)], None),
    "stale_then_loaded": ([(5, 35, 5.1), (5, 2, 1)], WAS_STALE),
    "stale_then_loaded_at_once": ([(5, 35, 5.1), (5, 4.9, 4.8)], WAS_STALE),
    "stale_then_loaded_with_earlier_times": ([(5, 35, 4.9), (5, 6, 4)], WAS_STALE),
    "stale_then_loaded_and_built": ([(5, 35, 5.1), (5, 2, 1), (0.5, 2, 1)], None),
    "stale_then_loaded_and_built_unseen": ([(5, 35, 5.1), (1.5, 2, 1)], None),
    "daily_load_came_late": ([(26, 26.5, 25.5), (2, 1.7, 1.5)], WAS_STALE),
    "loaded_hours_later_and_never_seen_before": ([(5, 2, 1)], NOT_SHOWN),
    "fresh_when_built_and_loaded_again": ([(5, 6, 5.1), (5, 2, 1)], None),
    "no_build_for_days": ([(50, 51, 50.1), (50, 2, 1)], TOO_OLD),
    "continuous_and_checked_after_the_build": ([(1.1, 1.02, 1)], None),
    "continuous_every_day": ([(49.1, 49.02, 49), (25.1, 25.02, 25), (1.1, 1.02, 1)], None),
    "continuous_and_seen_seldom": ([(77, 73.02, 73), (5, 1.02, 1)], None),
}


@pytest.mark.parametrize(("looks", "refusal"), STORIES.values(), ids=STORIES)
def test_a_build_must_have_read_its_source_while_it_was_fresh(upload, looks, refusal):
    *_, found = [look(upload, *times) for times in looks]
    assert [refusal in reason for reason in found] == ([True] if refusal else [])


def test_a_held_build_stays_held_as_more_loads_come(upload):
    look(upload, 5, 35, 5.1)
    assert all(look(upload, 5, hours + 0.01, hours) for hours in (4.9, 4, 3, 3))


def test_a_view_reads_the_latest_load(upload):
    view = ORDERS | {"config": {"materialized": "view"}}
    look(upload, 5, 35, 5.1, model=view)
    assert look(upload, 5, 2, 1, model=view) == []


def test_a_model_counts_from_its_own_start_and_not_from_the_end_of_the_run(upload):
    look(upload, 5, 35, 5.1)
    assert look(upload, 1, 2, 0.5) == []
    path = upload.folder / "target/run_results.json"
    results = json.loads(path.read_text())
    results["results"][0]["timing"] = [{"started_at": (dbt.NOW - timedelta(hours=3)).isoformat()}]
    path.write_text(json.dumps(results))
    assert WAS_STALE in reasons(upload, 0)[0]


def test_a_dagster_asset_is_held_the_same_way(upload):
    asset = {"asset": "orders"}
    look(upload, 5, 35, 5.1, build=asset)
    assert WAS_STALE in look(upload, 5, 2, 1, build=asset)[0]
    assert look(upload, 0.5, 2, 1, build=asset) == []
