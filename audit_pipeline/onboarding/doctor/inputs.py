"""The files that people keep by hand: those that the project names, and those that it could."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from audit_pipeline.errors import InputError, Problem
from audit_pipeline.onboarding.doctor.line import Line
from audit_pipeline.outputs.controls.registers import (
    read_access_lists,
    read_api_calendar,
    read_owner_register,
)
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.plan.definitions import load_definitions
from audit_pipeline.project.plan.load import load_plan
from audit_pipeline.project.plan.references import load_references
from audit_pipeline.project.project import Project
from audit_pipeline.wording import counted


@dataclass(frozen=True)
class _Input:
    gives: str
    is_useful: bool
    """To a project that does not have it yet."""


def input_lines(project: Project, problems: Sequence[Problem]) -> Iterator[Line]:
    """`problems` are those that loading the project met."""
    config, folder = project.config, project.folder
    known, unlisted = _known(config), list(problems)
    paths = dict(_paths(config, ""))
    for subject, path in paths.items():
        own = [problem for problem in unlisted if Path(problem.file) == path]
        unlisted = [problem for problem in unlisted if problem not in own]
        name = path.relative_to(folder) if path.is_relative_to(folder) else path
        if own:
            yield Line("failed", subject, f"{name}:", tuple(str(Problem("", p.place, p.cause)) for p in own))
        elif not any(Path(problem.file) == path for problem in problems) and subject in known:
            size, noun = _size(project, subject, path)
            if size == 0:
                yield Line("warning", subject, f"{name} has no {noun}, so it gives nothing to check.")
            else:
                contents = f", {counted(size, noun)}" if size else ""
                yield Line("ok", subject, f"{name}{contents}. {known[subject].gives}")
    for problem in unlisted:
        yield Line("failed", Path(problem.file).name, str(problem))
    for subject, each in known.items():
        if each.is_useful and subject not in paths:
            yield Line("not set", subject.removesuffix(".events"), each.gives)


def _size(project: Project, subject: str, path: Path) -> tuple[int | None, str]:
    """What the file holds. None for one whose reader refuses it when it is empty, or that is no table."""
    plan = project.config.plan
    try:
        match subject.rpartition(".")[2]:
            case "events" if plan:
                return len(load_plan(plan.events, None).events), "event"
            case "properties" if plan:
                return len(load_plan(plan.events, path).properties), "row"
            case "reference_counts":
                return len(load_references(path)), "count"
            case "ga4_definitions":
                return len(load_definitions(path)), "definition"
            case "owner_register":
                return len(read_owner_register(path)), "output"
            case "api_calendar":
                return len(read_api_calendar(path, project.config.outputs)), "job"
            case "access_lists":
                return len(read_access_lists(path)), "grant"
    except InputError:  # another file's problem, which has its own line
        return 0, "row that can be read"
    return None, ""


def _known(config: Config) -> dict[str, _Input]:
    tools, outputs = config.tools.values(), bool(config.outputs)
    has_ga4 = any(tool.type == "ga4" for tool in tools)
    has_traffic = has_ga4 and config.channels.enabled
    lacks_definitions = any(tool.type == "ga4" and not tool.ga4_definitions for tool in tools)
    definitions = "D15: planned parameters against those registered in GA4."
    return {
        "plan.events": _Input(
            "What each tool should receive. See `plan draft` and `plan import`.", bool(tools)
        ),
        "plan.properties": _Input("D07 to D11: the events' properties.", False),
        "reference_counts": _Input(
            "D12: counts against the system of record.", bool(tools) and not config.systems_of_record
        ),
        "ga4_definitions": _Input(definitions, lacks_definitions),
        **{f"tools.{key}.ga4_definitions": _Input(definitions, False) for key in config.tools},
        **{f"tools.{key}.listing": _Input("Its names.", False) for key in config.tools},
        "channels.registry": _Input("CHN-01: traffic against the approved sources and media.", has_traffic),
        "channels.source_categories": _Input(
            "Google's whole list of search, social and shopping sites.", has_traffic
        ),
        "channels.warehouse_map": _Input("CHN-07: your own channels against GA4's.", False),
        "decisions": _Input("Defects that someone has accepted.", False),
        "dbt.target": _Input("OPS-01 to OPS-03: the tests behind each output.", outputs),
        "owner_register": _Input("OPS-06: owners and their backups.", outputs),
        "api_calendar": _Input(
            "OPS-07: API versions and their sunsets.", outputs and not config.api_calendar
        ),
        "access_lists": _Input("OPS-08: who may read restricted data.", outputs),
    }


def _paths(value: object, keys: str) -> Iterator[tuple[str, Path]]:
    if isinstance(value, Path):
        yield keys, value
    elif isinstance(value, BaseModel | dict):
        for key, item in dict(value).items():
            yield from _paths(item, f"{keys}.{key}".lstrip("."))
