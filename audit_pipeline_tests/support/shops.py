"""A seeded shop's orders, releases that break their values, and what a monitor says the next morning."""

import json
import random
import uuid
from dataclasses import replace
from datetime import date, timedelta

from audit_pipeline.audit.opening import open_project
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.exports import Row, days_to, write_ga4
from audit_pipeline_tests.support.json_exports import write_export
from audit_pipeline_tests.support.projects import make_project
from audit_pipeline_tests.support.segment_tables import write_segment

RELEASE = date(2026, 3, 10)
DAYS = days_to(RELEASE, 28)
PRICES = (6.5, 9.0, 12.0, 14.5, 18.0, 22.0, 25.0, 29.0, 35.0, 44.0, 60.0, 89.0)


def order(chance):
    """One to four products. A third of orders have a coupon, and one in twenty a discount that its items lack."""
    picks = chance.sample(range(len(PRICES)), chance.choice((1, 1, 2, 2, 3, 4)))
    items = [
        {"item_id": f"SKU{100 + n}", "price": PRICES[n], "quantity": chance.choice((1, 1, 1, 2))}
        for n in picks
    ]
    value = sum(item["price"] * item["quantity"] for item in items)
    return {
        "order_id": str(chance.randrange(10**7, 10**8)),
        "value": round(value * (0.9 if chance.random() < 0.05 else 1), 2),
        "currency": "EUR",
        "payment": chance.choice(("card", "card", "wallet", "invoice", "transfer")),
        "coupon": chance.choice((None, None, "SPRING")),
        "items": items,
    }


def orders(event, a_day, release=lambda sent: {}, days=DAYS, since=RELEASE, seed=0, source="web"):
    """About `a_day` on each day, and exactly that many from `since`, when `release` gives their changed properties."""
    chance, rows = random.Random(f"{event} {source} {seed}"), []
    for day in days:
        count = a_day if day >= since else sum(chance.random() < 0.25 for _ in range(4 * a_day))
        for _ in range(count):
            sent = order(chance)
            sent |= release(sent) if day >= since else {}
            rows.append(
                Row(event, day, {key: value for key, value in sent.items() if value is not None}, source)
            )
    return rows


def on_items(**changes):
    """Each keyword is a function of the field's value."""
    return lambda sent: {
        "items": [
            item | {key: change(item[key]) for key, change in changes.items()} for item in sent["items"]
        ]
    }


def as_uuid(digits):
    return str(uuid.UUID(int=int(digits) ** 4))


def as_sent_to(tool, rows):
    """GA4 has a column for items, and Segment keeps them as JSON text."""

    def moved(row):
        rest = dict(row.properties)
        items = rest.pop("items", None)
        if tool == "ga4":
            return replace(row, properties=rest, items=tuple(items or ()))
        if items is not None:
            rest["products"] = json.dumps(items) if tool == "segment" else items
        return replace(row, properties=rest)

    return [moved(row) for row in rows]


def shop_project(folder, tool, rows, events="", properties=""):
    rows, export = as_sent_to(tool, rows), folder / "export"
    writers = {"ga4": write_ga4, "segment": write_segment}
    entry = writers[tool](export, rows) if tool in writers else write_export(tool, export, rows)
    return make_project(folder, events, properties, tools={tool: entry})


def monitored(path, *codes, periods=("recent",)):
    """The rules' findings on the morning after the release."""
    project = open_project(path)
    calendar = Calendar.of(project.config.window, RELEASE + timedelta(days=1))
    (tool,) = project.config.tools
    with Run(project, calendar, "test") as run:
        evidence = [ToolEvidence(run, tool, getattr(calendar, period)) for period in periods]
        return [found for one in evidence for code in codes for found in run_rule(all_rules()[code], one)]


def defects(findings):
    """Each FAIL and WARN by its event, as its severity, property and aspect."""
    found = [one for one in findings if one.severity.value in ("FAIL", "WARN")]
    return sorted(f"{one.event}: {one.severity.value} {one.property} {one.aspect}" for one in found)


def tier_1(*events):
    return "event,tier\n" + "".join(f"{event},1\n" for event in events)
