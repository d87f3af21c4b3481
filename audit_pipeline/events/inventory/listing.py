"""A listing as an inventory: names, and whatever counts and dates it has."""

from collections import Counter, defaultdict
from datetime import date

from audit_pipeline.errors import SourceError
from audit_pipeline.events.inventory.listing_file import Entry, Listing
from audit_pipeline.events.inventory.model import EventStats, Export, Inventory, NameKind, PropertyStats
from audit_pipeline.events.inventory.quoting import stand_ins
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.project.calendar import Calendar, Period
from audit_pipeline.project.plan.model import SOURCES
from audit_pipeline.project.vendors.vendor import Vendor

_REDACTED = "[redacted]"
_KINDS: dict[str, NameKind] = {_REDACTED: "redacted", "(other)": "overflow"}
"""GA4's reports put their rarest rows under (other)."""


def listing_inventory(listing: Listing, vendor: Vendor, calendar: Calendar, plan: ToolPlan) -> Inventory:
    """The window's inventory. Raises SourceError when the listing covers none of its days."""
    window = calendar.window
    _check_days(listing, window)
    names = stand_ins({entry.event for entry in listing.entries} - plan.by_name.keys(), "event")
    planned = {key for event in plan.events for key in event.keys.values()}
    planned |= {one.key for event in plan.events for one in event.properties}
    sent = {entry.property for entry in listing.entries}
    keys = stand_ins((key for key in sent if _key(key, vendor) not in planned), "property")
    name_counts, key_counts = Counter(names.values()), Counter(keys.values())
    days = Period(calendar.lookback_start, window.end)
    kept = (entry for entry in listing.entries if not entry.day or entry.day in days)

    events = {}
    for name, entries in grouped(kept, lambda entry: names.get(entry.event, entry.event)).items():
        event = events[name] = _event(name, [entry for entry in entries if not entry.property], window)
        event.folded_names = name_counts[name]
        for entry in entries:
            if entry.property and _rows(entry, window) != 0:
                key = keys.get(entry.property) or _key(entry.property, vendor)
                kind: NameKind = "redacted" if key == _REDACTED else "plain"
                event.properties["event", key] = PropertyStats(kind, key_counts[key])
    export, other_days = _export(listing, calendar), _other_days(listing, window)
    return Inventory(events, export, True, other_days, counted_length=listing.counted_length)


def _check_days(listing: Listing, window: Period) -> None:
    if (period := listing.period) and (period.end < window.start or period.start > window.end):
        reason, last_day = f"The listing covers {period}", period.end
    elif (
        last_day := max((e.last_seen for e in listing.entries if e.last_seen), default=date.max)
    ) < window.start:
        reason = f"The listing has no event after {last_day}"
    else:
        return
    fix = f"Save it again, or audit its days with `--window-end {last_day}`."
    raise SourceError(f"{reason}, and the window is {window}.", fix)


def _event(name: str, entries: list[Entry], window: Period) -> EventStats:
    current: dict[str, list[Tally]] = defaultdict(list)
    earlier: dict[str, list[Tally]] = defaultdict(list)
    for entry in entries:
        source = entry.platform if entry.platform in SOURCES else ""
        if rows := _rows(entry, window):
            tally = Tally(rows, {entry.day: rows} if entry.day else {}, {source: rows}, {}, entry.last_seen)
            (earlier if entry.day and entry.day < window.start else current)[source].append(tally)
        elif entry.last_seen:
            earlier[source].append(Tally(last_seen=entry.last_seen))
    return EventStats(
        name,
        _KINDS.get(name, "plain"),
        is_counted=bool(current)
        or (bool(entries) and all(_rows(entry, window) is not None for entry in entries)),
        by_source={source: add_up(tallies) for source, tallies in current.items()},
        earlier={source: add_up(tallies) for source, tallies in earlier.items()},
    )


def _rows(entry: Entry, window: Period) -> int | None:
    """None when the listing cannot tell whether there were any in the window."""
    if entry.last_seen and entry.last_seen < window.start:
        return 0
    if entry.idle_days is not None:
        return 0 if entry.idle_days >= len(window) else None
    return entry.rows


def _key(name: str, vendor: Vendor) -> str:
    """Segment's schema lists what an array holds as `products.$` and `products.$.sku`."""
    array, mark, _ = name.partition(".$")
    return array + mark if mark else vendor.key_of(name)


def _export(listing: Listing, calendar: Calendar) -> Export:
    rows: Counter[date] = Counter()
    for entry in listing.entries:
        if entry.day and entry.day in calendar.span and entry.rows and not entry.property:
            rows[entry.day] += entry.rows
    return Export(dict(sorted(rows.items())), last_day=listing.period.end if listing.period else None)


def _other_days(listing: Listing, window: Period) -> str:
    if not (period := listing.period):
        return listing.counted_days if any(entry.rows for entry in listing.entries) else ""
    if any(entry.day for entry in listing.entries):
        period = Period(max(period.start, window.start), min(period.end, window.end))
    return "" if period == window else str(period)
