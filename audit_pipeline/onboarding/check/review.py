"""Finds the plan and its tools, runs the checks, and prints each remark with its row."""

import difflib
import os
from collections.abc import Iterator
from pathlib import Path

import click

from audit_pipeline.errors import InputError, Problem, refusal
from audit_pipeline.events.tool_plan import plan_for_tool
from audit_pipeline.onboarding.check.consistency import PlanWarning, Remark, check_plan, check_tool_plan
from audit_pipeline.onboarding.check.constraints import check_constraints, check_on_warehouse
from audit_pipeline.onboarding.check.ga4 import check_ga4
from audit_pipeline.onboarding.plan_folder import PlanFolder
from audit_pipeline.onboarding.terminal import plan_size, print_section
from audit_pipeline.project.config.plan_settings import PlanSettings, ToolSettings
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.config.tools import TOOL_TYPES
from audit_pipeline.project.config.yaml_file import UNSET_VARIABLE, YamlFile
from audit_pipeline.project.plan import columns
from audit_pipeline.project.plan.constraints import CONSTRAINTS
from audit_pipeline.project.plan.load import plan_from, read_plan_tables
from audit_pipeline.project.plan.model import Event, Plan, Property
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.project.vendors.vendor import words
from audit_pipeline.storage.tables import Layout, SavedTable
from audit_pipeline.warehouses.engines import ENGINES
from audit_pipeline.wording import counted, listed

_RULE_WORDS = words(
    "min minimum max maximum range limit limits length multiple precision "
    "pattern regex regexp format enum const allowed accepted valid values "
    "required mandatory optional nullable null unique condition conditions depends "
    "rule rules constraint constraints validation schema"
)


def review_project(path: Path) -> bool:
    """Whether the plan has errors."""
    try:
        YamlFile(path, os.environ).validate(Config)
    except InputError as error:
        if mistakes := [each for each in error.problems if UNSET_VARIABLE not in each.cause]:
            raise InputError(*mistakes) from None
    settings = PlanSettings.read(path)
    if not settings.plan:
        raise refusal(path, "names no `plan`. Add one, or give the plan's folder to `plan check`")
    return _review(settings.plan.events, settings.plan.properties, settings)


def review_files(path: Path) -> bool:
    """A folder with the two tables, or a workbook. The tools are those that the plan has a column for."""
    if not path.is_dir():
        return _review(path, None, PlanSettings())
    folder = PlanFolder(path)
    return _review(folder.events, folder.properties if folder.properties.exists() else None, PlanSettings())


def _review(events: Path, properties: Path | None, settings: PlanSettings) -> bool:
    event_table, property_table = read_plan_tables(events, properties)
    plan = plan_from(event_table, property_table)
    named = {tool for row in _rows(plan) for tool in row.tool_names}
    tools = settings.tools or {tool: ToolSettings() for tool in TOOL_TYPES if tool in named}
    remarks = [*check_plan(plan), *check_constraints(plan)]
    for key, tool in tools.items():
        vendor = VENDORS[tool.type or key]
        tool_plan = plan_for_tool(plan, key, vendor)
        if plan.events and not tool_plan.events:
            text = f"no event is sent to {key}, so none was checked for it"
            remarks.append(PlanWarning(plan.events[0], text))
        remarks += check_tool_plan(tool_plan, key)
        if (dialect := settings.warehouses.get(tool.warehouse, {}).get("type", "")) in ENGINES:
            remarks += check_on_warehouse(tool_plan, dialect)
        if vendor.type == "ga4":
            remarks += check_ga4(tool_plan, tool.parameter_limit)
    known_tools = {*TOOL_TYPES, *map(str.lower, tools)}
    if settings.tools:
        remarks += _unknown_tools(plan, known_tools)

    # A plan that loads has one event or property for each row, in order.
    rows = [*event_table.rows, *(property_table.rows if property_table else [])]
    positions: dict[object, int] = {}
    for index, each in enumerate(_rows(plan)):
        for name in _keys(each):
            positions.setdefault(name, index)

    def position(remark: Remark) -> int:
        return next((positions[key] for key in _keys(remark.about) if key in positions), 0)

    errors: list[Problem] = []
    warnings = [
        *_unread_columns(event_table, columns.EVENTS, [f"{tool}_name" for tool in known_tools]),
        *_unread_columns(property_table, columns.PROPERTIES, [f"{tool}_property" for tool in known_tools]),
    ]
    for remark in sorted(remarks, key=position):
        row = rows[position(remark)]
        problem = Problem(row.table.file, row.table.place(row.number), remark.text)
        if problem not in (found := warnings if isinstance(remark, PlanWarning) else errors):
            found.append(problem)
    if not plan.events:
        errors.append(Problem(event_table.file, "", "lists no event, so there is nothing to check"))
    totals = f"{counted(len(errors), 'error')}, {counted(len(warnings), 'warning')}"
    subject = listed(tools) or "no tool in particular"
    click.echo(f"Checked {plan_size(plan.events, plan.properties)} for {subject}: {totals}.")
    print_section("Errors", list(map(str, errors)))
    print_section("Warnings", list(map(str, warnings)))
    return bool(errors)


def _rows(plan: Plan) -> list[Event | Property]:
    return [*plan.events, *plan.properties]


def _keys(row: Event | Property) -> list[object]:
    """Nearest first. A tool may change a property's scope, and an occurrence key may have only its event's row."""
    if isinstance(row, Event):
        return [row.name]
    return [(row.event, row.name, row.scope), (row.event, row.name), row.event]


def _unknown_tools(plan: Plan, known: set[str]) -> Iterator[Remark]:
    for row in _rows(plan):
        for tool in sorted({source.partition(":")[0] for source in row.sources if ":" in source} - known):
            yield PlanWarning(row, f'sources names "{tool}", which is no tool in audit.yaml')


def _unread_columns(table: SavedTable | None, layout: Layout, per_tool: list[str]) -> Iterator[Problem]:
    """People may add columns, so one that is misspelt or holds a rule is otherwise ignored without a warning."""
    if table:
        known = [*layout.required, *layout.optional, *per_tool]
        absent = [column for column in known if column not in table.headings]
        for column, heading in table.headings.items():
            if column in known:
                continue
            if near := difflib.get_close_matches(column, absent, n=1, cutoff=0.75):
                advice = f'Did you mean "{near[0]}"?'
            elif _RULE_WORDS & set(normalized(heading).split("_")) and any(row[column] for row in table.rows):
                advice = f"Rules go in type, required, required_if, allowed_values, {listed(CONSTRAINTS)}"
            else:
                continue
            yield Problem(table.file, "", f'the column "{heading}" is not read. {advice}')
