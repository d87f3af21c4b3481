"""Whether a tool's statements compile, and what they will scan. None of them is run."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import date

from audit_pipeline.events.inventory.day_store import DayStore
from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.inventory.refresh import pending_batches
from audit_pipeline.events.vendors.base import Day, Source
from audit_pipeline.events.vendors.dry_run import DryRun
from audit_pipeline.onboarding.doctor.compiler import Compiler
from audit_pipeline.onboarding.doctor.costs import cost_warnings
from audit_pipeline.onboarding.doctor.line import Status
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.warehouses.base import TooLarge
from audit_pipeline.warehouses.budget import size
from audit_pipeline.warehouses.statement import Statement
from audit_pipeline.wording import counted


def scan_lines(
    reader: Reader, calendar: Calendar, days: Mapping[date, Day], dry_run: DryRun, are_known: bool
) -> tuple[Status, list[str], list[int]]:
    """With the bytes of a night's statements. Raises SourceError for one that would be refused."""
    warehouse = reader.source.warehouse
    compiler, lines = Compiler(warehouse), []
    warnings: list[str] = []
    if any(probes := compiler.estimates(dry_run.probes)):
        lines.append(f"Looking up its days bills up to {size(sum(probes))} on each run.")
        if cap := warehouse.exceeded_cap(probes):
            warnings.append(f"Looking them up may be over {cap}. Raise it, or lower window.lookback_days.")
    compiler.check(_pruning_probes(reader.source, calendar, days))
    due = [day for day in days if day <= calendar.as_of]
    last = max((day for day in due if not days[day].is_partial), default=due[-1])
    nightly = [
        estimate
        for shards in reader.source.statements({last: days[last]}, {})
        for _, estimate in reader.fitted(shards, compiler.estimate)
    ]
    lines.append(f"Each night: the new day in {_cost(nightly, [days[last]])}, and any day that changed.")
    with suppress(TooLarge):  # which is told below
        warnings += cost_warnings(reader, calendar, days)
    if cap := warehouse.exceeded_cap(nightly):
        return "failed", [*lines, f"That is over {cap}. Raise it.", *warnings], []

    batches = pending_batches(reader, calendar, _as_stored(reader, days, dry_run))
    unread = [days[day] for batch, _ in batches for day in batch]
    try:
        estimates = compiler.estimates(statement for _, statements in batches for statement in statements)
        if len(unread) < sum(day in calendar.span for day in days):  # a stored day may be read again
            for _, statements in pending_batches(reader, calendar, days, days):
                compiler.check(statements)
    except TooLarge as error:
        split = f"{error.reason} A run will split it, since one day compiles."
        return "warning", [*lines, split, *warnings], nightly
    count = ("" if are_known else "up to ") + counted(len(unread), "day")
    pending = f"{count} in {_cost(estimates, unread)}" if unread else "every day is stored already"
    lines.insert(-1, f"Next run: {pending}.")
    if cap := warehouse.exceeded_cap(estimates):
        then = "It will read fewer days at a time, and a later run continues where a cap stops it."
        warnings.insert(0, f"The next run is over {cap}. {then}")
    return "warning" if warnings else "ok", lines + warnings, nightly


def _pruning_probes(source: Source, calendar: Calendar, days: Mapping[date, Day]) -> list[Statement]:
    """Those that a run sends just before it reads the days before the window."""
    light = {day: held for day, held in days.items() if day in calendar.span and day < calendar.window.start}
    source = copy(source)
    source.dry_run = DryRun(calendar.span)
    for shard in source.shards(light, False) if light else ():
        source.pruned(shard)
    return source.dry_run.probes


def _as_stored(reader: Reader, days: Mapping[date, Day], dry_run: DryRun) -> dict[date, Day]:
    """Only a probe could tell that a stored day has changed, so it is taken to be the same."""
    store = DayStore(reader.source.state, reader.source.key)
    assumed = {day for own in dry_run.assumed.values() for day in own}
    return {
        day: replace(found, version=kept[0].version)
        if day in assumed and (kept := store.read(day))
        else found
        for day, found in days.items()
    }


def _cost(estimates: Sequence[int], days: Sequence[Day]) -> str:
    statements = counted(len(estimates), "statement")
    if any(estimates):
        return f"{statements}, billing {size(sum(estimates))}"
    files = {table for day in days for table in day.tables if table.files}
    return (
        f"{statements} over {size(sum(file.size or 0 for file in files))} of files" if files else statements
    )
