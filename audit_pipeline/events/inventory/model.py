"""What a tool received in a period, as totals. Names are the tool's own."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from audit_pipeline.findings.tally import Tally, add_up

NameKind = Literal["plain", "redacted", "folded", "overflow"]
"""A redacted name held a personal value. A folded one is a pattern that stands for many names,
and the overflow stands for all that passed a day's cap."""

WITHHELD = "[name withheld]"
"""Stands for the names that might be personal even with their IDs masked."""

ABSENT_TYPES = ("null", "sentinel")
PersonalKind = Literal["email", "phone", "query_key", "card", "ssn", "ip"]
PropertyKey = tuple[str, str]
"""A scope (event, user, item or group) and a key."""
_NO_ROWS = Tally()
"""Shared, because a large plan has several hundred thousand of them."""


@dataclass(slots=True)
class Values:
    """An enum property's values."""

    allowed: dict[str, int] = field(default_factory=dict)
    unknown: Tally = _NO_ROWS
    """Rows that say "unknown", where the policy allows it."""
    outside: Tally = _NO_ROWS
    """Every row out of the list, exactly."""
    others: dict[str, int] = field(default_factory=dict)
    """The values that were named. Each count is a lower bound, because a day names only its top 50."""


@dataclass(slots=True)
class PropertyStats:
    kind: NameKind = "plain"
    folded_names: int = 0
    """As in EventStats."""
    types: dict[str, int] = field(default_factory=dict)
    """Rows by value type (`plan.value_types`), with "null" and "sentinel" apart. Empty in a listing."""
    first_day: date | None = None
    last_day: date | None = None
    missing: dict[str, Tally] = field(default_factory=dict)
    """A required property's rows without it, by source."""
    mismatched: Tally = _NO_ROWS
    personal: Tally = _NO_ROWS
    personal_kinds: tuple[PersonalKind, ...] = ()
    nested_keys: dict[str, Tally] | None = None
    """Rows by path, such as `[].email`, for the keys inside it that end like a personal name."""
    values: Values | None = None
    expected: dict[str, int] = field(default_factory=dict)
    """The rows or list entries that should have it, by source, where that is not every row."""
    violations: dict[str, Tally] = field(default_factory=dict)
    """Values by the constraint that they break, or "none", "number" or "unsupported"."""
    examples: dict[str, list[str]] = field(default_factory=dict)
    """By constraint: numbers that break it, or the shapes of text that does."""

    @property
    def present_types(self) -> dict[str, int]:
        return {name: rows for name, rows in self.types.items() if name not in ABSENT_TYPES}

    @property
    def present(self) -> int:
        return sum(self.types.values()) - self.types.get("null", 0) - self.types.get("sentinel", 0)


@dataclass(frozen=True)
class Occurrences:
    """An event's occurrence keys, with retries of one message counted once."""

    total: int
    repeats: Tally
    """Occurrences beyond the first of each key."""
    across_sources: int = 0
    """How many of the repeats came from another source than the first."""
    capped_days: tuple[date, ...] = ()
    """Days with too many keys to keep, on which only repeats within the day are seen."""


