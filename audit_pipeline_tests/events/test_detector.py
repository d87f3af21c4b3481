from datetime import date, timedelta

import numpy as np
import pytest

from audit_pipeline.events.changes import Measure
from audit_pipeline.events.detector import Detector
from audit_pipeline.events.series_table import Key, SeriesTable
from audit_pipeline.findings.dating import step_day
from audit_pipeline.project.calendar import Period

SHARE = Measure(family="", name="m", points=0.1)
RATIO = Measure(family="", name="m", form="ratio", factor=1.6)
LEVEL = Measure(family="", name="m", form="level", factor=3)


def day(number):
    return date(2026, 3, 1) + timedelta(days=number)


def detect(measure, *series, partial=()):
    """Each series is a (numerator, denominator) a day, or None for a missing day."""
    counts = {
        Key("m", f"e{index}"): {day(number): pair for number, pair in enumerate(pairs) if pair}
        for index, pairs in enumerate(series)
    }
    span = Period(day(0), day(len(series[0]) - 1))
    detector = Detector(SeriesTable.of(span, counts), measure, set(map(day, partial)), 5)
    return changes(detector.until(span.end), span)


def changes(changed, period):
    return [change for series in changed for change in series.changes(period)]


@pytest.mark.parametrize(
    ("measure", "usual", "broken", "values"),
    [
        (SHARE, (49, 50), (4, 50), (0.98, 0.08)),
        (SHARE, (5, 5), (0, 5), (1, 0)),
        (RATIO, (3000, 1000), (6000, 1000), (3, 6)),
        (LEVEL, (250, 5), (25000, 5), (50, 5000)),
    ],
)
def test_a_break_is_found_the_next_morning(measure, usual, broken, values):
    [change] = detect(measure, [usual] * 20 + [broken])
    assert (change.since, change.is_ongoing) == (day(20), True)
    assert (change.usual, change.now) == pytest.approx(values)
    ordinary, changed = change.points[day(19)], change.points[day(20)]
    assert ordinary.low <= ordinary.value + 1e-6 and ordinary.value <= ordinary.high + 1e-6
    assert not changed.low <= changed.value <= changed.high


def test_a_small_shop_needs_a_few_days_and_the_break_keeps_its_first_day():
    days = [(5, 200)] * 20 + [(0, 200)] * 6
    assert not detect(RATIO, days[:21])
    assert [change.since for change in detect(RATIO, days)] == [day(20)]


def test_later_days_leave_an_earlier_result_as_it_was():
    """Later days pool with earlier ones, and make a change the usual level."""
    chance = np.random.default_rng(3)
    steps = chance.integers(8, 38, 600)
    hits = chance.binomial(6, np.where(np.arange(40) < steps[:, None], 0.95, 0.3))
    pairs = [[(count, 6) for count in row] for row in hits.tolist()]
    counts = {
        Key("m", f"e{index}"): {day(number): pair for number, pair in enumerate(row)}
        for index, row in enumerate(pairs)
    }
    whole, early = Period(day(0), day(39)), Period(day(0), day(24))
    detector = Detector(SeriesTable.of(whole, counts), SHARE, (), 5)
    frozen, latest = detector.until(early.end), detector.until(whole.end)
    alone = detect(SHARE, *(row[:25] for row in pairs))
    assert len(alone) > 100
    assert changes(frozen, early) == alone != changes(latest, early)
    assert changes(frozen, early)[-1].points == alone[-1].points
    assert changes(latest, whole) == detect(SHARE, *pairs)


def test_missing_and_partial_days_are_no_change():
    assert not detect(RATIO, [(300, 100)] * 10 + [None] * 3 + [(300, 100), (20, 100)], partial=[14])


def test_a_change_must_matter_and_exceed_the_series_own_spread():
    assert not detect(SHARE, [(99_000, 100_000)] * 20 + [(95_000, 100_000)])
    assert not detect(SHARE, [(200, 1000), (500, 1000), (350, 1000)] * 7 + [(150, 1000)])


def test_weekends_are_no_change():
    assert not detect(RATIO, ([(3000, 1000)] * 5 + [(100, 200)] * 2) * 5)


def test_a_fixed_break_ends():
    [change] = detect(SHARE, [(50, 50)] * 10 + [(0, 50)] * 3 + [(50, 50)] * 2)
    assert (change.since, change.last_day, change.is_ongoing) == (day(10), day(12), False)
    assert change.excess_by_day == {day(10): 50, day(11): 50, day(12): 50}


def test_a_level_is_the_usual_one_after_two_weeks_and_its_fix_is_no_new_break():
    [change] = detect(LEVEL, [(500, 10)] * 10 + [(50_000, 10)] * 18 + [(500, 10)] * 2)
    assert (change.since, change.last_day, change.is_new_usual) == (day(10), day(23), True)


def test_an_incident_in_the_first_week_does_not_hide_the_next():
    [change] = detect(SHARE, [(50, 50)] * 3 + [(0, 50)] + [(50, 50)] * 8 + [(0, 50)])
    assert change.since == day(12)


@pytest.mark.parametrize("orders", [5, 50, 5000])
def test_chance_alone_raises_nothing(orders):
    random = np.random.default_rng(orders)
    rows = random.poisson(orders, (300, 32))
    hits = random.binomial(rows, random.uniform(0.02, 0.98, (300, 1)))
    assert not detect(SHARE, *(list(zip(*pair, strict=True)) for pair in zip(hits, rows, strict=True)))


def test_a_growing_gap_keeps_its_date_as_the_window_slides():
    gaps = [2, 4, 3, 1, 5] * 6 + [30, 46, 46] + [50] * 20
    for end in range(31, len(gaps)):
        counts = {day(number): gaps[number] for number in range(end - 28, end)}
        assert step_day(counts, dict.fromkeys(counts, 50)) == day(30)


def test_a_step_is_dated_after_its_fix_and_noise_is_not_dated():
    def counts(*numbers):
        return {day(number): count for number, count in enumerate(numbers)}

    assert step_day(counts(90, 110, 100, 3, 2, 95, 105, 100), direction="down") == day(3)
    assert step_day(counts(900, 1300, 700, 1000, 1250, 800, 1400)) is None
    assert step_day({}) is None
