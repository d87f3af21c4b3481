"""A drift rule's cases as a table. They share one project, each under an event of its own name."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import pytest

from audit_pipeline.storage.tables.writer import csv_bytes
from audit_pipeline_tests.support.exports import deal, write_ga4
from audit_pipeline_tests.support.json_exports import write_export
from audit_pipeline_tests.support.judging import judge
from audit_pipeline_tests.support.projects import make_project
from audit_pipeline_tests.support.segment_tables import write_segment

AS_OF = date(2026, 3, 4)


def feb(first, last=None):
    """The window is February 2026. Day 0 is 31 January, and day 29 is 1 March."""
    return [date(2026, 1, 31) + timedelta(days=day) for day in range(first, (last or first) + 1)]


def sent(count, days=None, name="", **given):
    """Rows of the case's own event, unless `name` gives another. The last day is dealt first."""
    return deal(count, name, (days or feb(1, 28))[::-1], **given)


@dataclass(frozen=True)
class Case:
    event: str
    rows: list
    expected: str = ""
    """Each finding but a PASS, as its severity, property, source and count, with `; ` between them."""
    plan: dict | None = field(default_factory=dict)
    """None leaves the event out of the plan."""
    properties: dict = field(default_factory=dict)
    says: str = ""


def table(*cases):
    return pytest.mark.parametrize("case", cases, ids=[case.event for case in cases])


def judged(folder, cases, tool="ga4", period="window", heartbeat=None, profile=None, **sections):
    """Every rule's findings. `heartbeat` gives the days on which the export has other rows."""
    cases = [*cases, Case("heartbeat", sent(60, heartbeat or feb(-10, 31)))]
    rows = [replace(row, event=row.event or case.event) for case in cases for row in case.rows]
    events = [{"event": case.event} | case.plan for case in cases if case.plan is not None]
    properties = [
        {"event": case.event, "property": name} | cells
        for case in cases
        for name, cells in case.properties.items()
    ]
    writers = {"ga4": write_ga4, "segment": write_segment}
    place = writers[tool](folder / tool, rows) if tool in writers else write_export(tool, folder / tool, rows)
    path = make_project(
        folder, as_csv(events), as_csv(properties), tools={tool: place | (profile or {})}, **sections
    )
    return judge(path, AS_OF, period)


def as_csv(rows):
    return csv_bytes(list({name: None for row in rows for name in row}), rows).decode() if rows else ""


def told(findings, rule, event):
    found = [one for one in findings if (one.rule, one.event) == (rule, event) and one.severity != "PASS"]
    parts = [(one.severity, one.property, one.source, one.affected) for one in found]
    return "; ".join(sorted(" ".join(str(cell) for cell in part if cell not in ("", None)) for part in parts))


def assert_case(findings, rule, case):
    assert told(findings, rule, case.event) == case.expected
    said = " ".join(
        f"{one.message} {one.disposition}" for one in findings if (one.rule, one.event) == (rule, case.event)
    )
    assert case.says in said
