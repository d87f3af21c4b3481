"""What a monitor asks of the detector, and what it gets back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, Literal

from audit_pipeline.findings.band import Point
from audit_pipeline.findings.dating import Direction

Family = str | Callable[[Any], Any]
BASELINE_DAYS = 28
LEAST_HISTORY_DAYS = 7
"""A day is judged once this many days before it have rows."""
NEW_USUAL_DAYS = 14
"""A level that has held this long is the usual one."""
SPREADS = 5.0
"""By default, a change is this many times the ordinary spread from the usual level."""


@dataclass(frozen=True, kw_only=True)
class Measure:
    family: Family
    """The name of its query in sql/series/, or a function that makes the table from such queries."""
    name: str
    """In that query's `measure` column."""
    form: Literal["share", "ratio", "level"] = "share"
    """The numerator is a part of the denominator, another count, or a positive value times the denominator."""
    direction: Direction | Literal["both"] = "both"
    factor: float = 2
    """A change multiplies or divides the value by at least this. For a share, the rest of the whole will do."""
    points: float = 0
    """And moves it by at least this much."""
    least_rows: float = 4
    """And affects at least this many rows."""
    scatter: float = 1
    """For a level: how far one row's value usually is from it, as a natural logarithm."""


@dataclass(frozen=True, kw_only=True)
class Change:
    """A series that left its usual band in one direction. The figures are of the latest time that it did."""

    measure: Measure
    event: str
    """The tool's name for it."""
    property: str
    dimension: str
    segment: str
    direction: Direction
    since: date
    last_day: date
    is_ongoing: bool
    is_new_usual: bool
    usual: float
    now: float
    rows: float
    """The denominator on a changed day, on average."""
    excess: float
    """How far the numerator is from the usual on such a day. For a level, the same as `rows`."""
    is_overwhelming: bool
    """Far beyond chance, and half of all rows for a share or five times over for any other form."""
    excess_by_day: dict[date, int]
    """On the period's changed days."""
    rows_by_day: dict[date, int]
    """On all the period's days: what the excess is a part of."""
    find_points: Callable[[], dict[date, Point]] = field(compare=False)
    """A band is slow to find, and most changes are never reported."""
    denominators: dict[date, float] = field(default_factory=dict)
    """On the days of `points`."""

    @cached_property
    def points(self) -> dict[date, Point]:
        return self.find_points()
