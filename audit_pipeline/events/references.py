"""D12's reference counts, taken from the systems of record."""

import re

from audit_pipeline.errors import Problems
from audit_pipeline.events.days import refreshed, tool_plan
from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.events.tool_plan import plan_for_tool
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.plan.references import Reference
from audit_pipeline.project.project import Project
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.runs.query import Query
from audit_pipeline.runs.run import Run
from audit_pipeline.systems_of_record.counts import Recorded, records_query
from audit_pipeline.systems_of_record.user_query import load_query
from audit_pipeline.wording import did_you_mean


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
        problems.load(load_query, system.sql)
    problems.raise_any()


def recorded_references(run: Run, tool: str, period: Period) -> list[Reference | Missing]:
    """Only for the window: on later days, a connector's delay would look like surplus events."""
    queries = record_queries(run.project, tool) if period.kind == "window" else []
    return [
        recorded
        if isinstance(recorded := query.read(run, period), Missing)
        else _reference(run, tool, period, query.key[0], recorded)
        for query in queries
    ]


def record_queries(project: Project, tool: str) -> list[Query[Recorded]]:
    """One for each system that the tool is compared with. Tools in one time zone share it."""
    tools, zone = project.config.tools, project.config.tools[tool].timezone
    zone_part = (
        ()
        if all(other.timezone == zone for other in tools.values())
        else (re.sub(r"\W", "_", zone.replace("+", "_plus_")),)
    )
    return [
        records_query((key, "counts", *zone_part), system, zone)
        for key, system in project.config.systems_of_record.items()
        if not system.tools or tool in system.tools
        if system.event in plan_for_tool(project.plan, tool, VENDORS[tools[tool].type]).by_canonical_name
    ]


def _reference(run: Run, tool: str, period: Period, key: str, recorded: Recorded) -> Reference:
    system, zone = run.project.config.systems_of_record[key], run.project.config.tools[tool].timezone
    missing = unexpected = None
    if recorded.keys is not None and (seen := _keys_seen(run, tool, period, system.event)) is not None:
        missing, unexpected = len(recorded.keys - seen), len(seen - recorded.keys)
    return Reference(
        system.event,
        recorded.count,
        tool.lower(),
        system.route,
        system.band_low,
        system.band_high,
        source_of_truth=key,
        timezone=recorded.timezone,
        tool_timezone=zone,
        missing_keys=missing,
        unexpected_keys=unexpected,
        note=recorded.note,
    )


def _keys_seen(run: Run, tool: str, period: Period, event: str) -> set[int] | None:
    """Under both names of a rename. None when they are not all known."""
    days, plan, seen = refreshed(run, tool), tool_plan(run, tool), set[int]()
    for name in plan.rename_of(plan.by_canonical_name[event]):
        if isinstance(days, Missing) or not name.planned.occurrence_key:
            return None
        if (hashes := Merge(days, run.calendar, period).key_hashes(name.name)) is None:
            return None
        seen |= hashes
    return seen
