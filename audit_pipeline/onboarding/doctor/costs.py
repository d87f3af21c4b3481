"""Where a night bills more than its days need, or than the caps allow, by free dry runs."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import date

from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.vendors.base import Day
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.onboarding.doctor.line import Line
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.tools import Exclude
from audit_pipeline.warehouses.budget import size
from audit_pipeline.wording import counted, listed

DOLLARS_PER_TIB = 6.25
NIGHTS = 30


def cost_warnings(reader: Reader, calendar: Calendar, days: Mapping[date, Day]) -> Iterator[str]:
    source, exclude = reader.source, reader.source.tool.exclude
    detailed = {day: held for day, held in days.items() if day in calendar.window}
    if not detailed or source.warehouse.use().bytes_billed is None:
        return
    first, last = min(detailed), max(detailed)
    one_night, earlier, both = (
        reader.estimate({day: days[day] for day in some}, {})
        for some in ([last], [first], sorted({first, last}))
    )
    # What two days that lie apart both pay for is not pruned.
    unpruned, shared = one_night + earlier - both, set(days[first].tables) & set(days[last].tables)
    if source.warehouse.hides_bytes:
        yield (
            f"Row-level security hides the bytes billed, so a night is booked at all it could read, "
            f"{size(one_night)}. The real bill is lower."
        )
    elif shared and first < last and unpruned > 0.75 * both:
        names = listed(sorted({f"`{table.path[-1]}`" for table in shared}), 3)
        yield (
            f"BigQuery cannot read {names} by day, so each night bills the whole history: "
            f"up to {_cost(unpruned * NIGHTS)} a month, and growing. "
            "Partition by the events' date or the time of loading."
        )

    light = {
        day: held for day, held in days.items() if calendar.lookback_start <= day < calendar.window.start
    }
    if light and (keys := [f"exclude.{key}" for key in ("hostnames", "properties") if getattr(exclude, key)]):
        plain = copy(source)
        plain.tool = source.tool.model_copy(update={"exclude": Exclude()})
        cost, least = reader.estimate({}, light), replace(reader, source=plain).estimate({}, light)
        if cost > 2 * least:
            yield (
                f"With {listed(keys)}, the {counted(len(light), 'day')} before the window will bill up to "
                f"{_cost(cost)} in place of {size(least)}. That is once, not monthly, and again if `exclude` "
                "changes. To pay less, lower window.lookback_days."
            )


def cap_lines(lines: Sequence[Line]) -> Iterator[Line]:
    """For each warehouse whose tools and tables fit its daily cap one by one, and not together."""
    statements = (pair for line in lines for pair in line.nightly)
    for warehouse, own in grouped(statements, lambda pair: pair[0]).items():
        estimates = [estimate for _, estimate in own]
        if cap := warehouse.exceeded_cap(estimates):
            text = f"A night would bill {size(sum(estimates))} in all, which is over {cap}."
            yield Line("failed", warehouse.name, text, ("Raise it.",))


def _cost(count: int) -> str:
    return f"{size(count)} (${count / 2**40 * DOLLARS_PER_TIB:,.2f} at ${DOLLARS_PER_TIB} per TiB)"
