"""Which days a gate judges."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from audit_pipeline.events.inventory.model import Export
from audit_pipeline.outputs.records import Records
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.runs.run import Run


@dataclass(frozen=True)
class JudgedDays:
    with_data: list[date]
    """From the window's first day to today, in order."""
    complete: list[date]
    """Every day that was delivered in full, back to the lookback's first."""
    pooled: Period
    """The latest complete days, and those before them that are still to be judged."""

    @classmethod
    def of(cls, run: Run, key: str, tool: str, export: Export, count: int) -> "JudgedDays":
        calendar = run.calendar
        days = sorted(
            day
            for day, rows in export.rows_by_day.items()
            if day <= calendar.as_of and rows > export.excluded_by_day.get(day, 0)
        )
        today = run.now.astimezone(ZoneInfo(run.project.config.tools[tool].timezone)).date()
        complete = [day for day in days if day < today and day not in export.partial_days]
        with_data = [day for day in days if day >= calendar.window.start]
        latest = [day for day in complete if day >= calendar.window.start] or with_data
        through = _judged_through(run, key, tool, count)
        first = min([*latest[-count:], *(day for day in latest if day > through)])
        return cls(with_data, complete, Period(first, latest[-1], "gate"))

    def alone(self, period: Period) -> list[Period]:
        """Each day from the period's first to today, the latest first."""
        return [Period(day, day, "gate") for day in reversed(self.with_data) if day >= period.start]

    def with_sample(self, rows: Mapping[date, int], sample: float) -> Period:
        """The pooled days, and as many before them as it takes to reach `sample` of these rows."""
        first = self.pooled.start
        total = sum(count for day, count in rows.items() if day in self.pooled)
        for day in reversed([day for day in self.with_data if day < first]):
            if total >= sample:
                break
            first, total = day, total + rows.get(day, 0)
        # An event that began today has no other rows.
        return Period(first, self.pooled.end if total else self.with_data[-1], "gate")


def _judged_through(run: Run, key: str, tool: str, count: int) -> date:
    """The last day that needs no judging again.

    A refusal counts only once it is `count` days old, or a retry would skip the day that caused it.
    """
    records = Records(run.project.state, key)
    if not (send := records.last_sent()):
        return date.max
    old_enough = datetime.combine(run.now.date() - ONE_DAY * (count - 1), time.min, UTC)
    for before in (max(old_enough, send.started_at), send.started_at):
        if (verdict := records.verdict_before(before)) and tool in verdict.judged_through:
            return verdict.judged_through[tool]
    return send.started_at.date() - ONE_DAY
