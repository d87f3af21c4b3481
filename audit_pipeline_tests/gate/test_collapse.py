"""An event under a fifth of its usual rows, and the quiet days that are not that."""

import random
from datetime import date

import pytest

from audit_pipeline.rules.monitors.vol01_collapse import collapse
from audit_pipeline_tests.support.exports import days_to

SUNDAY = date(2026, 11, 22)


def found(counts):
    days = days_to(SUNDAY, len(counts))
    return collapse("purchase", {day: n for day, n in zip(days, counts, strict=True) if n}, days)


@pytest.mark.parametrize(
    ("counts", "is_collapse"),
    [
        ([100] * 27 + [19], True),
        ([100] * 27 + [20], False),
        ([100] * 23 + [1] * 5, True),
        ([100] * 3 + [0], True),
        ([100] * 26 + [0, 100], False),
        ([5] * 27 + [0], False),
        ([5] * 25 + [0] * 3, True),
        ([50, 50, 50, 50, 50, 0, 0] * 4, False),
        ([50, 50, 50, 50, 50, 0, 0] * 3 + [50, 50, 50, 50, 0, 0, 0], True),
        ([50] * 25 + [900, 900, 50], False),
        ([0] * 26 + [3, 0], False),
        ([100] * 28 + [10] * 21, False),
    ],
)
def test_what_is_one(counts, is_collapse):
    assert bool(found(counts)) == is_collapse


@pytest.mark.parametrize("orders", [2, 5, 10, 20, 50])
@pytest.mark.parametrize("weekend", [1, 0.3, 0])
def test_a_small_shop_is_left_alone(orders, weekend):
    dice = random.Random(orders)
    rates = [orders * (weekend if day % 7 > 4 else 1) * dice.lognormvariate(0, 0.2) for day in range(84)]
    counts = [sum(dice.random() < rate / 200 for _ in range(200)) for rate in rates]
    assert not [end for end in range(14, 84) if found(counts[:end])]
