"""Reads every tool, writes the draft, and says what it left out."""

from datetime import date
from pathlib import Path

import click

from audit_pipeline.audit.opening import check_thresholds
from audit_pipeline.errors import SourceError, refusal
from audit_pipeline.onboarding.dates import better_as_of, days_with_rows
from audit_pipeline.onboarding.draft.choice import Choice
from audit_pipeline.onboarding.draft.inventories import inventories_of
from audit_pipeline.onboarding.draft.rows import Rows
from audit_pipeline.onboarding.plan_folder import PlanFolder
from audit_pipeline.onboarding.terminal import plan_size, print_remarks, print_section, progress
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.root import load_config
from audit_pipeline.project.project import Project, project_of, project_without_plan
from audit_pipeline.runs.run import Run
from audit_pipeline.wording import listed


def draft_plan(config_path: Path, as_of: date | None, folder: PlanFolder) -> date | None:
    """Returns the --as-of that gives an audit the same days. None is today."""
    project = _project(config_path)
    project.state.check_format()
    settings = project.config.window
    with Run(project, Calendar.of(settings, as_of), "draft", progress=progress) as run:
        if not as_of and (as_of := _as_of_for_the_data(run)):
            run.calendar = Calendar.of(settings, as_of)
            progress(f"The data ends on {run.calendar.window.end}, so this draft is as of {as_of}.")
        _draft(run, folder)
    return as_of


def _project(path: Path) -> Project:
    config = load_config(path)
    check_thresholds(path, config)
    if all(tool.listing for tool in config.tools.values()):
        raise refusal(path, "has no `tools` with events to draft a plan from")
    # audit.yaml may already name the files that the draft will write.
    if config.plan and not config.plan.events.exists():
        return project_without_plan(path, config)
    return project_of(path, config)


def _draft(run: Run, folder: PlanFolder) -> None:
    tools, window = run.project.config.tools, run.calendar.window
    inventories = inventories_of(run, _tools_with_events(run))
    if not (windows := {tool: names for tool, (names, _) in inventories.items() if names.rows}):
        better = _as_of_for_the_data(run)
        remedy = f"Use --as-of {better}." if better else "For older data, give an --as-of just after its end."
        raise SourceError(f"There are no rows of {listed(inventories)} from {window}.", remedy)
    choice = Choice(run.project.config, windows)
    detailed = {tool: values for tool, (_, values) in inventories.items()}
    rows = Rows(run.project.config, window, windows, detailed, choice.left_out)
    for event in choice.events:
        rows.add(event)
    rows.share_common_properties()
    folder.write(rows.events, rows.properties)
    size = plan_size(rows.events, rows.properties)
    click.echo(f"Drafted {size} into {folder}, from {window} and the days since.")
    print_section("Tools left out, with no rows on those days", [key for key in tools if key not in windows])
    print_remarks(choice.left_out, rows.questions)


def _as_of_for_the_data(run: Run) -> date | None:
    days = {day for tool in _tools_with_events(run) for day in days_with_rows(run, tool)}
    return better_as_of(days, run.calendar, run.project.config.window)


def _tools_with_events(run: Run) -> list[str]:
    return [key for key, tool in run.project.config.tools.items() if not tool.listing]
