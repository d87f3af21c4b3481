"""The two inventories that a draft needs of each tool, from one read of its days."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import product

from audit_pipeline.errors import SourceError
from audit_pipeline.events.days import read_days, scratch_folder
from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.events.inventory.model import Inventory
from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.inventory.refresh import Refreshed, pending_batches, refresh
from audit_pipeline.events.inventory.wanted import QueryParameters, wanted_from
from audit_pipeline.events.nesting import ENTRIES
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.events.vendors.base import Day
from audit_pipeline.events.vendors.catalog import open_source
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.tally import Tally
from audit_pipeline.onboarding.draft import guesses
from audit_pipeline.onboarding.draft.choice import ChosenEvent
from audit_pipeline.project.calendar import ONE_DAY, Calendar, Period
from audit_pipeline.project.plan.personal import HARMLESS_NAME, PERSONAL_NAME
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.vendors.ga4 import ITEM_FIELDS
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.runs.run import Run
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.base import TooLarge
from audit_pipeline.warehouses.budget import size


@dataclass(frozen=True)
class _Guessed(QueryParameters):
    """For sql/inventory/guessed_properties.sql, which takes the place of a plan."""

    most_values: int = 0
    list_names: tuple[str, ...] = ()
    key_names: tuple[str, ...] = guesses.OCCURRENCE_KEYS
    open_ended: str = guesses.OPEN_ENDED.pattern
    personal: str = PERSONAL_NAME.pattern
    harmless: str = HARMLESS_NAME.pattern
    is_guessed: bool = True

    @property
    def depth(self) -> int:
        """From a list to its entries, and on to their fields."""
        return 2 if self.list_names else 0


class _Counts(Merge):
    def present(self) -> dict[tuple[str, str, str], int]:
        return {(event, key, source): rows for event, key, source, rows in self._rows("present")}


def inventories_of(run: Run, tools: Sequence[str]) -> dict[str, tuple[Inventory, Inventory]]:
    """For each tool, the window's names and types; and missing properties, values and repeated keys up to today.

    Most of these values will not be in the draft, so they are stored in a state that is thrown away. The
    days before the window have only counts of events, which the audit reuses.
    """
    calendar = run.calendar
    before = Period(calendar.lookback_start, calendar.window.start - ONE_DAY)
    earlier = {tool: read_days(run, tool, (), before) for tool in tools if before.start <= before.end}
    readers = [_reader(run, tool) for tool in tools]
    found = [(reader, reader.source.days(_period(calendar))) for reader in readers]
    _check_caps(calendar, found)
    return {
        reader.source.key: _inventories(run, reader, days, earlier.get(reader.source.key))
        for reader, days in found
    }


def _period(calendar: Calendar) -> Period:
    return Period(calendar.window.start, calendar.as_of)


def _reader(run: Run, tool: str) -> Reader:
    config, state = run.project.config, State(f"{scratch_folder(run)}/state")
    source = open_source(tool, config.tools[tool], run.connections, state)
    return Reader(
        source, _wanted(source.vendor, config.privacy.withhold_values), state.salt, reads_series=False
    )


def _check_caps(calendar: Calendar, found: Sequence[tuple[Reader, dict[date, Day]]]) -> None:
    """A draft cannot resume, so it must not begin what today's cap would stop."""
    for warehouse, own in grouped(found, lambda pair: pair[0].source.warehouse).items():
        if (left := warehouse.bytes_left()) is None:
            continue
        total = 0
        for reader, days in own:
            wanted = {day: held for day, held in days.items() if day in _period(calendar)}
            for _, statements in pending_batches(reader, calendar, wanted):
                for statement in statements:
                    with suppress(TooLarge):  # reading it will halve it
                        total += warehouse.estimate(statement) or 0
        if total > left:
            raise SourceError(
                f"The draft would read {size(total)}, and {size(left)} is left of today's cap.",
                f"Raise warehouses.{warehouse.name}.max_bytes_per_day, or lower window.days for the draft.",
            )


def _inventories(
    run: Run, reader: Reader, found: dict[date, Day], earlier: Refreshed | None
) -> tuple[Inventory, Inventory]:
    calendar, period = run.calendar, _period(run.calendar)
    days = refresh(reader, calendar, scratch_folder(run), (), run.progress, period, for_draft=found)
    if earlier:
        for day, label in earlier.labels.items():
            days.keep(day, label, earlier.file(day).read_bytes())

    window = Merge(days, calendar, calendar.window).inventory()
    for event in window.events.values():
        lists = tuple(
            key + inner
            for _, key in event.properties
            if guesses.is_item_list(key)
            for inner in (ENTRIES, ".")
        )
        event.properties = {
            slot: stats for slot, stats in event.properties.items() if not slot[1].startswith(lists)
        }
    return window, _completed(_Counts(days, calendar, period))


def key_candidate(tool: str, event: ChosenEvent) -> str:
    """The tool's name for the property that may be the event's occurrence key."""
    keys = {normalized(names[tool]): names[tool] for names in event.properties if tool in names}
    return next((keys[name] for name in guesses.OCCURRENCE_KEYS if name in keys), "")


def _wanted(vendor: Vendor, withhold: bool) -> _Guessed:
    keys = sorted(
        first(noun) + between + second("id")
        for noun in (name.removesuffix("_id") for name in guesses.OCCURRENCE_KEYS)
        for between in ("", "_", " ", "-", ".")
        for first, second in product((str.lower, str.title, str.upper), repeat=2)
    )
    plain = wanted_from(ToolPlan(), vendor, None, withhold)
    plain = replace(plain, occurrence_keys=keys, valued_keys=keys, item_keys=sorted(ITEM_FIELDS))
    return _Guessed(
        **vars(plain),
        # Sentinels such as `n/a` are no values of an enum, so there is room for some.
        most_values=0 if withhold else 2 * guesses.MOST_VALUES,
        list_names=() if "item" in vendor.scopes else guesses.ITEM_LISTS,
    )


def _completed(counts: _Counts) -> Inventory:
    """Adds what the statement counts only for a required property."""
    inventory, present = counts.inventory(), counts.present()
    for name, event in inventory.events.items():
        for (scope, key), stats in list(event.properties.items()):
            if scope != "event":
                continue
            for source, rows in event.read_rows.items():
                if (missing := rows - present.get((name, key, source), 0)) > 0:
                    stats.missing[source] = Tally(missing)
            if not guesses.may_be_enum(key, stats):
                stats.values = None
            if key.endswith(ENTRIES):
                event.stats_of((scope, f"{key}.sku")).expected = {"": sum(stats.types.values())}
    return inventory
