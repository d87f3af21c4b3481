"""The Dagster resource of an audit: its dates, its connections and its stored step results."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date
from functools import partial
from pathlib import Path
from typing import Any, Self

import dagster as dg
from pydantic import Field, PrivateAttr

from audit_pipeline.audit.conclusion import AuditFiles
from audit_pipeline.audit.opening import open_project
from audit_pipeline.audit.step_runner import InputsNotStored, StepRunner
from audit_pipeline.audit.step_store import prune
from audit_pipeline.audit.steps import Key
from audit_pipeline.errors import InputError, SourceError
from audit_pipeline.findings.result import AuditResult
from audit_pipeline.orchestration.publication.asset_builds import asset_builds
from audit_pipeline.orchestration.schedule_history import scheduled_runs
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import Project
from audit_pipeline.runs.run import Run

RESOURCE = "audit_pipeline"


@dataclass(frozen=True)
class Caller:
    """The command line, when it runs the job in its own process."""

    project: Project
    progress: Callable[[str], None]
    receive: Callable[[AuditFiles], None]


@dataclass(frozen=True)
class Origin:
    """What the definitions were made from. Run config cannot change it."""

    path: Path
    graph: Mapping[Key, Collection[Key]]
    caller: Caller | None


class AuditResource(dg.ConfigurableResource["AuditResource"]):
    """The dates of an audit."""

    as_of: str | None = Field(
        default=None, description="The day of the audit. Default: when the run was created."
    )
    window_end: str | None = Field(default=None, description="The last day of the frozen window.")
    refresh: bool = Field(default=False, description="Read stored days again.")
    origin: dg.ResourceDependency[Origin]
    _runner: StepRunner = PrivateAttr()

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        instance, log, caller = context.instance, context.log, self.origin.caller
        assert context.run and instance and log
        with _as_failure(InputError, ValueError):
            # Read for each run, so that an edit counts without a reload of the code location.
            project = caller.project if caller else open_project(self.origin.path)
            days = [date.fromisoformat(day) if day else None for day in (self.as_of, self.window_end)]
            days = days if any(days) else [_first_day(instance, context.run)]
            calendar = Calendar.of(project.config.window, *days)
        with Run(
            project,
            calendar,
            context.run.run_id,
            refresh=self.refresh,
            progress=caller.progress if caller else log.info,
            scheduled_runs=partial(scheduled_runs, instance),
        ) as run:
            ran = partial(_materialized, instance, run.id)
            self._runner = StepRunner(run, self.origin.graph, asset_builds(instance), ran, log.warning)
            yield self
            with suppress(SourceError):  # the report's step fails on a state that cannot be written
                prune(run)

    @property
    def run(self) -> Run:
        return self._runner.run

    def execute(self, key: Key) -> Any:
        """Runs one step on its inputs' results."""
        with _as_failure(InputsNotStored, SourceError):
            return self._runner.execute(key)

    def findings(self) -> AuditResult:
        with _as_failure(InputsNotStored, SourceError):
            return self._runner.findings(any_dates=not (self.as_of or self.window_end))


def run_config(as_of: date | None, window_end: date | None = None, refresh: bool = False) -> dict[str, Any]:
    days = {name: str(day) for name, day in (("as_of", as_of), ("window_end", window_end)) if day}
    return {"resources": {RESOURCE: {"config": days | {"refresh": refresh}}}}


@contextmanager
def _as_failure(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise dg.Failure(str(error), allow_retries=False) from None


def _first_day(instance: dg.DagsterInstance, run: dg.DagsterRun) -> date | None:
    """Steps that start after midnight, and later re-executions, keep the dates of the original run."""
    record = instance.get_run_record_by_id(run.root_run_id or run.run_id)
    return record.create_timestamp.astimezone(UTC).date() if record else None


def _materialized(instance: dg.DagsterInstance, run_id: str) -> set[Key]:
    records = instance.get_records_for_run(run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION).records
    return {tuple(record.asset_key.path) for record in records if record.asset_key}
