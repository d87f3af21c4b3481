"""A seeded shop's visitors in their segments, releases that change their rows, and what the next morning tells."""

import random
from dataclasses import fields, replace
from datetime import date, timedelta

from audit_pipeline.audit.opening import open_project
from audit_pipeline.audit.review.segments import with_segments
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.everywhere import write_tool
from audit_pipeline_tests.support.exports import Row, days_to, deal
from audit_pipeline_tests.support.projects import make_project
from audit_pipeline_tests.support.segment_columns import as_sent
from audit_pipeline_tests.support.segment_tables import write_segment

LAST = date(2026, 3, 13)
DAYS = days_to(LAST, 14)
_FIELDS = {one.name for one in fields(Row)}


def visits(days=DAYS, count=120, seed=0, pages=None, buys=0.5, **fixed):
    """`count` visitors a day. `buys` is the share who add to their cart."""
    draw, rows = random.Random(seed), []
    for day in days:
        for _ in range(count):
            session = draw.randrange(1, 10**9)
            visitor = {
                "browser": draw.choices(["Chrome", "Safari", "Firefox"], [6, 3, 1])[0],
                "device": draw.choices(["desktop", "mobile"], [6, 4])[0],
                "country": draw.choices(["France", "Kenya", "Japan", "Chile"], [10, 6, 3, 1])[0],
                "host": "shop.test",
                "session": session,
                "device_id": f"device-{session}",
                "user_id": f"user-{session}" if draw.random() < 0.2 else None,
            }
            rows += deal(pages or 1 + int(draw.expovariate(1 / 3)), "page_view", day, **visitor | fixed)
            if draw.random() < buys:
                rows += deal(
                    draw.choice([1, 1, 2]), "add_to_cart", day, **visitor | {"currency": "EUR"} | fixed
                )
    return rows


def _matches(row, since, where):
    values = row.properties | {"event": row.event}
    return row.day >= since and all(
        wanted(values[key]) if callable(wanted) else values[key] == wanted for key, wanted in where.items()
    )


def without(rows, since, **where):
    return [row for row in rows if not _matches(row, since, where)]


def changed(rows, since, values, **where):
    """`values` are fields of Row, or properties."""
    own = {key: value for key, value in values.items() if key in _FIELDS}
    others = {key: value for key, value in values.items() if key not in _FIELDS}
    return [
        replace(row, properties=row.properties | others, **own) if _matches(row, since, where) else row
        for row in rows
    ]


def told(folder, tool, rows, *codes, **plan):
    """These rules' warnings and failures on the recent days, on the morning after the last row."""
    sent, data = as_sent(tool, rows), folder / "data"
    entry = write_segment(data, sent) if tool == "segment" else write_tool(tool, data, sent)
    project = open_project(make_project(folder, tools={tool: entry}, **plan))
    calendar = Calendar.of(project.config.window, max(row.day for row in rows) + timedelta(days=1))
    with Run(project, calendar, "test") as run:
        evidence = ToolEvidence(run, tool, calendar.recent)
        found = [one for code in codes for one in run_rule(all_rules()[code], evidence) if one.is_flagged]
        return with_segments(run, found, calendar.recent)
