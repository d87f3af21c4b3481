"""MON-05, on a seeded shop: each way of losing identity is one finding, which quotes no ID."""

from dataclasses import replace

import pytest

from audit_pipeline_tests.support.visitors import LAST, changed, told, visits


def on_last_day(change):
    return [change(row) if row.day == LAST else row for row in visits()]


def most(session):
    return session % 3 > 0


INCIDENTS = {
    "consent denied rose": lambda: changed(
        visits(), LAST, {"is_denied": True, "device_id": None}, session=most
    ),
    "no device ID rose": lambda: changed(visits(), LAST, {"device_id": None}, session=most),
    "add_to_cart rows from web with no session ID rose": lambda: changed(
        visits(), LAST, {"session": None}, event="add_to_cart"
    ),
    "new device ID rose": lambda: on_last_day(lambda row: replace(row, device_id=f"zq{row.serial}")),
    "new session rose": lambda: on_last_day(
        lambda row: replace(row, properties=row.properties | {"session": row.serial})
    ),
    "most common user ID rose": lambda: changed(visits(), LAST, {"user_id": "zq-48213"}, session=most),
    "busiest device": lambda: visits() + visits([LAST], 1, seed=3, pages=900, device_id="zq-bot"),
}
CASES = [
    ("ga4", "consent denied rose"),
    ("segment", "consent denied rose"),
    ("amplitude", "no device ID rose"),
    ("ga4", "add_to_cart rows from web with no session ID rose"),
    ("segment", "new device ID rose"),
    ("amplitude", "new session rose"),
    ("segment", "most common user ID rose"),
    ("amplitude", "busiest device"),
]


@pytest.mark.parametrize(("tool", "words"), CASES)
def test_each_incident_is_one_finding(tmp_path, tool, words):
    (found,) = told(tmp_path, tool, INCIDENTS[words](), "MON-04", "MON-05")
    assert (found.rule, found.severity, found.since) == ("MON-05", "WARN", LAST)
    assert words in found.message
    assert "zq" not in repr(found)


@pytest.mark.parametrize(("seed", "count"), [(1, 15), (2, 40), (3, 120)])
def test_a_small_shop_where_some_always_decline_is_quiet(tmp_path, seed, count):
    declined = {"is_denied": True, "device_id": None}
    rows = changed(
        visits(count=count, seed=seed), LAST.min, declined, session=lambda session: session % 4 == 0
    )
    assert not told(tmp_path, "ga4", rows, "MON-04", "MON-05")
