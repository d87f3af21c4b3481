"""What Dagster knows of the latest attempt to build one of the user's own assets.

Nothing in its public API tells of an attempt that made nothing, so tests pin what is read here.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

import dagster as dg

from audit_pipeline.outputs.build import AssetBuilds
from audit_pipeline.outputs.records import BuildAttempt

MOST_LATER_RUNS = 200


def asset_builds(instance: dg.DagsterInstance) -> AssetBuilds:
    return partial(_latest_attempt, instance)


def _latest_attempt(instance: dg.DagsterInstance, asset: str) -> BuildAttempt:
    key = dg.AssetKey.from_user_string(asset)
    if not (records := instance.get_asset_records([key])):
        hint = " DAGSTER_HOME is not set, so no earlier run can be seen." if instance.is_ephemeral else ""
        return BuildAttempt("", (f"Dagster has no build of {asset} on record.{hint}",))
    entry = records[0].asset_entry
    made = entry.last_materialization_record
    if made is None or (entry.last_run_id or "") != made.run_id:
        problem = f"The latest run to build {asset} failed, skipped it or is still running."
        return BuildAttempt(entry.last_run_id or "", (problem,))
    problems = list(_check_problems(instance, key, made.run_id)) if made.run_id else []
    problems += _later_check_problems(instance, key, made)
    if made.partition_key:
        problems += _partition_problems(instance, key)
    return BuildAttempt(f"{made.run_id}#{made.storage_id}", tuple(dict.fromkeys(problems)))


def _partition_problems(instance: dg.DagsterInstance, key: dg.AssetKey) -> Iterator[str]:
    """A backfill of an older day says nothing of the newest."""
    storage = instance.event_log_storage
    unbuilt = storage.get_latest_asset_partition_materialization_attempts_without_materializations(key)
    if (newest := max({*unbuilt, *instance.get_materialized_partitions(key)})) in unbuilt:
        yield f"The latest run to build {newest} of {key.to_user_string()} failed or is still running."


def _check_problems(instance: dg.DagsterInstance, key: dg.AssetKey, run_id: str) -> Iterator[str]:
    """A dbt model is materialized before its tests run, and stays so when they fail."""
    planned = instance.all_logs(run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION_PLANNED)
    checks = {event.get_dagster_event().asset_check_planned_data.asset_check_key for event in planned}
    for check in sorted(check for check in checks if check.asset_key == key):
        if not (latest := instance.get_latest_asset_check_evaluation_record(check)):
            continue
        name = f"The check {check.name} on {key.to_user_string()}"
        # Until a check has ended, this is the event that planned it.
        if isinstance(result := latest.evaluation, dg.AssetCheckEvaluation):
            if not result.passed and result.severity is dg.AssetCheckSeverity.ERROR:
                yield f"{name} failed."
        elif not ((run := instance.get_run_by_id(latest.run_id)) and run.is_success):
            yield f"{name} has not run to its end. If it shares a run with the sync, make it blocking."


def _later_check_problems(
    instance: dg.DagsterInstance, key: dg.AssetKey, made: dg.EventLogRecord
) -> Iterator[str]:
    """Checks often have a job of their own. Dagster cannot list an asset's, so later runs are looked through."""
    # SQLite rounds a run's times down to a second.
    since = datetime.fromtimestamp(made.timestamp, UTC) - timedelta(seconds=1)
    events = [
        event
        for run in instance.get_run_ids(dg.RunsFilter(updated_after=since), limit=MOST_LATER_RUNS)
        for event in instance.all_logs(run, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        if event.timestamp >= made.timestamp
    ]
    in_order = sorted(events, key=lambda event: event.timestamp)
    results = [event.get_dagster_event().asset_check_evaluation_data for event in in_order]
    for name, result in {result.check_name: result for result in results if result.asset_key == key}.items():
        if not result.passed and result.severity is dg.AssetCheckSeverity.ERROR:
            yield f"The check {name} on {key.to_user_string()} failed."
