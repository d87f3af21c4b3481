"""Sixty nights of the demo's shop, as its GA4 export arrives a day at a time."""

from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from importlib.resources import files
from itertools import accumulate

import pytest
import yaml

from audit_pipeline.audit.opening import open_project
from audit_pipeline.audit.replay.mornings import replay
from audit_pipeline.demo import company, defects, exports
from audit_pipeline.project.calendar import Period

# Night N audits the days up to N - 1.
FIRST_NIGHT, NIGHTS, DAYS_BEFORE = date(2026, 9, 1), 60, 14
NO_CURRENCY = {*range(5, 10), *range(50, NIGHTS)}
NO_CARTS = {*range(15, 21), *range(54, NIGHTS)}
GA4_NAMES = {
    "Product Viewed": "view_item",
    "Product Added": "add_to_cart",
    "Checkout Started": "begin_checkout",
    "Order Completed": "purchase",
    "Signed Up": "sign_up",
    "Wishlist Saved": "add_to_wishlist",
    "order_id": "transaction_id",
}


def day_of(message):
    return (message.at.date() - FIRST_NIGHT).days


def planted(messages):
    for message in messages:
        if message.event == "Checkout Started" and day_of(message) in NO_CURRENCY:
            yield replace(message, properties={"value": message.properties["value"]})
        elif not (message.event == "Product Added" and day_of(message) in NO_CARTS):
            yield message


def night_of_the_thousandth(messages, event, first_clean_day):
    rows = Counter(day_of(message) for message in messages if message.event == event)
    totals = accumulate(rows[day] for day in range(first_clean_day, NIGHTS))
    return first_clean_day + sum(total < 1000 for total in totals) + 1


@pytest.mark.system
def test_a_break_its_fix_and_its_relapse_are_alerted_once_at_each_severity(tmp_path):
    sent = company.messages(FIRST_NIGHT + timedelta(days=NIGHTS), DAYS_BEFORE + NIGHTS)
    # The defects that the demo's GA4 always has stay in, and must be told only once.
    messages = list(planted(defects.as_ga4_gets(sent)))
    exports.write_ga4(tmp_path / "ga4", messages, GA4_NAMES)
    demo = files("audit_pipeline.demo") / "files"
    settings = {
        "plan": {table: str(demo / f"{table}.csv") for table in ("events", "properties")},
        "tools": {"ga4": {"files": "ga4/*.json"}},
        "channels": {"enabled": False},
    }
    (tmp_path / "audit.yaml").write_text(yaml.safe_dump(settings))
    nights = Period(FIRST_NIGHT, FIRST_NIGHT + timedelta(days=NIGHTS - 1))
    mornings = replay(open_project(tmp_path / "audit.yaml"), nights).mornings
    told = {
        night: [
            (block.kind, *{(one.rule, one.event) for one in block.findings})
            for block in morning.message.blocks
        ]
        for night, morning in enumerate(mornings)
        if morning.message
    }

    assert ("new", ("D12", "Order Completed")) in told.pop(0)
    gap, drop, stop = ("D07", "Checkout Started"), ("VOL-01", "Product Added"), ("D01", "Product Added")
    # The tier 1 event's gap fails on its first morning. The other is a drop, and a stop two days later.
    assert told == {
        6: [("new", gap)],
        night_of_the_thousandth(messages, "Checkout Started", 10): [("fixed", gap)],
        51: [("regressed", gap)],
        16: [("new", drop)],
        18: [("new", stop)],
        night_of_the_thousandth(messages, "Product Added", 21): [("fixed", stop)],
        55: [("regressed", drop)],
        57: [("regressed", stop)],
    }
    assert [mornings[night].message.blocks[0].findings[0].severity for night in (6, 51)] == ["FAIL", "FAIL"]
