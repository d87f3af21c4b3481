"""Reads every tool, and builds the draft."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from audit_pipeline.audit.opening import check_thresholds
from audit_pipeline.errors import SourceError, refusal
from audit_pipeline.onboarding.dates import better_as_of, days_with_rows
from audit_pipeline.onboarding.draft.choice import Choice
from audit_pipeline.onboarding.draft.inventories import name_inventory, value_inventory
from audit_pipeline.onboarding.draft.rows import Rows
from audit_pipeline.project.calendar import Calendar, Period
from audit_pipeline.project.config.root import load_config
from audit_pipeline.project.project import Project, project_of, project_without_plan
from audit_pipeline.runs.run import Run
from audit_pipeline.wording import listed


@dataclass(frozen=True)
class Draft:
    rows: Rows
    left_out: dict[str, set[str]]
    unread_tools: list[str]
    window: Period
    as_of: date | None
    """The --as-of that gives an audit the same days. None is today."""


def draft_plan(config_path: Path, as_of: date | None, progress: Callable[[str], None]) -> Draft:
    project = _project(config_path)
    project.state.check_format()
    settings = project.config.window
    with Run(project, Calendar.of(settings, as_of), "draft", progress=progress) as run:
        if not as_of and (as_of := _as_of_for_the_data(run)):
            run.calendar = Calendar.of(settings, as_of)
            progress(f"The data ends on {run.calendar.window.end}, so this draft is as of {as_of}.")
        return _draft(run, as_of)


def _project(path: Path) -> Project:
    config = load_config(path)
    check_thresholds(path, config)
    if all(tool.listing for tool in config.tools.values()):
        raise refusal(path, "has no `tools` with events to draft a plan from")
    # audit.yaml may already name the files that the draft will write.
    if config.plan and not config.plan.events.exists():
        return project_without_plan(path, config)
    return project_of(path, config)


def _draft(run: Run, as_of: date | None) -> Draft:
    tools, window = run.project.config.tools, run.calendar.window
    inventories = {tool: name_inventory(run, tool) for tool in _tools_with_events(run)}
    if not (windows := {tool: inventory for tool, inventory in inventories.items() if inventory.rows}):
        better = _as_of_for_the_data(run)
        remedy = f"Use --as-of {better}." if better else "For older data, give an --as-of just after its end."
        raise SourceError(f"There are no rows of {listed(inventories)} from {window}.", remedy)
    choice = Choice(run.project.config, windows)
    detailed = {
        tool: value_inventory(run, tool, choice.events, inventory)
        for tool, inventory in windows.items()
        if any(tool in event.names for event in choice.events)
    }
    rows = Rows(tools, windows, detailed)
    for event in choice.events:
        rows.add(event)
    rows.share_common_properties()
    left_out = {reason: names for reason, names in sorted(choice.left_out.items()) if names}
    return Draft(rows, left_out, [tool for tool in tools if tool not in windows], window, as_of)


def _as_of_for_the_data(run: Run) -> date | None:
    days = {day for tool in _tools_with_events(run) for day in days_with_rows(run, tool)}
    return better_as_of(days, run.calendar, run.project.config.window)


def _tools_with_events(run: Run) -> list[str]:
    return [key for key, tool in run.project.config.tools.items() if not tool.listing]
