"""A line for each setting that a query reads: ads, the CRM, systems of record, and outputs' tables."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from audit_pipeline.audit.judging import queries_of, rules_reading
from audit_pipeline.errors import Problems, SourceError
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.onboarding.doctor.compiler import Compiler
from audit_pipeline.onboarding.doctor.line import Line, line_or_failure
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.runs.query import Query, Select
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import Table
from audit_pipeline.warehouses.budget import size
from audit_pipeline.wording import listed


def table_lines(run: Run, mistakes: Problems | None = None) -> list[Line]:
    """A mistake in a file that a query is made from goes into `mistakes`."""
    lines = []
    for key, queries in grouped(queries_of(run.project), lambda query: query.setting).items():
        with mistakes.gathering() if mistakes else nullcontext():
            lines.append(line_or_failure(key, _line, run, key, queries))
    return lines


def _line(run: Run, setting: str, queries: Sequence[Query[Any]]) -> Line:
    tables: dict[Table, None] = {}
    selects: list[Select] = []
    problems = []
    for query in queries:
        prepared = query.prepare(run, run.calendar.window)
        if isinstance(prepared, Missing):
            problems.append(prepared)
        else:
            tables |= dict.fromkeys(prepared.tables)
            problems += prepared.problems
            selects += prepared.selects
    if fault := next((problem for problem in problems if problem.is_fault), None):
        raise SourceError(fault.reason, fault.remedy)
    nightly = tuple((one.warehouse, Compiler(one.warehouse).estimate(one.statement)) for one in selects)
    for warehouse, estimate in nightly:
        if cap := warehouse.exceeded_cap([estimate]):
            raise SourceError(f"Its statement would bill {size(estimate)}, which is over {cap}.", "Raise it.")
    billed = sum(estimate for _, estimate in nightly)
    costs = [f"Each run bills {size(billed)}."] if billed else []
    if not tables and selects:
        return Line("ok", setting, "Your own query compiles.", tuple(costs), nightly)
    if not tables:
        return Line("ok", setting, "No table to read.", tuple(map(str, problems)))
    details = [f"Read by {', '.join(rules_reading(run.project, setting))}.", *costs]
    if not billed and all(table.size is not None for table in tables):
        details.append(f"Each run reads from {size(sum(table.size or 0 for table in tables))} of tables.")
    dataset = run.connections.dataset(queries[0].location)
    if empty := [table.name for table in tables if dataset.is_empty(table)]:
        details.insert(0, f"No rows in {listed(empty)}.")
    text = f"{listed(table.name for table in tables)}."
    return Line("warning" if empty else "ok", setting, text, tuple(details), nightly)
