"""Which runs of a schedule really happened, for OPS-03.

Ticks cannot tell: a missed one leaves no record, and one whose run crashed still reads SUCCESS.
"""

from datetime import UTC, datetime

from dagster import DagsterEventType, DagsterInstance, DagsterRunStatus, RunRecord, RunsFilter

MOST_RUNS = 5000


def scheduled_runs(instance: DagsterInstance, schedule: str) -> list[datetime] | None:
    """When the runs that did their work were due, oldest first. None when the instance cannot tell."""
    records = instance.get_run_records(RunsFilter(tags={"dagster/schedule_name": schedule}), limit=MOST_RUNS)
    if finished := [record for record in records if record.dagster_run.is_finished]:
        return sorted(_due(record) for record in finished if _completed(instance, record))
    return [] if not records and _is_switched_off(instance, schedule) else None


def _completed(instance: DagsterInstance, record: RunRecord) -> bool:
    """A blocking check that finds a defect fails its run, which still counts as completed."""
    run = record.dagster_run
    if run.status is DagsterRunStatus.FAILURE:
        checks = instance.get_records_for_run(
            run.run_id, of_type=DagsterEventType.ASSET_CHECK_EVALUATION, limit=1
        )
        return bool(checks.records)
    return run.status is DagsterRunStatus.SUCCESS


def _due(record: RunRecord) -> datetime:
    due = record.dagster_run.tags.get("dagster/scheduled_execution_time")
    return (datetime.fromisoformat(due) if due else record.create_timestamp).astimezone(UTC)


def _is_switched_off(instance: DagsterInstance, schedule: str) -> bool:
    """An instance that only the command line uses knows no schedule or sensor, and proves nothing."""
    states = instance.all_instigator_state() if instance.schedule_storage else []
    return bool(states) and not any(state.name == schedule and state.is_running for state in states)
