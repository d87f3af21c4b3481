"""The run that an audit's steps share, as a Dagster resource."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg

from audit_pipeline.audit.conclusion import AuditFiles
from audit_pipeline.audit.opening import open_project
from audit_pipeline.errors import InputError
from audit_pipeline.orchestration.schedule_history import scheduled_runs
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import Project
from audit_pipeline.runs.run import Run

RESOURCE = "audit_pipeline"

_CONFIG = {
    "as_of": dg.Field(str, is_required=False, description="The day of the audit. Default: today in UTC."),
    "window_end": dg.Field(str, is_required=False, description="The last day of the frozen window."),
    "refresh": dg.Field(bool, default_value=False, description="Read stored days again."),
}


@dataclass(frozen=True)
class Caller:
    """The command line, when it runs the job in its own process."""

    project: Project
    progress: Callable[[str], None]
    receive: Callable[[AuditFiles], None]


def run_config(as_of: date | None, window_end: date | None = None, refresh: bool = False) -> dict[str, Any]:
    days = {name: str(day) for name, day in (("as_of", as_of), ("window_end", window_end)) if day}
    return {"resources": {RESOURCE: {"config": days | {"refresh": refresh}}}}


def run_resource(path: Path, caller: Caller | None) -> dg.ResourceDefinition:
    @dg.resource(config_schema=_CONFIG, description=f"The dates of an audit of {path}.")
    def resource(context: dg.InitResourceContext) -> Iterator[Run]:
        config = context.resource_config
        assert context.run and context.instance and context.log
        try:
            # The files as they are now, so that an edit counts without a reload of the code location.
            project = caller.project if caller else open_project(path)
            days = [
                date.fromisoformat(config[key]) if key in config else None for key in ("as_of", "window_end")
            ]
            calendar = Calendar.of(project.config.window, *days)
        except (InputError, ValueError) as error:
            raise dg.Failure(str(error), allow_retries=False) from None
        with Run(
            project,
            calendar,
            context.run.run_id,
            refresh=config["refresh"],
            progress=caller.progress if caller else context.log.info,
            scheduled_runs=partial(scheduled_runs, context.instance),
        ) as run:
            yield run

    return resource


def run_of(context: dg.AssetExecutionContext) -> Run:
    run: Run = getattr(context.resources, RESOURCE)
    return run
