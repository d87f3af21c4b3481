"""Sets one tool's stored days beside a system of record's books."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from audit_pipeline.events.days import refreshed, tool_plan
from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.events.inventory.money import amount_property, currency_in, is_in_minor_units, money_of
from audit_pipeline.events.inventory.refresh import Refreshed
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.plan.references import Reference
from audit_pipeline.runs.completeness import Completeness, runs
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.runs.query import Prepared
from audit_pipeline.runs.run import Run
from audit_pipeline.systems_of_record.books import Books, is_dated, prepare_books
from audit_pipeline.systems_of_record.by_order import ByOrder
from audit_pipeline.systems_of_record.by_total import bridges_by_total
from audit_pipeline.systems_of_record.gaps import EventDay, Gaps
from audit_pipeline.systems_of_record.orders import Order
from audit_pipeline.systems_of_record.revenue import Revenue
from audit_pipeline.systems_of_record.sides import Sides
from audit_pipeline.wording import counted, listed, sentences


@dataclass(frozen=True)
class RecordedReference(Reference):
    left_out: tuple[date, ...] = ()
    """Days on which the system of record is not complete. Its count is without them."""


class _Stored(Merge):
    def event_days(self, events: list[str]) -> dict[date, EventDay]:
        return {
            day: EventDay(rows, frozenset(keys or ()) - {None}, None not in (keys or ()))
            for day, rows, keys in self._rows("event_days", events=events)
        }

    def orders(self, event: str, amount: str) -> Iterator[Order]:
        return (Order(*row) for row in self._rows("orders", event=event, amount=amount))


class Comparison:
    def __init__(self, run: Run, tool: str, key: str) -> None:
        self.run, self.tool, self.key = run, tool, key
        self.system, self.plan = run.project.config.systems_of_record[key], tool_plan(run, tool)
        self.zone = run.project.config.tools[tool].timezone
        self.span = Period(run.calendar.window.start, run.calendar.as_of)
        self.amount = amount_property(self.system, self.plan)
        self.has_amounts = not isinstance(self.amount, Missing)
        self.unit = "" if isinstance(self.amount, Missing) else self.amount.planned.unit
        self._names = self.plan.rename_of(self.plan.by_canonical_name[self.system.event])

    @classmethod
    def of(cls, run: Run, tool: str, key: str) -> "Comparison":
        return run.once(("comparison", tool, key), lambda: cls(run, tool, key))

    def prepared(self, period: Period) -> Prepared[Books]:
        """Books with dates are read once for every period, from the day before the window."""
        return prepare_books(
            self.run.connections.dataset(self.system),
            self.system,
            self._read_for(period),
            self.zone,
            self.run.project.state.salt,
            with_amounts=self.has_amounts,
            sent_in_minor_units=is_in_minor_units(self.unit),
        )

    def books(self, period: Period) -> Books:
        key = Books, self.key, self.zone, self._read_for(period), self.has_amounts, self.unit
        return self.run.once(key, lambda: self.prepared(period).execute())

    def completeness(self) -> Completeness | None:
        holds = self.system.object if self.system.type == "stripe" else "record"
        return self._gaps.completeness(self.key, holds, f"{self.system.event} event") if self._gaps else None

    def reference(self, period: Period) -> RecordedReference:
        system, books, left_out = self.system, self.books(period), self._incomplete(period)
        days = set(period.days) - left_out
        records = [one for one in books.records if one.day is None or one.day in days]
        keys = {one.key for one in records if one.key is not None}
        keyless = sum(one.quantity for one in records if one.key is None)
        notes = [f"Left out, as {self.key} is not complete: {listed(runs(left_out), 4)}." if left_out else ""]
        count, missing, unexpected = len(keys) + keyless, None, None
        if books.is_capped:
            notes.append("Keys were not compared: there are too many.")
        elif system.key and keyless:
            notes.append(f"Keys were not compared: {system.key} is empty in {counted(keyless, 'record')}.")
        elif system.key and self._has_all_keys(days):
            seen = {key for day, one in self._events.items() if day in days for key in one.keys}
            ever_seen = {key for one in self._events.values() for key in one.keys}
            missing, unexpected = len(keys - ever_seen), len(seen - books.keys)
            # An order either side of midnight is counted where its event is.
            count = len(seen & books.keys) + missing
            if moved := len(keys ^ (seen & books.keys)) - missing:
                notes.append(f"The event's day was used for {counted(moved, 'record')} of another day.")
        return RecordedReference(
            system.event,
            count,
            self.tool.lower(),
            system.route,
            system.band_low,
            system.band_high,
            source_of_truth=self.key,
            timezone=books.timezone,
            tool_timezone=self.zone,
            missing_keys=missing,
            unexpected_keys=unexpected,
            note=sentences(*notes),
            left_out=tuple(sorted(left_out)),
        )

    def revenue(self, period: Period) -> Revenue | None:
        """None when there are no amounts to compare."""
        if isinstance(self.amount, Missing) or not isinstance(stored := self._days, Refreshed):
            return None
        books, export = self.books(period), stored.export
        # Segment's `tracks` gives an event's rows without their properties.
        unread = {day for day, one in self._events.items() if one.rows} - {one.day for one in self._orders}
        unloaded = (
            {day for day in period.days if day not in export.rows_by_day} | export.partial_days | unread
        )
        left_out = self._incomplete(period) | unloaded.intersection(period.days)
        days, nearby = frozenset(period.days) - left_out, frozenset[int]()
        if not is_dated(self.system) and days:
            if books.keys:
                nearby = self.books(Period(period.start - ONE_DAY, period.end + ONE_DAY)).keys
            days, left_out = frozenset(period.days), set()  # its records cannot be told apart by day
        orders = [replace(order) for order in self._orders]
        sides = Sides(
            books.records, orders, days, nearby, currency_in(self.unit), is_in_minor_units(self.unit)
        )
        can_change = (
            days & (unloaded | export.provisional_days) or period.end > self.run.calendar.last_final_day
        )
        return Revenue(
            system=self.key,
            tool=self.tool,
            event=self.system.event,
            amount_property=self.amount.name,
            amount_column=books.amount_name,
            period=period,
            bridges=tuple(ByOrder(sides).bridges() if sides.shares_keys else bridges_by_total(sides)),
            left_out=tuple(sorted(left_out)),
            is_provisional=bool(can_change),
            is_server=self.system.route == "server",
            band_low=self.system.band_low,
        )

    def _read_for(self, period: Period) -> Period:
        first = min(period.start, self.span.start) - ONE_DAY
        return Period(first, self.span.end) if is_dated(self.system) else Period(period.start, period.end)

    def _incomplete(self, period: Period) -> set[date]:
        return {day for day in self._gaps.incomplete_days if day in period} if self._gaps else set()

    def _has_all_keys(self, days: set[date]) -> bool:
        is_keyed = isinstance(self._days, Refreshed) and all(
            one.planned.occurrence_key for one in self._names
        )
        return is_keyed and all(one.has_all_keys for day, one in self._events.items() if day in days)

    @cached_property
    def _days(self) -> Refreshed | Missing:
        return refreshed(self.run, self.tool)

    @cached_property
    def _stored(self) -> _Stored | None:
        return None if isinstance(self._days, Missing) else _Stored(self._days, self.run.calendar, self.span)

    @cached_property
    def _events(self) -> dict[date, EventDay]:
        return self._stored.event_days([one.name for one in self._names]) if self._stored else {}

    @cached_property
    def _orders(self) -> list[Order]:
        names = set(money_of(self.system, self.plan))
        stored = self._stored
        return [order for one in sorted(names) if stored for order in stored.orders(one.event, one.amount)]

    @cached_property
    def _gaps(self) -> Gaps | None:
        has_days = is_dated(self.system) and self._stored
        return Gaps(self.books(self.span), self._events, self.span) if has_days else None
