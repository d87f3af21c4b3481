"""Goes through a project without auditing it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

from audit_pipeline.audit.opening import open_project
from audit_pipeline.errors import InputError, Problems, SourceError
from audit_pipeline.onboarding.dates import better_as_of, days_with_rows
from audit_pipeline.onboarding.doctor.inputs import input_lines
from audit_pipeline.onboarding.doctor.line import Line, tried
from audit_pipeline.onboarding.doctor.tables import table_lines
from audit_pipeline.onboarding.doctor.tools import listing_line, tool_line
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.root import load_config
from audit_pipeline.project.project import Project, project_of, project_without_plan
from audit_pipeline.runs.run import Run
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.budget import size
from audit_pipeline.wording import counted


@dataclass
class Checkup:
    """Its sections come one at a time, because a warehouse takes a while to answer."""

    path: Path
    as_of: date | None
    has_bad_input: bool = False
    better_as_of: date | None = None
    billed: str = ""
    _days: set[date] = field(default_factory=set)

    def sections(self) -> Iterator[tuple[str, list[Line]]]:
        config, problems = load_config(self.path), Problems()
        with suppress(SourceError):  # the state's own line reports that
            State(config.state).check_format()
        with problems.gathering(), suppress(SourceError):
            open_project(self.path)
        try:
            project = project_of(self.path, config)
        except InputError:  # a broken plan is among the problems, and the rest can still be tried
            project = project_without_plan(self.path, config)
        self.has_bad_input = bool(problems.found)

        with Run(project, Calendar.of(config.window, self.as_of), "doctor") as run:
            connections = [tried(name, partial(_connection, run, name)) for name in config.warehouses]
            yield "Connections", [tried("state", partial(_state, project)), *connections]
            yield "Tools", [tried(key, partial(self._tool, run, key)) for key in config.tools]
            yield "Other tables", list(table_lines(run))
            yield "Inputs", list(input_lines(project, problems.found))
            self.better_as_of = better_as_of(self._days, run.calendar, config.window)
            if billed := sum(use.bytes_billed or 0 for use in run.connections.use()):
                self.billed = size(billed)

    def _tool(self, run: Run, key: str) -> Line:
        if run.project.config.tools[key].listing:
            return listing_line(run, key)
        days = days_with_rows(run, key)
        self._days.update(days)
        return tool_line(run, key, days)


def _connection(run: Run, name: str) -> Line:
    datasets = run.connections.warehouse(name).datasets()
    kind = run.project.config.warehouses[name].type
    if not datasets:
        return Line("warning", name, f"{kind} answers, and shows this account no dataset.")
    return Line("ok", name, f"{kind}, {counted(len(datasets), 'dataset')}.")


def _state(project: Project) -> Line:
    project.state.write("doctor", b"")
    project.state.delete("doctor")
    return Line("ok", "state", f"{project.state.root} can be written.")
