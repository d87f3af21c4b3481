"""Tries each part of a project without auditing it, and prints the results."""

from contextlib import suppress
from datetime import date
from pathlib import Path

import click

from audit_pipeline.audit.opening import open_project
from audit_pipeline.errors import InputError, Problems, SourceError
from audit_pipeline.onboarding.dates import better_as_of
from audit_pipeline.onboarding.doctor.costs import cap_lines
from audit_pipeline.onboarding.doctor.inputs import input_lines
from audit_pipeline.onboarding.doctor.line import Line, line_or_failure, print_lines
from audit_pipeline.onboarding.doctor.tables import table_lines
from audit_pipeline.onboarding.doctor.tools import tool_line
from audit_pipeline.onboarding.terminal import print_section
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.root import load_config
from audit_pipeline.project.project import Project, project_of, project_without_plan
from audit_pipeline.runs.run import Run
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.budget import size
from audit_pipeline.wording import command_line, counted


def check_project(path: Path, as_of: date | None) -> tuple[int, bool]:
    """Returns the number of failures, and whether an input file is wrong."""
    config, problems = load_config(path), Problems()
    with suppress(SourceError):  # the state's own line reports that
        State(config.state).check_format()
    with problems.gathering(), suppress(SourceError):
        open_project(path)
    try:
        project = project_of(path, config)
    except InputError:  # a broken plan is among the problems, and the rest can still be tried
        project = project_without_plan(path, config)

    days: set[date] = set()
    with Run(project, Calendar.of(config.window, as_of), "doctor") as run:
        # Each section is printed as it is ready, because a warehouse takes a while to answer.
        connections = [line_or_failure(name, _connection, run, name) for name in config.warehouses]
        failures = print_lines("Connections", [line_or_failure("state", _state, project), *connections])
        tools = [line_or_failure(key, tool_line, run, key, days) for key in config.tools]
        failures += print_lines("Tools", tools)
        failures += print_lines("Other tables", tables := table_lines(run, problems))
        failures += print_lines("Cost", list(cap_lines([*tools, *tables])))
        failures += print_lines("Inputs", list(input_lines(project, problems.found)))
        if billed := sum(use.bytes_billed or 0 for use in run.connections.use()):
            click.echo(f"Listing the tables billed {size(billed)}, as it will on each run.")
    click.echo(f"{counted(failures, 'thing')} to fix." if failures else "Ready to run.")
    if better := better_as_of(days, run.calendar, config.window):
        line = command_line("run", config=path, as_of=better)
        print_section("The data does not reach across this window. To audit its last days", [line])
    return failures, bool(problems.found)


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
