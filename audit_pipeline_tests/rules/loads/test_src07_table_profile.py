"""SRC-07: table profile."""

import math
import random
import statistics
from datetime import timedelta

import pytest

from audit_pipeline.outputs.profile import ColumnProfile, Profile, SentProfile, is_quantity
from audit_pipeline.outputs.records import Send
from audit_pipeline.rules.loads.src07_table_profile import Comparison, Limits
from audit_pipeline.warehouses.base import Column
from audit_pipeline_tests.support.publication_rules import NOW, severities


def table(rows, **columns):
    return Profile(rows, columns)


def amounts(rows, typical, spread=0.8):
    return table(rows, amount=ColumnProfile(rows, rows, math.log(typical), spread))


def compared(*profiles):
    """The last one, after a send a day of the others."""
    *earlier, last = profiles
    sends = [SentProfile(NOW - timedelta(len(earlier) - n), one) for n, one in enumerate(earlier)]
    return Comparison("orders", last, sends, NOW, Limits())


def defects(*profiles):
    return [finding.aspect for finding, _ in compared(*profiles).defects]


WEEK = [200, 210, 190, 205, 180, 15, 12]


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ([0], ["empty"]),
        ([10, 0], ["empty"]),
        ([10_000, 100], ["fewer rows"]),
        ([10_000, 2_500], ["fewer rows"]),
        ([10_000, 40_000], ["more rows"]),
        ([30, 25, 40, 1], ["fewer rows"]),
        ([10_000] * 7 + [5_000], ["fewer rows"]),
        ([10_000] * 7 + [20_000], ["more rows"]),
        ([10_000] * 5 + [100] + [10_000] * 2 + [100], ["fewer rows"]),  # one odd send is forgotten
        ([10_000, 5_000], []),
        ([49, 12], []),
        ([14, 67], []),
        ([6, 1], []),
        ([10_000] * 9 + [100, 100], []),  # the last send is usual at once
        ([10_000] * 9 + [100, 10_000], []),
        (WEEK + WEEK[:6], []),  # the second Saturday
        ([round(100 * 1.5**day) for day in range(12)], []),
    ],
)
def test_rows(rows, wanted):
    assert defects(*map(table, rows)) == wanted


@pytest.mark.parametrize(
    ("earlier", "now", "is_held"),
    [
        ((1000, 1000), (0, 1000), True),
        ((1000, 1000), (600, 1000), True),
        ((5, 5), (0, 5), True),
        ((300, 1000), (0, 1000), True),
        ((1000, 1000), (900, 1000), False),
        ((5, 5), (4, 5), False),
        ((300, 1000), (100, 1000), False),
        ((8, 30), (0, 20), False),
        ((3, 10_000), (0, 10_000), False),
        ((0, 1000), (0, 1000), False),
    ],
)
def test_a_column_that_goes_null(earlier, now, is_held):
    found = defects(*(table(rows, gclid=ColumnProfile(filled)) for filled, rows in (earlier, now)))
    assert found == (["gclid, null"] if is_held else [])


def test_a_column_that_goes_is_held_and_one_that_comes_is_not():
    one, two = table(9, a=ColumnProfile(9)), table(9, a=ColumnProfile(9), b=ColumnProfile(1))
    assert [defects(two, one), defects(one, two), defects(two, one, one)] == [["b, gone"], [], []]
    assert defects(two, Profile(9, one.columns, omits_null_columns=True)) == []


@pytest.mark.parametrize(
    ("earlier", "now", "wanted"),
    [
        (amounts(5, 40), amounts(5, 4000), ["amount, larger"]),
        (amounts(500, 40), amounts(500, 4), ["amount, smaller"]),
        (amounts(500, 40), table(500, amount=ColumnProfile(500, 0)), ["amount, zero"]),
        (amounts(500, 24), amounts(500, 66), []),
        (amounts(4, 20, spread=2), amounts(4, 200, spread=2), []),
    ],
)
def test_amounts(earlier, now, wanted):
    assert defects(earlier, now) == wanted


@pytest.mark.parametrize("daily", [5, 15, 50])
def test_a_small_shop_is_left_alone_for_a_year_and_its_cents_are_caught(daily):
    chance = random.Random(daily)

    def day(scale=1):
        rate = daily * chance.lognormvariate(0, 0.3)
        rows = max(3, sum(chance.random() < rate / 500 for _ in range(500)))
        logs = [math.log(scale) + chance.gauss(3.7, 0.9) for _ in range(rows)]
        amount = ColumnProfile(rows, rows, statistics.mean(logs), statistics.stdev(logs))
        return table(rows, amount=amount, coupon=ColumnProfile(sum(chance.random() < 0.2 for _ in logs)))

    days = [day() for _ in range(365)]
    assert not any(defects(*days[max(0, n - 12) : n + 1]) for n in range(365))
    assert all(defects(*days[n : n + 12], day(100)) == ["amount, larger"] for n in range(0, 350, 10))


def test_the_summary_puts_this_build_beside_the_usual():
    assert compared(amounts(20, 41), amounts(30, 41), amounts(12, 52)).summary == (
        "orders has 12 rows (usually 20 to 30) in 1 column; amount is typically 52 (usually 41). "
        "Compared with 2 earlier sends."
    )


def test_which_columns_have_a_scale():
    labels = ["id", "orderId", "order_number", "phone", "zip", "day", "row_index", "is_new", "latitude"]
    quantities = [
        "amount",
        "conversion_value",
        "quantity",
        "amount_paid",
        "days_since_order",
        "spend_per_day",
    ]
    assert [name for name in labels + quantities if is_quantity(Column(name, "integer"))] == quantities
    assert [is_quantity(Column(name, "text")) for name in ("revenue_usd", "email")] == [True, False]


def test_a_profile_passes_only_against_an_earlier_send(upload):
    assert severities(upload, "SRC-07") == ["NOT CHECKED"]
    upload.records.finish_send(Send("build", 1, "run", NOW, "sent", NOW, tables={"orders.csv": Profile(100)}))
    assert severities(upload, "SRC-07") == ["FAIL"]
    upload.load(ids=range(90))
    assert severities(upload, "SRC-07") == ["PASS"]
