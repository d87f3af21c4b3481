"""The made-up rows of a drill: a table to send and the events behind it, correct or with one fault."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any, Literal

TableFault = Literal["stale", "grain", "empty", "collapse", "null", "scale", "value"]
EventFault = Literal["rule", "some rows", "bad day", "fall"]

TABLE_ROWS = 200
EVENT_DAYS, EVENTS_A_DAY = 15, 100
_YESTERDAY = {"rule": (100, 100), "some rows": (100, 30), "bad day": (25, 25), "fall": (2, 0)}
"""By fault: its purchases, and how many of them lack their value."""


def table_rows(fault: str, loaded: datetime) -> Iterator[dict[str, Any]]:
    for number in range({"empty": 0, "collapse": 2}.get(fault, TABLE_ROWS)):
        amount = (20 + number % 30) * (100 if fault == "scale" else 1)
        if fault == "value" and not number:
            amount = -amount
        yield {
            "id": number // 2 if fault == "grain" else number,
            "amount": "" if fault == "null" else amount,
            "loaded_at": loaded.isoformat(),
        }


def purchases(fault: str, now: datetime) -> dict[date, list[dict[str, Any]]]:
    """In GA4's shape. Only yesterday has the fault, and today's one row must not hide it."""
    counts = dict.fromkeys(range(EVENT_DAYS, 0, -1), (EVENTS_A_DAY, 0)) | {0: (1, 0)}
    counts[1] = _YESTERDAY.get(fault, counts[1])
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    days = {midnight - timedelta(days=back): count for back, count in counts.items()}
    return {
        day.date(): [_purchase(day, number, has_value=number >= lacking) for number in range(rows)]
        for day, (rows, lacking) in days.items()
    }


def _purchase(day: datetime, number: int, *, has_value: bool) -> dict[str, Any]:
    return {
        "event_date": f"{day:%Y%m%d}",
        "event_timestamp": int(day.timestamp()) * 1_000_000 + number,
        "event_name": "purchase",
        "event_params": [{"key": "value" if has_value else "other", "value": {"int_value": 1}}],
        "user_pseudo_id": f"stand-in-{number}",
        "platform": "WEB",
    }
