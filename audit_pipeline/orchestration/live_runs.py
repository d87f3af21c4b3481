"""Keeps a schedule from piling runs on one that has not finished."""

from datetime import UTC, datetime

import dagster as dg

from audit_pipeline.audit.step_store import LONGEST_RUN

_LIVE = (
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
)


def unless_live(
    instance: dg.DagsterInstance, job: str, request: dg.RunRequest
) -> dg.RunRequest | dg.SkipReason:
    # A run that was killed can stay STARTED for ever, and must not silence every later night.
    since = datetime.now(UTC) - LONGEST_RUN
    live = instance.get_runs(dg.RunsFilter(job_name=job, statuses=_LIVE, created_after=since), limit=1)
    return dg.SkipReason(f"Run {live[0].run_id} has not finished.") if live else request
