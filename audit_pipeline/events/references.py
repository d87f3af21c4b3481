"""The systems of record's queries, and what rules take from them: counts, revenue and gaps."""

import re
from dataclasses import dataclass, replace

from audit_pipeline.errors import Problems
from audit_pipeline.events.comparison import Comparison, RecordedReference
from audit_pipeline.events.inventory.money import systems_of
from audit_pipeline.events.tool_plan import ToolPlan, plan_for_tool
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.plan.references import Reference
from audit_pipeline.project.project import Project
from audit_pipeline.runs.completeness import LOAD_DELAY, Completeness
from audit_pipeline.runs.evidence import Missing, NotApplicable, or_missing
from audit_pipeline.runs.query import Prepared, Query
from audit_pipeline.runs.run import Run
from audit_pipeline.systems_of_record.books import is_dated
from audit_pipeline.systems_of_record.revenue import Revenue
from audit_pipeline.systems_of_record.user_query import load_query
from audit_pipeline.wording import did_you_mean


@dataclass(frozen=True)
class Compared:
    """One tool against the system of record."""

    reference: RecordedReference
    completeness: Completeness | None
    revenue: Revenue | None
    recent_revenue: Revenue | None


@dataclass(frozen=True)
class Recorded:
    count: int
    """A key counts once, however many rows have it."""
    by_tool: dict[str, Compared]
    """For the window only."""


def validate_systems(project: Project) -> None:
    config, problems = project.config, Problems()
    planned = [event.name for event in project.plan.events]
    for key, system in config.systems_of_record.items():
        place = f"systems_of_record.{key}"
        if system.event not in planned:
            hint = did_you_mean(system.event, planned)
            problems.add(project.path, f"{place}.event", f'the plan has no event "{system.event}".{hint}')
        for tool in sorted(set(system.tools) - config.tools.keys()):
            hint = did_you_mean(tool, config.tools)
            problems.add(project.path, f"{place}.tools", f'no tool is named "{tool}".{hint}')
        events = [event for event in project.plan.events if event.name == system.event]
        known = [one.name for event in events for one in project.plan.properties_of(event)]
        if events and system.property and system.property not in known:
            cause = f'the plan gives {system.event} no property "{system.property}".'
            problems.add(project.path, f"{place}.property", cause + did_you_mean(system.property, known))
        problems.load(load_query, system.sql)
    problems.raise_any()


def record_queries(project: Project, tool: str) -> list[Query[Recorded]]:
    """One for each system that the tool is compared with. Tools in one time zone share it."""
    return [record_query(project, tool, key) for key in _systems(project, tool)]


def compared_tools(project: Project, key: str) -> list[str]:
    """Those that are compared with a system of record."""
    return [tool for tool in project.config.tools if key in _systems(project, tool)]


def recorded_references(run: Run, tool: str, period: Period) -> list[Reference | Missing]:
    """Only for the window: on later days, a connector's delay would look like surplus events."""
    keys = _systems(run.project, tool) if period.kind == "window" else []
    found = (_compared(run, tool, key) for key in keys)
    return [one if isinstance(one, Missing) else one.reference for one in found]


def recorded_revenue(
    run: Run, tool: str, period: Period, plan: ToolPlan
) -> dict[str, Revenue | Missing] | Missing:
    """By system of record, for the events in `plan`."""
    if systems := systems_of(run.project.config, tool, plan):
        return {key: _revenue(run, tool, key, period) for key in systems}
    if any(one.planned.role == "money" for event in plan.events for one in event.properties):
        reason = "No system of record was given for this tool's amounts."
        return Missing(reason, "Set `systems_of_record` in audit.yaml.")
    return NotApplicable("The plan has no money property to compare.")


def record_completeness(run: Run, tool: str, key: str, period: Period) -> Completeness | Missing:
    """Over the period's days that a connector has had time to load."""
    if not is_dated(run.project.config.systems_of_record[key]):
        return NotApplicable(f"The records of {key} have no dates.", "Name their column in `date`.")
    if period.kind == "gate":
        found = or_missing(Comparison.of(run, tool, key).completeness)
    else:
        compared = _compared(run, tool, key)
        found = compared if isinstance(compared, Missing) else compared.completeness
    if not isinstance(found, Completeness):
        return found or Missing(f"{tool} has no events to show on which days {key} should have records.")
    return replace(found, period=Period(period.start, min(period.end, run.calendar.as_of - LOAD_DELAY)))


def _systems(project: Project, tool: str) -> list[str]:
    if not project.config.systems_of_record:
        return []
    plan = plan_for_tool(project.plan, tool, project.config.tools[tool].vendor)
    return list(systems_of(project.config, tool, plan))


def record_query(project: Project, tool: str, key: str) -> Query[Recorded]:
    tools, system = project.config.tools, project.config.systems_of_record[key]
    zone = tools[tool].timezone
    in_zone = [name for name, other in tools.items() if other.timezone == zone]
    zone_part = () if len(in_zone) == len(tools) else (re.sub(r"\W", "_", zone.replace("+", "_plus_")),)
    compared = tuple(name for name in compared_tools(project, key) if name in in_zone)
    return Query(
        key=(key, "counts", *zone_part),
        setting=f"systems_of_record.{key}",
        description=f"The records that should each have caused a {system.event} event, against those events.",
        location=system,
        feeds=("references", "revenue", "connectors"),
        tools_read=compared,
        result=Recorded,
        prepare=lambda run, period: _prepare([Comparison.of(run, name, key) for name in compared], period),
    )


def _prepare(comparisons: list[Comparison], period: Period) -> Prepared[Recorded]:
    """The comparing is done here, because the records' amounts may not be stored for a later step."""
    first, calendar = comparisons[0], comparisons[0].run.calendar
    has_recent = is_dated(first.system) and len(calendar.recent)

    def compare(one: Comparison) -> Compared:
        recent = one.revenue(calendar.recent) if has_recent else None
        return Compared(one.reference(period), one.completeness(), one.revenue(period), recent)

    def execute() -> Recorded:
        by_tool = {one.tool: compare(one) for one in comparisons if period == calendar.window}
        return Recorded(first.books(period).count(period), by_tool)

    prepared = first.prepared(period)
    return Prepared(prepared.tables, prepared.selects, execute)


def _compared(run: Run, tool: str, key: str) -> Compared | Missing:
    recorded = record_query(run.project, tool, key).read(run)
    return recorded if isinstance(recorded, Missing) else recorded.by_tool[tool]


def _revenue(run: Run, tool: str, key: str, period: Period) -> Revenue | Missing:
    comparison = Comparison.of(run, tool, key)
    if isinstance(comparison.amount, Missing):
        return comparison.amount
    if period.kind == "gate":
        found = run.once((Revenue, tool, key, period), lambda: or_missing(lambda: comparison.revenue(period)))
        # Older days cannot open a gate.
        latest = Period(period.end - LOAD_DELAY, period.end)
        if isinstance(found, Revenue) and set(latest.days) <= set(found.left_out):
            return Missing(
                f"No day from {latest} is complete in {key} and in {tool}.", "Check that both are loaded."
            )
    elif isinstance(compared := _compared(run, tool, key), Missing):
        return compared
    elif period.kind == "recent" and not is_dated(comparison.system):
        return NotApplicable(f"The records of {key} have no dates, so only the window is compared.")
    else:
        found = compared.recent_revenue if period.kind == "recent" else compared.revenue
    return found or Missing(f"The amounts in {tool} were not read.", "Audit the tool's export.")