@dataclass
class EventStats:
    name: str
    kind: NameKind = "plain"
    folded_names: int = 0
    """The most names that a folded name stood for on one day, or all that a masked one stands for."""
    is_counted: bool = True
    """False for a name that a listing gives without a count."""
    is_traits: bool = False
    """Its rows are identify or group calls."""
    by_source: dict[str, Tally] = field(default_factory=dict)
    """Rows in the period. Rows with no known source are under the empty string."""
    earlier: dict[str, Tally] = field(default_factory=dict)
    """Rows in the lookback before the period, by source."""
    transport_duplicates: Tally = field(default_factory=Tally)
    crowded: Tally = field(default_factory=Tally)
    """Rows with at least as many custom parameters as GA4 allows."""
    most_parameters: int = 0
    items: dict[str, int] = field(default_factory=dict)
    """Entries of GA4's `items`, by source."""
    unread: dict[str, int] = field(default_factory=dict)
    """Rows whose properties were not exported, by source: those that only Segment's `tracks` has."""
    properties: dict[PropertyKey, PropertyStats] = field(default_factory=dict)
    identifiers: dict[PropertyKey, dict[str, Tally]] = field(default_factory=dict)
    """Rows by class: null, placeholder, email, short, above_2_53 or fine.

    The tool's own `user_id` and `device_id` have the scope "identity".
    """
    occurrences: Occurrences | None = None

    def stats_of(self, slot: PropertyKey) -> PropertyStats:
        """Adds the property if it is new."""
        if (stats := self.properties.get(slot)) is None:
            stats = self.properties[slot] = PropertyStats()
        return stats

    def values_of(self, slot: PropertyKey) -> Values:
        stats = self.stats_of(slot)
        stats.values = stats.values or Values()
        return stats.values

    def add(self, kind: str, slot: PropertyKey, group: str, tally: Tally) -> None:
        """One row of sql/merge/tallies.sql. `group` is the value of the Part's `tally_by` column."""
        match kind:
            case "rows":
                self.by_source[group] = tally
            case "earlier":
                self.earlier[group] = tally
            case "crowded":
                self.crowded = tally
            case "transport":
                self.transport_duplicates = tally
            case "types":
                self.stats_of(slot).mismatched = tally
            case "gaps":
                self.stats_of(slot).missing[group] = tally
            case "values" if group == "unknown":
                self.values_of(slot).unknown = tally
            case "values":
                self.values_of(slot).outside = tally
            case "expected" if slot[0] == "calls":
                self.is_traits, self.by_source[group] = True, tally
            case "expected":
                self.stats_of(slot).expected[group] = tally.total
            case "violations":
                self.stats_of(slot).violations[group] = tally
            case "personal":
                self.stats_of(slot).personal = tally
            case "nested_keys":
                stats = self.stats_of(slot)
                stats.nested_keys = {**(stats.nested_keys or {}), group: tally}
            case "identifiers":
                self.identifiers.setdefault(slot, {})[group] = tally

    @cached_property
    def rows(self) -> Tally:
        return add_up(self.by_source.values())

    @cached_property
    def history(self) -> Tally:
        """The period's rows and the earlier ones."""
        return add_up([*self.earlier.values(), self.rows])

    @cached_property
    def read_rows(self) -> dict[str, int]:
        """Rows whose properties are known, by source."""
        rows = {source: tally.total - self.unread.get(source, 0) for source, tally in self.by_source.items()}
        return {source: total for source, total in rows.items() if total}

    @property
    def last_seen(self) -> date | None:
        return self.history.last_day

    @property
    def is_current(self) -> bool:
        """Has rows in the period, or is listed with no way to tell."""
        return bool(self.rows) or not self.is_counted


@dataclass(frozen=True)
class Export:
    """Which days a tool delivered, over the whole span of the audit."""

    rows_by_day: dict[date, int] = field(default_factory=dict)
    """Every day that was delivered, excluded rows included."""
    excluded_by_day: dict[date, int] = field(default_factory=dict)
    missing_days: frozenset[date] = frozenset()
    """Days that should be there. Not the days before the export began, nor today and yesterday."""
    provisional_days: frozenset[date] = frozenset()
    """Delivered days that can still change."""
    partial_days: frozenset[date] = frozenset()
    """Provisional days that may not be fully loaded: today, or an intraday table."""
    last_day: date | None = None
    """The source's latest, even outside the span, as far as metadata tells."""


@dataclass(frozen=True)
class Inventory:
    events: dict[str, EventStats]
    export: Export = field(default_factory=Export)
    is_listing: bool = False
    """Made from a list of names or a report of counts, so it knows no values."""
    counted_days: str = ""
    """In words, the days that a listing's counts are of, when they are not the window's."""
    counted_length: int | None = None
    """The number of those days, where the listing gives it."""
    traits: dict[str, EventStats] = field(default_factory=dict)
    """Segment's identify and group calls, by table. They are kept out of `events`."""

    def __post_init__(self) -> None:
        for name in [name for name, stats in self.events.items() if stats.is_traits]:
            self.traits[name] = self.events.pop(name)

    def stats_of(self, name: str) -> EventStats | None:
        """Of an event, or of a table of traits."""
        return self.events.get(name) or self.traits.get(name)

    @cached_property
    def rows(self) -> int:
        return sum(event.rows.total for event in self.events.values())


@dataclass(slots=True)
class Traffic:
    """The sessions that share one attribution."""

    source: str | None
    medium: str | None
    campaign: str | None = None
    campaign_id: str | None = None
    click_id: str | None = None
    """gclid, dclid or msclkid."""
    ga4_channel: str | None = None
    basis: Literal["last_click", "collected", "parameters", "none"] = "last_click"
    """Where the attribution came from. "none": an older table that has nothing for the session."""
    sessions: Tally = field(default_factory=Tally)
    key_events: int = 0


@dataclass(frozen=True)
class Sessions:
    """Q15 for a period, each session counted once."""

    traffic: tuple[Traffic, ...]
    rows_without_session: dict[str, int] = field(default_factory=dict)
    """By platform: rows with no pseudo ID or no session ID."""
    key_events_without_session: int = 0
    capped_days: tuple[date, ...] = ()
    """Days with too many sessions to keep, on which one that crosses midnight counts twice."""
