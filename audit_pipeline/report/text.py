"""Names and figures as people read them, in any format."""

from collections.abc import Mapping
from datetime import UTC, date, datetime

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, WARN, Severity
from audit_pipeline.project.calendar import Period
from audit_pipeline.wording import counted


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def scoreline(counts: Mapping[Severity, int]) -> str:
    failures, warnings = counted(counts[FAIL], "failure"), counted(counts[WARN], "warning")
    return f"{failures}, {warnings}, {counts[NOT_CHECKED]:,} not checked, {counts[PASS]:,} passed"


def day_and_month(day: date) -> str:
    return f"{day.day} {day:%b}"


def full_date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def date_range(period: Period) -> str:
    if period.start == period.end:
        return full_date(period.end)
    start = day_and_month if period.start.year == period.end.year else full_date
    return f"{start(period.start)} to {full_date(period.end)}"


def utc_time(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{full_date(moment)}, {moment:%H:%M} UTC"


def rough_percent(share: float) -> str:
    """Whole points, which never read as none or all unless they are."""
    return "under 1%" if 0 < share < 1 else "over 99%" if 99 < share < 100 else f"{share:,.0f}%"


def figure(number: float) -> str:
    return f"{number:,.2f}".removesuffix(".00")
