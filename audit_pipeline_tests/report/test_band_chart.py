"""A monitor's series, drawn against its usual band."""

from datetime import date

from audit_pipeline.findings.band import Band, Point
from audit_pipeline.report.band_chart import band_chart


def test_the_line_breaks_at_a_missing_day_and_the_last_change_is_described():
    points = {1: Point(0.8), 2: Point(0.9, 0.7, 1), 4: Point(0.08, 0.7, 1, is_changed=True)}
    chart = band_chart(Band("Filled", True, {date(2026, 3, day): point for day, point in points.items()}))
    assert (chart.bottom, chart.top, len(chart.period)) == ("0%", "100%", 4)
    assert chart.line == "M0 20.0L0 20.0L1 10.0M3 92.0L3 92.0"
    assert chart.band == "M0.5 30.0h1V0.0h-1zM2.5 30.0h1V0.0h-1z"
    assert chart.changed == "M3 92.0h0"
    assert chart.description == "8% on 4 Mar, against an expected 70% to 100%."


def test_a_changed_day_inside_the_band_is_explained():
    chart = band_chart(Band("Safari", True, {date(2026, 3, 1): Point(0.1, 0, 0.9, is_changed=True)}))
    assert chart.description.endswith("but not the marked days together.")
