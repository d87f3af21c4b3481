"""A tool's stored days as daily series. Each family of measures is a query in sql/series/."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from audit_pipeline.events.changed_series import ChangedSeries
from audit_pipeline.events.changes import LEAST_HISTORY_DAYS, SPREADS, Change, Family, Measure
from audit_pipeline.events.detector import Detector
from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.events.series_table import SeriesTable
from audit_pipeline.events.tool_plan import Focus, ToolPlan
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.runs.run import Run

NEARLY_WHOLE = 0.75
"""Of the rows of the same weekday in the last two weeks."""


@dataclass(frozen=True)
class DailySeries:
    run: Run
    tool: str
    merge: Merge
    plan: ToolPlan
    """Narrowed to `focus`."""
    focus: Focus

    @property
    def period(self) -> Period:
        return self.merge.period

    def table(self, family: Family) -> SeriesTable:
        """On every stored day."""
        key = ("series", *self.scope, family)
        return self.run.once(key, lambda: self._read(family) if isinstance(family, str) else family(self))

    def changes(self, measure: Measure, spreads: float = SPREADS) -> list[Change]:
        """Those with a changed day in the period."""
        found = self.run.once(
            ("changes", *self.scope, measure, spreads, self.period),
            lambda: [
                change for one in self._changed(measure, spreads) for change in one.changes(self.period)
            ],
        )
        return [change for change in found if self._is_in_focus(change.event, change.property)]

    def coverage(self, measures: Iterable[Measure]) -> tuple[int, int]:
        """How many series had rows in the period, and how many of those had enough history to be judged."""
        seen = judged = 0
        for measure in measures:
            table = self.table(measure.family)
            keys, _, denominators = table.stacked(measure.name, self.partial_days)
            has_rows = denominators[[self._is_in_focus(key.event, key.property) for key in keys]] > 0
            is_within = has_rows & [day in self.period for day in table.span.days]
            seen += int(is_within.any(axis=1).sum())
            judged += int((is_within & (has_rows.cumsum(axis=1) > LEAST_HISTORY_DAYS)).any(axis=1).sum())
        return seen, judged

    @property
    def scope(self) -> tuple[object, ...]:
        """What the series depend on within a run."""
        return self.tool, self.merge.sources, self.merge.any_source_events

    def query(self, name: str) -> list[tuple[Any, ...]]:
        """The result of sql/series/<name>.sql."""
        return self.run.once(
            ("series query", *self.scope, name),
            lambda: self.merge.execute(f"series/{name}.sql", self.run.calendar.as_of).fetchall(),
        )

    @cached_property
    def partial_days(self) -> frozenset[date]:
        """Today, and any streamed day that is short: GA4 often has only that of yesterday in the morning."""
        export = self.merge.refreshed.export

        def is_short(day: date) -> bool:
            earlier = [export.rows_by_day.get(day - ONE_DAY * ago) for ago in (7, 14)]
            return export.rows_by_day[day] < NEARLY_WHOLE * min(filter(None, earlier), default=math.inf)

        return frozenset([self.run.calendar.as_of, *filter(is_short, export.partial_days)])

    def _read(self, family: str) -> SeriesTable:
        span = Period(self.run.calendar.window.start, self.run.calendar.as_of)
        result = self.merge.execute("series/table.sql", span.end, family=family)
        return SeriesTable.of_lists(span, result.to_arrow_table())

    def _changed(self, measure: Measure, spreads: float) -> list[ChangedSeries]:
        def detect() -> list[list[ChangedSeries]]:
            calendar = self.run.calendar
            detector = Detector(self.table(measure.family), measure, self.partial_days, spreads)
            return [detector.until(day) for day in (calendar.window.end, calendar.as_of)]

        # The window is judged without the days after it, so that its verdicts stay frozen.
        frozen, latest = self.run.once(("changed series", *self.scope, measure, spreads), detect)
        return frozen if self.period.kind == "window" else latest

    def _is_in_focus(self, event: str, key: str) -> bool:
        """A series of the whole tool, or of a whole event, bears on whatever is in focus."""
        plan, wanted = self.plan, self.focus.properties
        if event and self.focus.events and event not in plan.by_name and event not in plan.by_canonical_name:
            return False
        if not (key and wanted) or key in wanted:
            return True
        return any(
            key in planned.keys.values() or any(key == found.key for found in planned.properties)
            for planned in plan.events
        )
