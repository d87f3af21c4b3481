"""A defect's rows by day: its start, its end and its growth."""

import random

import pytest

from audit_pipeline.audit.review.days import GAP, LEAK, Days, rises
from audit_pipeline_tests.support.day_counts import calendar_after, day


def days(defects, rows=1000):
    return Days(
        {day(n): count for n, count in enumerate(defects) if count},
        dict.fromkeys(map(day, range(len(defects))), rows),
    )


@pytest.mark.parametrize(
    ("defects", "began", "goes_on"),
    [
        pytest.param([0] * 10 + [400] * 10, 10, True, id="a step"),
        pytest.param([400] * 20, None, True, id="always there"),
        pytest.param([0] + [400] * 19, 1, True, id="after one clean day"),
        pytest.param([0] * 10 + [10] + [400] * 9, 11, True, id="the largest step"),
        pytest.param([10, 12, 9, 11] * 3 + [400] * 5, 12, True, id="on top of an old defect"),
        pytest.param([0] * 5 + [400] * 5 + [0] * 10 + [400], 20, True, id="a relapse"),
        pytest.param([0] * 5 + [400] * 5 + [0] * 3, 5, False, id="fixed"),
        pytest.param([0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0], None, None, id="rare"),
    ],
)
def test_reads_the_days(defects, began, goes_on):
    found = days(defects)
    assert (found.began(), found.goes_on()) == (began and day(began), goes_on)


@pytest.mark.parametrize(("share", "rows"), [(0.002, 200), (0.02, 200), (0.3, 200), (0.06, 10)])
def test_a_steady_defect_is_seldom_given_a_beginning_and_never_rises(share, rows):
    chance = random.Random(7)
    samples = {
        str(n): days([sum(chance.random() < share for _ in range(rows)) for _ in range(31)], rows)
        for n in range(50)
    }
    assert sum(sample.began() is not None for sample in samples.values()) <= 2
    assert rises(samples, GAP, calendar_after(31)) == {}


@pytest.mark.parametrize(
    ("measure", "rows", "defects", "share"),
    [
        (GAP, 1000, [100] * 30 + [500], 0.5),
        (GAP, 1000, [100] * 30 + [150], None),
        (GAP, 50, [3] * 30 + [30], 0.6),
        (GAP, 5, [0, 0, 1] * 10 + [5, 5], 1),
        (GAP, 9000, [0] * 20 + [1] + [0] * 9 + [90], None),
        (LEAK, 9000, [0] * 20 + [1] + [0] * 9 + [90], 0.01),
    ],
)
def test_a_rise_needs_size_and_more_than_chance(measure, rows, defects, share):
    found = rises({"id": days(defects, rows)}, measure, calendar_after(len(defects)))
    assert [(rise.since, rise.share) for rise in found.values()] == ([(day(30), share)] if share else [])
