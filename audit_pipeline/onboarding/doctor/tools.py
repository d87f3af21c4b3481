"""A tool's days, and the checks that it gets."""

from collections.abc import Iterator
from datetime import date

from audit_pipeline.errors import InputError
from audit_pipeline.events import days as stored
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.vendors.dry_run import DryRun
from audit_pipeline.onboarding.dates import days_in, describe_days
from audit_pipeline.onboarding.doctor.line import Line
from audit_pipeline.onboarding.doctor.scans import scan_lines
from audit_pipeline.project.project import Project
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.runs.run import Run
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
    reader = stored.reader(run, key)
    source, title = reader.source, reader.source.vendor.title
    dry_run = DryRun(run.calendar.span)
    source.dry_run = dry_run if source.warehouse.engine.is_billed else None
    days = days_in(source, run.calendar)
    # A table that is named after its day needs no probe to tell which that is.
    are_known = all(len(own) == 1 for own in dry_run.assumed.values())
    if are_known:
        seen.update(days)
        text = f"{title}, {describe_days(days)}"
    else:
        tables = {table.path for table in dry_run.assumed}
        text = f"{title}, {counted(len(tables), 'table')} whose days a run will look up"
    in_window = [day for day in days if day in window]
    if not in_window:
        return Line("failed", key, f"{text}. None is in the window, {window}.")
    if all(table.size == 0 for day in in_window for table in days[day].tables):
        kind = "file" if source.tool.files else "table"
        return Line("failed", key, f"{text}. Every {kind} in the window, {window}, is empty.")
    absent = [day for day in window.days if day > min(days) and day not in in_window]
    details = [f"Missing from the window: {listed(absent, 4)}."] if absent else []
    status, scans, nightly = scan_lines(reader, run.calendar, days, dry_run, are_known)
    details += [*_checks(run.project, key), *scans]
    status = "warning" if absent and status == "ok" else status
    return Line(status, key, f"{text}.", tuple(details), tuple((source.warehouse, one) for one in nightly))


def _checks(project: Project, key: str) -> Iterator[str]:
    config = project.config
    tool = config.tools[key]
    # For each piece of evidence, the setting that it needs, if that is not set.
    unset = {
        "plan": "" if project.plan.events else "plan",
        "definitions": "" if tool.ga4_definitions or config.ga4_definitions else "ga4_definitions",
        "revenue": "" if config.systems_of_record else "systems_of_record",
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
