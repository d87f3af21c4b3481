"""The steps of an audit: what each one takes, what it does, and what it stores for the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from audit_pipeline.audit.judging import RuleResults, RuleStep, guarded, judged, queries_of, steps_of
from audit_pipeline.events.days import reader, refreshed
from audit_pipeline.events.snapshot import Snapshot
from audit_pipeline.project.project import Project
from audit_pipeline.runs.query import Query
from audit_pipeline.runs.run import Run

Key = tuple[str, ...]
FINDINGS: Key = ("audit", "findings")


@dataclass(frozen=True, kw_only=True)
class AuditStep:
    key: Key
    """Its asset's."""
    inputs: Sequence[Key] = ()
    stored_type: type[Any]
    compute: Callable[[Run], Any]
    """Returns its result, or Missing."""
    cache_key: Callable[[Run], Any]
    """Where later steps find the result in `Run.once`."""
    to_stored: Callable[[Run, Any], Any] = lambda run, result: result
    from_stored: Callable[[Run, Any], Any] = lambda run, stored: stored
    settings: Callable[[Run], object] = lambda run: ""
    """A stored result is refused once this has changed."""


def inventory_key(tool: str) -> Key:
    return (tool, "inventory")


def audit_steps(project: Project) -> dict[Key, AuditStep]:
    """Those before the findings, each after its inputs."""
    steps = [
        *(_inventory_step(tool) for tool in project.config.tools),
        *(_query_step(query) for query in queries_of(project)),
        *(_rule_step(project, step) for step in steps_of(project.config)),
    ]
    return {step.key: step for step in steps}


def step_graph(project: Project) -> dict[Key, Sequence[Key]]:
    """Each step's inputs."""
    inputs = {key: step.inputs for key, step in audit_steps(project).items()}
    return inputs | {FINDINGS: list(inputs)}


def _inventory_step(tool: str) -> AuditStep:
    def settings(run: Run) -> object:
        if run.project.config.tools[tool].listing:
            return ""
        tool_reader = reader(run, tool)
        return tool_reader.settings, tool_reader.detail, run.calendar

    return AuditStep(
        key=inventory_key(tool),
        stored_type=Snapshot,
        compute=lambda run: refreshed(run, tool),
        cache_key=lambda run: ("days", tool),
        to_stored=lambda run, days: Snapshot.of(run, tool, days),
        from_stored=lambda run, snapshot: snapshot.open(run, tool),
        settings=settings,
    )


def _query_step(query: Query[Any]) -> AuditStep:
    return AuditStep(
        key=query.key,
        inputs=list(map(inventory_key, query.tools_read)),
        stored_type=query.result,
        compute=lambda run: guarded(partial(query.read, run)),
        cache_key=lambda run: (query.key, run.calendar.window),
        settings=lambda run: (query.location, run.project.config.privacy, run.project.state.salt),
    )


def _rule_step(project: Project, step: RuleStep) -> AuditStep:
    tools = step.kind.tools_read(project.config, step.subject)
    queries = step.kind.queries(project, step.subject)
    return AuditStep(
        key=step.key,
        inputs=list(dict.fromkeys([*map(inventory_key, tools), *(query.key for query in queries)])),
        stored_type=RuleResults,
        compute=lambda run: judged(run, step),
        cache_key=lambda run: step,
    )
