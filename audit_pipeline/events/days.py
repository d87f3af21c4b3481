"""A tool's stored days, brought up to date once in a run."""

import tempfile
from collections.abc import Collection
from datetime import date
from pathlib import Path

from audit_pipeline.events.inventory.money import money_read
from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.inventory.refresh import Refreshed, refresh, scratch_space
from audit_pipeline.events.inventory.wanted import wanted_from
from audit_pipeline.events.tool_plan import ToolPlan, plan_for_tool
from audit_pipeline.events.vendors.catalog import open_source
from audit_pipeline.project.calendar import Period
from audit_pipeline.runs.evidence import Missing, NotApplicable, or_missing
from audit_pipeline.runs.run import Run


def tool_plan(run: Run, tool: str) -> ToolPlan:
    vendor = run.project.config.tools[tool].vendor
    return run.once(("plan", tool), lambda: plan_for_tool(run.project.plan, tool, vendor))


def reader(run: Run, tool: str) -> Reader:
    config, state = run.project.config, run.project.state
    profile = config.tools[tool]
    key_events = config.channels.key_events if config.channels.enabled else None
    plan, withhold = tool_plan(run, tool), config.privacy.withhold_values
    wanted = run.once(("wanted", tool), lambda: wanted_from(plan, profile.vendor, key_events, withhold))
    money = tuple(money_read(config, tool, plan))
    return Reader(open_source(tool, profile, run.connections, state), wanted, state.salt, money)


def refreshed(run: Run, tool: str) -> Refreshed | Missing:
    """Missing when the source cannot be read: older stored days are not used instead."""
    if run.project.config.tools[tool].listing:
        return NotApplicable(f"{tool} is read from a listing, and has no export.")
    forced = run.calendar.span.days if run.refresh else ()
    return run.once(("days", tool), lambda: or_missing(lambda: read_days(run, tool, forced)))


def read_days(run: Run, tool: str, forced: Collection[date], span: Period | None = None) -> Refreshed:
    return refresh(reader(run, tool), run.calendar, scratch_folder(run), forced, run.progress, span)


def scratch_folder(run: Run) -> Path:
    with scratch_space():
        return Path(run.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="audit-pipeline-")))
