"""The two inventories that a draft needs of each tool, from one read of its days."""

from dataclasses import dataclass, replace
from itertools import product

from audit_pipeline.events.days import read_days, scratch_folder
from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.events.inventory.model import Inventory
from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.inventory.refresh import refresh
from audit_pipeline.events.inventory.wanted import QueryParameters, wanted_from
from audit_pipeline.events.nesting import ENTRIES
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.events.vendors.catalog import open_source
from audit_pipeline.findings.tally import Tally
from audit_pipeline.onboarding.draft import guesses
from audit_pipeline.onboarding.draft.choice import ChosenEvent
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.plan.personal import HARMLESS_NAME, PERSONAL_NAME
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.vendors.ga4 import ITEM_FIELDS
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.runs.run import Run
from audit_pipeline.storage.state.store import State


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


def inventories_of(run: Run, tool: str) -> tuple[Inventory, Inventory]:
    """The window's names and types; and missing properties, values and repeated keys up to today.

    Most of these values will not be in the draft, so they are stored in a state that is thrown away. The
    days before the window have only counts of events, which the audit reuses.
    """
    config, calendar, folder = run.project.config, run.calendar, scratch_folder(run)
    profile, period = config.tools[tool], Period(calendar.window.start, calendar.as_of)
    source = open_source(tool, profile, run.connections, State(f"{folder}/state"))
    wanted = _wanted(profile.vendor, config.privacy.withhold_values)
    days = refresh(
        Reader(source, wanted, source.state.salt, reads_series=False),
        calendar,
        folder,
        progress=run.progress,
        span=period,
    )
    if calendar.lookback_start < period.start:
        earlier = read_days(run, tool, (), Period(calendar.lookback_start, period.start - ONE_DAY))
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
