"""One small plan, and rows that touch every Part of the inventory, for every tool on every warehouse.

    rows = fixture.rows()
    fixture.check(tmp_path, load_mine(loader, rows) | {"type": "mine"}, rows, loader)

Give `check` the rows as the tool keeps them: without nulls, say, if it cannot tell one from nothing.
"""

import csv
from contextlib import contextmanager
from dataclasses import replace
from datetime import date

import yaml

from audit_pipeline.events.days import read_days
from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import load_project
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.exports import days_to, deal
from audit_pipeline_tests.support.recount import facts_of, recount

AS_OF = date(2026, 3, 14)
WINDOW = FIRST, SECOND, THIRD = days_to(date(2026, 3, 10), 3)
EARLIER, RECENT = date(2026, 3, 5), date(2026, 3, 12)
SETTINGS = {"window": {"days": 3, "lookback_days": 10}}
EXCLUDE = {"user_ids": ["tester-7"], "properties": {"traffic": ["Internal"]}}

EVENTS = [
    {"event": "purchase", "tier": "1", "occurrence_key": "order_id"},
    {"event": "sign_up", "identifiers": "user_id|account_id"},
    {"event": "plan_chosen"},
]
PROPERTIES = [
    {"event": "purchase", "property": "order_id", "type": "string", "required": "yes"},
    {"event": "purchase", "property": "amount", "type": "number", "required": "yes"},
    {"event": "purchase", "property": "seats", "type": "integer"},
    {"event": "sign_up", "property": "method", "type": "string", "required": "yes"}
    | {"allowed_values": "email|google|n/a", "policy": "send_unknown_and_alert"},
    {"event": "sign_up", "property": "is_trial", "type": "boolean"},
    {"event": "plan_chosen", "property": "plan", "type": "string", "allowed_values": "free|pro"},
]
PERSONAL = ("ada@example.com", "https://shop.test/?to=ada%40example.com", "call +44 20 7946 0958")


def rows(mixed_types=True):
    """Without `mixed_types` each property of an event keeps one type, as a typed column must."""

    def each(event, day, key, values, **given):
        return deal(len(values), event, day, **{key: values.__getitem__}, **given)

    retried = deal(1, "purchase", SECOND, order_id="R1", amount=5.5)
    odd_ids = [None, "guest", PERSONAL[0], "42", "9007199254740993", "9007199254740992"]
    notes = [*PERSONAL, "logo@2x.png", "it's 100% \\ {x} $1 ?", "12.5", "1", "TRUE", "2026-03-08T10:00:00Z"]
    return [
        *deal(2, "purchase", EARLIER, order_id="A0", amount=1.5, source="ios", app_version="1.9"),
        *deal(1, "old_event", EARLIER),
        *deal(1, "purchase", RECENT, order_id="A1", amount=1.5),
        # Occurrence keys: repeated on another day, within a day, from another source, and by a retry.
        *deal(3, "purchase", WINDOW, order_id=lambda n: f"A{n}", amount=lambda n: [9.5, 55.0, 0.25][n]),
        *deal(1, "purchase", THIRD, order_id="A0", amount=9.5, seats=1),
        *deal(2, "purchase", FIRST, order_id="B1", amount=2.5, seats=12),
        *deal(1, "purchase", THIRD, order_id="A1", amount=2.5, source="android", app_version="2.0"),
        *retried * 2,
        # Gaps: a null, sentinels, and nothing at all.
        *each("purchase", SECOND, "order_id", [None, "", " N/A "], source="ios", app_version="2.1"),
        *each("purchase", THIRD, "amount", ["9.99", "free"] * mixed_types, order_id=lambda n: f"C{n}"),
        *deal(1 * mixed_types, "purchase", THIRD, order_id=7001, amount=3, seats=2.5),
        *each("sign_up", FIRST, "method", ["email", "google", "n/a", "unknown", "null"], is_trial=True),
        *each("sign_up", SECOND, "method", ["Email", "apple", "apple", PERSONAL[0]], is_trial=False),
        *each("sign_up", THIRD, "user_id", odd_ids, method="email", source="android", app_version="2.0"),
        *each("sign_up", THIRD, "account_id", ["account-1", "0", "77"], method="email", device_id=None),
        # More values than a day names: the common one is named, and the rare ones are the tail.
        *each("plan_chosen", SECOND, "plan", ["pro", *["gold"] * 5, *(f"plan {n}" for n in range(51))]),
        *each("feedback_sent", FIRST, "note", notes),
        *deal(1, "purchase", FIRST, order_id="A0", amount=1.5, user_id="tester-7"),
        *deal(2, "sign_up", [EARLIER, THIRD], traffic="internal"),
    ]


def with_values(rows, change):
    """The rows with `change` applied to each one's dict of properties."""
    return [replace(row, properties=change(row.properties)) for row in rows]


def write_project(folder, tool, loader=None, events=EVENTS, properties=PROPERTIES, **sections):
    """audit.yaml with one tool, whose key is its type. The loader's warehouse is `prod`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in (("events.csv", events), ("properties.csv", properties)):
        with (folder / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for line in table for key in line)))
            writer.writeheader()
            writer.writerows(table)
    config = {
        "plan": {"events": "events.csv", "properties": "properties.csv"},
        "warehouses": {"prod": loader.config} if loader else {},
        "tools": {tool.get("type", "ga4"): {"exclude": EXCLUDE} | tool},
    }
    (folder / "audit.yaml").write_text(yaml.safe_dump(config | SETTINGS | sections))
    return folder / "audit.yaml"


@contextmanager
def merged(path, as_of=AS_OF):
    """Brings the one tool's days up to date, and gives the window's Merge."""
    project = load_project(path)
    calendar = Calendar.of(project.config.window, as_of)
    with Run(project, calendar, "test") as run:
        (tool,) = project.config.tools
        yield Merge(read_days(run, tool, ()), calendar, calendar.window)


def check(folder, tool, rows, loader=None):
    """Asserts that the tool's inventory is the one counted from `rows`, apart from the vendor's own keys."""
    vendor = VENDORS[tool.get("type", "ga4")]
    with merged(write_project(folder, tool, loader)) as merge:
        inventory = merge.inventory()
    expected = recount(rows, EVENTS, PROPERTIES, WINDOW, EXCLUDE, PERSONAL)
    found = facts_of(inventory, vendor.owns_property)
    wrong = [
        f"{fact}: expected {expected.get(fact)}, found {found.get(fact)}"
        for fact in sorted(expected.keys() | found.keys(), key=str)
        if expected.get(fact) != found.get(fact)
    ]
    assert not wrong, "\n".join(wrong)
    return inventory
