"""Inventories made from rows by day, for what looks at days and not at an export."""

from datetime import date, timedelta

from audit_pipeline.events.inventory.model import EventStats, Export, Inventory
from audit_pipeline.events.tool_days import ToolDays
from audit_pipeline.events.tool_plan import plan_for_tool
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.root import Window
from audit_pipeline.project.plan.model import Plan
from audit_pipeline.project.vendors.vendor import Names, Vendor

FIRST = date(2026, 6, 1)
"""A Monday."""
VENDOR = Vendor("amplitude", "Amplitude", Names(frozenset({"session_start"})), Names())


def day(number):
    return FIRST + timedelta(days=number)


def calendar_after(days):
    """Of the audit on the morning after that many days."""
    return Calendar.of(Window(), day(days))


def rows_in(period, counts, source="web", version=""):
    """`counts` has a number for each day from FIRST."""
    days = {day(n): count for n, count in enumerate(counts) if count and day(n) in period}
    total = sum(days.values())
    return Tally(total, days, {source: total}, {version: total}) if total else Tally()


def inventory(counts, calendar, period, partial=()):
    """`counts` is by "event", "event source" or "event source version"."""
    earlier = type(period)(calendar.lookback_start, period.start - timedelta(days=1))
    events, everything = {}, []
    for key, series in counts.items():
        name, source, version = (*key.split(), *("web", "")[len(key.split()) - 1 :])
        stats = events.setdefault(name, EventStats(name))
        for held, days in ((stats.earlier, earlier), (stats.by_source, period)):
            if rows := rows_in(days, series, source, version):
                held[source] = add_up([held.get(source, Tally()), rows])
        everything.append(rows_in(calendar.span, series))
    delivered = add_up(everything).days
    export = Export(
        rows_by_day=dict(sorted(delivered.items())),
        missing_days=frozenset(day(n) for n in range((max(delivered) - FIRST).days)) - delivered.keys(),
        provisional_days=frozenset(one for one in delivered if one > calendar.last_final_day),
        partial_days=frozenset(map(day, partial)),
    )
    return Inventory(events, export)


def tool_plan(*events, properties=()):
    return plan_for_tool(Plan(events, tuple(properties)), "amplitude", VENDOR)


def tool_days(counts, calendar, plan):
    return ToolDays(plan, *(inventory(counts, calendar, one) for one in (calendar.window, calendar.recent)))
