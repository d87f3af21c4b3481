"""D12's reference counts, taken from the systems of record."""

from functools import partial

from audit_pipeline.errors import Problems
from audit_pipeline.events.days import occurrence_hashes, tool_plan
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.marketing import SystemOfRecord
from audit_pipeline.project.plan.references import Reference
from audit_pipeline.project.project import Project
from audit_pipeline.runs.evidence import Missing, or_missing
from audit_pipeline.runs.run import Run
from audit_pipeline.systems_of_record.counts import Recorded, read_records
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
    return [
        recorded if isinstance(recorded, Missing) else _reference(run, tool, period, key, recorded)
        for key, recorded in (records_for(run, tool, period) if period.kind == "window" else {}).items()
    ]


def records_for(run: Run, tool: str, period: Period) -> dict[str, Recorded | Missing]:
    """By the key of each system that the tool is compared with."""
    sent, zone = tool_plan(run, tool).by_canonical_name, run.project.config.tools[tool].timezone

    def read(system: SystemOfRecord) -> Recorded | Missing:
        return or_missing(
            lambda: read_records(
                run.connections.dataset(system), system, period, zone, run.project.state.salt
            )
        )

    return {
        key: run.once(("records", key, period, zone), partial(read, system))
        for key, system in run.project.config.systems_of_record.items()
        if system.event in sent and (not system.tools or tool in system.tools)
    }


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
    """Under both names of a rename."""
    plan, seen = tool_plan(run, tool), set[int]()
    for name in plan.rename_of(plan.by_canonical_name[event]):
        if (hashes := occurrence_hashes(run, tool, period, name.planned.name)) is None:
            return None
        seen |= hashes
    return seen
