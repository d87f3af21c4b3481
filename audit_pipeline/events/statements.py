"""The audit's statements, as scripts for a console. None is sent."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from audit_pipeline.errors import SourceError
from audit_pipeline.events.days import reader
from audit_pipeline.events.inventory.refresh import pending_statements
from audit_pipeline.runs.evidence import Missing, or_missing
from audit_pipeline.runs.query import Query
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import Warehouse
from audit_pipeline.warehouses.budget import size
from audit_pipeline.warehouses.literals import pasteable
from audit_pipeline.warehouses.statement import Statement


def script(run: Run, tool: str, only_pending: bool) -> str:
    if run.project.config.tools[tool].listing:
        return f"-- {tool} is a listing, and needs no statement.\n"
    tool_reader, span = reader(run, tool), run.calendar.span
    warehouse = tool_reader.source.warehouse
    statements = pending_statements(tool_reader, run.calendar, () if only_pending else span.days)
    if not statements:
        return f"-- {tool} has no {'unread ' if only_pending else ''}days from {span}.\n"
    return "\n".join(
        script_of(warehouse, statement, tool, f", {number} of {len(statements)}")
        for number, statement in enumerate(statements, 1)
    )


def query_scripts(run: Run, queries: Iterable[Query[Any]]) -> tuple[list[str], list[Missing]]:
    """A script for each statement, and the tables that could not be opened."""
    scripts, problems = [], []
    for query in {query.key: query for query in queries}.values():
        prepared = or_missing(partial(query.prepare, run, run.calendar.window))
        if isinstance(prepared, Missing):
            problems.append(prepared)
            continue
        problems += prepared.problems
        for select in prepared.selects:
            scripts.append(script_of(select.warehouse, select.statement, f"sql/{select.statement.template}"))
    return list(dict.fromkeys(scripts)), [problem for problem in dict.fromkeys(problems) if problem.is_fault]


def script_of(warehouse: Warehouse, statement: Statement, subject: str, place: str = "") -> str:
    """It can be pasted alone."""
    setup = f"{setup};\n\n" if (setup := warehouse.engine.session_setup) else ""
    title = f"{subject} on {warehouse.name} ({warehouse.dialect}){place}.{_cost(warehouse, statement)}"
    return f"{setup}-- {title}\n{pasteable(statement)};\n"


def _cost(warehouse: Warehouse, statement: Statement) -> str:
    """A statement whose dry run fails is still printed, so that it can be debugged."""
    try:
        estimate = warehouse.estimate(statement)
    except SourceError:
        return " Its dry run failed."
    return "" if estimate is None else f" It would read {size(estimate)}."
