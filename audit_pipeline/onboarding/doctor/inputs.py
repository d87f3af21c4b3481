"""The files that people keep by hand: those that the project names, and those that it could."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from pathlib import Path

from audit_pipeline.errors import InputError, Problem
from audit_pipeline.onboarding.doctor.dbt_folders import dbt_line
from audit_pipeline.onboarding.doctor.line import Line
from audit_pipeline.outputs.controls import registers
from audit_pipeline.project.config.root import Config, settings_in
from audit_pipeline.project.plan.definitions import load_definitions
from audit_pipeline.project.plan.load import load_plan
from audit_pipeline.project.plan.references import load_references
from audit_pipeline.project.project import Project
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.wording import counted


@dataclass(frozen=True)
class _Input:
    purpose: str
    evidence: tuple[str, ...] = ()
    """The rules' parameters that are made from it."""
    is_useful: bool = False
    """To a project that does not have it yet."""
    read: Callable[[Path], Sized] | None = None
    """None for a file whose reader refuses it when it is empty, or that is no table."""
    noun: str = "row"

    def __str__(self) -> str:
        codes = [code for code, rule in all_rules().items() if rule.parameters.keys() & self.evidence]
        return f"{', '.join(codes)}: {self.purpose}" if self.evidence else self.purpose


def input_lines(project: Project, problems: Sequence[Problem]) -> Iterator[Line]:
    """`problems` are those that loading the project met."""
    config, folder = project.config, project.folder
    known, unlisted = _known(config), list(problems)
    paths = {".".join(map(str, keys)): path for keys, path in settings_in(config) if isinstance(path, Path)}
    for subject, path in paths.items():
        own = [problem for problem in unlisted if Path(problem.file) == path]
        unlisted = [problem for problem in unlisted if problem not in own]
        name = path.relative_to(folder) if path.is_relative_to(folder) else path
        if own:
            yield Line("failed", subject, f"{name}:", tuple(str(Problem("", p.place, p.cause)) for p in own))
        elif subject == "dbt.target" or subject.endswith(".build.dbt"):
            yield dbt_line(project, subject, path, name)
        elif not any(Path(problem.file) == path for problem in problems) and subject in known:
            yield _line(subject, known[subject], path, name)
    for problem in unlisted:
        yield Line("failed", Path(problem.file).name, str(problem))
    for subject, each in known.items():
        if each.is_useful and subject not in paths:
            yield Line("not set", subject.removesuffix(".events"), str(each))


def _line(subject: str, known: _Input, path: Path, name: Path) -> Line:
    if not known.read:
        return Line("ok", subject, f"{name}. {known}")
    try:
        size, noun = len(known.read(path)), known.noun
    except InputError:  # another file's problem, which has its own line
        size, noun = 0, "row that can be read"
    if not size:
        return Line("warning", subject, f"{name} has no {noun}, so it gives nothing to check.")
    return Line("ok", subject, f"{name}, {counted(size, noun)}. {known}")


def _known(config: Config) -> dict[str, _Input]:
    has_tools, has_outputs = bool(config.tools), bool(config.outputs)
    ga4_tools = [tool for tool in config.tools.values() if tool.type == "ga4"]
    has_traffic = bool(ga4_tools) and config.channels.enabled
    definitions = _Input(
        "planned parameters against those registered in GA4.",
        ("definitions",),
        any(not tool.ga4_definitions for tool in ga4_tools),
        load_definitions,
        "definition",
    )
    return {
        "plan.events": _Input(
            "What each tool should receive. See `plan draft` and `plan import`.",
            is_useful=has_tools,
            read=lambda path: load_plan(path, None).events,
            noun="event",
        ),
        "plan.properties": _Input(
            "The events' properties, with their types and values.",
            read=lambda path: load_plan(config.plan.events, path).properties if config.plan else (),
        ),
        "reference_counts": _Input(
            "counts against the system of record.",
            ("references",),
            has_tools and not config.systems_of_record,
            load_references,
            "count",
        ),
        "ga4_definitions": definitions,
        **{f"tools.{key}.ga4_definitions": replace(definitions, is_useful=False) for key in config.tools},
        **{f"tools.{key}.listing": _Input("Its names.") for key in config.tools},
        "channels.registry": _Input(
            "traffic against approved sources and media.", ("registry",), has_traffic
        ),
        "channels.source_categories": _Input(
            "Google's whole list of search, social and shopping sites.", is_useful=has_traffic
        ),
        "channels.warehouse_map": _Input("your own channels against GA4's.", ("comparison",)),
        "decisions": _Input("Defects that someone has accepted."),
        "dbt.target": _Input(
            "the tests behind each output.", ("coverage", "results", "schedule"), has_outputs
        ),
        "owner_register": _Input(
            "owners and their backups.", ("owners",), has_outputs, registers.read_owner_register, "output"
        ),
        "api_calendar": _Input(
            "API versions and their sunsets.",
            ("api_jobs",),
            has_outputs and not config.api_calendar,
            lambda path: registers.read_api_calendar(path, config.outputs),
            "job",
        ),
        "access_lists": _Input(
            "who may read restricted data.", ("grants",), has_outputs, registers.read_access_lists, "grant"
        ),
    }
