"""A sensor per source: it waits for a load to settle, then launches what that load affects, once."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import dagster as dg
from pydantic import TypeAdapter

from audit_pipeline.errors import SourceError
from audit_pipeline.gate.verdict import run_now
from audit_pipeline.gate.watched_sources import Progress, Watched, watched_sources
from audit_pipeline.orchestration.publication.asset_builds import asset_builds
from audit_pipeline.orchestration.publication.jobs import gate_check_name, publish_name
from audit_pipeline.project.project import Project
from audit_pipeline.wording import length, listed

Job = Any
"""A job, or what `define_asset_job` returns, whose type Dagster does not export."""
_CURSOR = TypeAdapter(Progress)


def load_sensors(project: Project, jobs: Mapping[str, Job], audit: Job | None) -> list[dg.SensorDefinition]:
    """`jobs` are the outputs', by name. A source that affects no job gets no sensor."""
    sensors = []
    for source in watched_sources(project):
        affected = [
            jobs[publish_name(key) if publishes else gate_check_name(key)]
            for key, publishes in source.publishes.items()
        ]
        audits = [audit] if audit and source.is_tool else []
        if affected or audits:
            sensors.append(_sensor(project, source, affected, audits))
    return sensors


def _sensor(project: Project, source: Watched, affected: list[Job], audits: list[Job]) -> dg.SensorDefinition:
    settings, jobs = project.config.sensors, [*affected, *audits]
    # Nobody is billed for polling that they did not ask for.
    is_wanted = not source.is_billed or any(source.publishes.values())

    @dg.sensor(
        name=f"load_{source.name}",
        jobs=jobs,
        minimum_interval_seconds=max(1, int(settings.interval.total_seconds())),
        default_status=dg.DefaultSensorStatus.RUNNING if is_wanted else dg.DefaultSensorStatus.STOPPED,
        description=f"Launches {listed(job.name for job in jobs)} when a load has settled.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        now = datetime.now(UTC)
        try:
            with run_now(project, source.name) as run:
                versions = source.poll(run, asset_builds(context.instance))
        except SourceError as error:
            # A source that is not there yet starts empty, so that its first load counts.
            cursor = context.cursor or _dump(Progress({}, {}, now))
            return dg.SensorResult(skip_reason=f"The source cannot be read. {error}", cursor=cursor)
        if not context.cursor:
            return _skip("Watching from now on.", Progress(versions, versions, now))
        progress = _CURSOR.validate_json(context.cursor).after(versions, now)
        if not progress.loaded:
            return _skip("No new load.", progress)
        if not progress.has_settled(now, settings.settle):
            return _skip(
                f"A load has begun, and must stay unchanged for {length(settings.settle)}.", progress
            )
        # A load of today's rows alone can change a gate's verdict, but does not start an audit.
        requests = [
            dg.RunRequest(f"{job.name} {progress.unchanged_since.isoformat()}", job_name=job.name)
            for job in (jobs if progress.has_past_loads(now) else affected)
        ]
        return dg.SensorResult(requests, cursor=_dump(replace(progress, handled=progress.seen)))

    return sensor


def _skip(reason: str, progress: Progress) -> dg.SensorResult:
    return dg.SensorResult(skip_reason=reason, cursor=_dump(progress))


def _dump(progress: Progress) -> str:
    return _CURSOR.dump_json(progress).decode()
