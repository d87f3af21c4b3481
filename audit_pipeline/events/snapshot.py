"""Which of a tool's stored days a step read, so that a later step can open exactly those."""

from dataclasses import dataclass
from datetime import date

from audit_pipeline.errors import SourceError
from audit_pipeline.events.days import reader, scratch_folder
from audit_pipeline.events.inventory.day_store import DayStore, Label
from audit_pipeline.events.inventory.model import Export
from audit_pipeline.events.inventory.refresh import Refreshed
from audit_pipeline.events.vendors.base import Day
from audit_pipeline.runs.run import Run


@dataclass(frozen=True)
class Snapshot:
    labels: dict[date, Label]
    provisional: dict[date, bytes]
    """Copies of the days that can still change, since a gate may replace them at any time."""
    delivered: dict[date, Day] | None
    """None where each event has a file, whose name may hold a personal value."""
    unseen: list[tuple[tuple[str, str], str]]
    days_read: list[date]
    export: Export

    @classmethod
    def of(cls, run: Run, tool: str, days: Refreshed) -> "Snapshot":
        return cls(
            days.labels,
            {day: days.file(day).read_bytes() for day in days.export.provisional_days},
            None if reader(run, tool).source.has_table_per_file else days.delivered,
            list(days.unseen.items()),
            days.days_read,
            days.export,
        )

    def open(self, run: Run, tool: str) -> Refreshed:
        """Raises SourceError if another run has replaced or removed one of the days."""
        delivered = self.delivered
        if delivered is None:
            delivered = reader(run, tool).source.days(run.calendar.span)
        days = Refreshed(scratch_folder(run), {}, delivered, dict(self.unseen), self.days_read)
        days.export = self.export
        for day, label in self.labels.items():
            days.keep(day, label, self.provisional.get(day) or self._stored(run, tool, day))
        return days

    def _stored(self, run: Run, tool: str, day: date) -> bytes:
        stored, label = DayStore(run.project.state, tool).read(day), self.labels[day]
        # A day in the lookback is used for its names and totals alone, whatever detail it has.
        fields = ["version", "settings", "rows", *(["detail"] if day >= run.calendar.window.start else [])]
        if stored and all(getattr(stored[0], name) == getattr(label, name) for name in fields):
            return stored[1]
        reason = f"Another run has replaced or removed {tool}'s stored counts of {day}."
        raise SourceError(reason, f"Materialize {tool}/inventory again.")
