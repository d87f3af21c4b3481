"""A monitored series against its usual range, for the report's chart."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True, slots=True)
class Point:
    value: float
    low: float | None = None
    """None, like `high`, on a day with too little history."""
    high: float | None = None
    is_changed: bool = False


@dataclass(frozen=True, slots=True)
class Band:
    label: str
    is_share: bool
    """Values are then between 0 and 1."""
    points: dict[date, Point]
    is_new_usual: bool = False
    """The change has held so long that it is no longer reported. It was not fixed."""
