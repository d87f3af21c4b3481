"""A tool's days, the checks that it gets, and what reading it will scan."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from audit_pipeline.errors import InputError
from audit_pipeline.events import days as stored
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.inventory.refresh import pending_batches
from audit_pipeline.events.vendors.base import Day
from audit_pipeline.onboarding.dates import days_with_rows, describe_days
from audit_pipeline.onboarding.doctor.line import Line
from audit_pipeline.project.project import Project
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.budget import size
from audit_pipeline.warehouses.statement import Statement
from audit_pipeline.wording import counted, listed


def _listing_line(run: Run, key: str) -> Line:
    try:
        inventory = ToolEvidence(run, key, run.calendar.window).inventory
    except InputError:
        return Line("warning", key, "Its listing cannot be read. The cause is under Inputs.")
    if isinstance(inventory, Missing):
        return Line("failed", key, inventory.reason, (inventory.remedy,))
    return Line(
        "ok", key, f"A listing of {counted(len(inventory.events), 'event name')}, which shows no values."
    )


def tool_line(run: Run, key: str, seen: set[date]) -> Line:
    """Adds the tool's days to `seen`."""
    config, window = run.project.config, run.calendar.window
    if config.tools[key].listing:
        return _listing_line(run, key)
    seen.update(days := days_with_rows(run, key))
    text = f"{VENDORS[config.tools[key].type].title}, {describe_days(days)}"
    in_window = [day for day in days if day in window]
    if not in_window:
        return Line("failed", key, f"{text}. None is in the window, {window}.")
    if all(table.files and not table.size for day in in_window for table in days[day].tables):
        return Line("failed", key, f"{text}. Every file in the window, {window}, is empty.")
    absent = [day for day in window.days if day > min(days) and day not in in_window]
    scans, is_over_cap = _scans(run, key, days)
    details = [f"Missing from the window: {listed(absent, 4)}."] if absent else []
    details += [*_checks(run.project, key), *scans]
    return Line("failed" if is_over_cap else "warning" if absent else "ok", key, f"{text}.", tuple(details))


def _checks(project: Project, key: str) -> Iterator[str]:
    config = project.config
    tool = config.tools[key]
    # For each piece of evidence, the setting that it needs, if that is not set.
    unset = {
        "plan": "" if project.plan.events else "plan",
        "definitions": "" if tool.ga4_definitions or config.ga4_definitions else "ga4_definitions",
        "spend": "" if config.ads else "ads",
        "comparison": "" if config.channels.has_own_logic else "channels.warehouse_model",
    }
    codes: dict[str, list[str]] = {"": []}
    for rule in all_rules().values():
        is_its_rule = key in rule.evidence.subjects(config) and key in rule.evidence.tools_read(config, key)
        if is_its_rule and rule.applies_to(tool.type):
            lacking = [
                unset[name] for name, is_needed in rule.parameters.items() if is_needed and unset.get(name)
            ]
            codes.setdefault("` and `".join(sorted(lacking)), []).append(rule.code)
    for needs, own in codes.items():
        yield f"Waiting for `{needs}`: {', '.join(own)}." if needs else f"Checks: {', '.join(own)}."


def _scans(run: Run, key: str, days: Mapping[date, Day]) -> tuple[list[str], bool]:
    """Also whether a cap will stop the next run. Nothing is read: BigQuery's dry runs are free."""
    reader = stored.reader(run, key)
    batches = pending_batches(reader, run.calendar, days)
    unread = [days[day] for batch, _ in batches for day in batch]
    estimates = _estimates(reader, [statement for _, statements in batches for statement in statements])
    due = [day for day in days if day <= run.calendar.as_of]
    last = max((day for day in due if not days[day].is_partial), default=due[-1])
    nightly = _estimates(reader, reader.statements({last: days[last]}, {}))
    lines = [
        f"Next run: {counted(len(unread), 'day')} in {_cost(estimates, unread)}."
        if unread
        else "Next run: every day is stored already.",
        f"Each night: the new day in {_cost(nightly, [days[last]])}, and any day that changed.",
    ]
    if cap := reader.source.warehouse.exceeded_cap(estimates):
        return [*lines, f"The next run is over {cap}. Raise it, or lower window.lookback_days."], True
    return lines, False


def _estimates(reader: Reader, statements: Sequence[Statement]) -> list[int]:
    return [reader.source.warehouse.estimate(statement) or 0 for statement in statements]


def _cost(estimates: Sequence[int], days: Sequence[Day]) -> str:
    statements = counted(len(estimates), "statement")
    if any(estimates):
        return f"{statements}, billing {size(sum(estimates))}"
    files = {table for day in days for table in day.tables if table.files}
    return (
        f"{statements} over {size(sum(file.size or 0 for file in files))} of files" if files else statements
    )
