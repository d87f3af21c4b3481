"""Days as the bounds that a statement takes."""

from collections.abc import Set
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from audit_pipeline.project.calendar import ONE_DAY


def midnight(day: date, zone: str) -> datetime:
    """When the day begins in that zone, as a time in UTC."""
    return datetime.combine(day, time.min, ZoneInfo(zone)).astimezone(UTC)


def runs_of(days: Set[date]) -> list[tuple[date, date]]:
    """Each run of days: its first, and the day after its last."""
    starts = sorted(day for day in days if day - ONE_DAY not in days)
    ends = sorted(day + ONE_DAY for day in days if day + ONE_DAY not in days)
    return list(zip(starts, ends, strict=True))
