"""What the tools received, from the stored days alone."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property

import pyarrow.parquet as pq

from audit_pipeline.errors import refusal
from audit_pipeline.events.days import scratch_folder, tool_plan
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.day_store import DayStore
from audit_pipeline.events.inventory.model import Inventory
from audit_pipeline.events.inventory.parts import SCHEMA
from audit_pipeline.events.inventory.refresh import Refreshed
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.findings.finding import Finding
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.plan.model import Plan
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.catalog import rules_for
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.run import Run

_QUERIED = {"references", "revenue"}
"""Evidence that would be read from a warehouse."""


class Observed:
    def __init__(self, run: Run) -> None:
        self.run, self.config, self.calendar = run, run.project.config, run.calendar
        self._days: dict[Hashable, Refreshed] = {
            ("days", key): self._stored(key) for key, tool in self.config.tools.items() if not tool.listing
        }

    @cached_property
    def inventories(self) -> dict[str, Inventory]:
        """Of the window and the recent days together, by each tool that has rows."""
        run, window = self._run(self.run.project.plan), self.calendar.window
        whole = Period(window.start, self.calendar.as_of)
        found = {
            key: ToolEvidence(run, key, window if tool.listing else whole).inventory
            for key, tool in self.config.tools.items()
        }
        return {key: inventory for key, inventory in found.items() if isinstance(inventory, Inventory)}

    def plan(self, tool: str) -> ToolPlan:
        return tool_plan(self.run, tool)

    def vendor(self, tool: str) -> Vendor:
        return self.config.tools[tool].vendor

    def findings_under(self, plan: Plan) -> Iterator[Finding]:
        """Of the rules that compare these days with a plan."""
        run = self._run(plan)
        for tool in self.inventories:
            for period in filter(None, (self.calendar.window, self.calendar.recent)):
                evidence = ToolEvidence(run, tool, period)
                for rule in rules_for(ToolEvidence, tool, self.config):
                    if rule.judges_events and not rule.is_monitor and not _QUERIED & rule.parameters.keys():
                        yield from run_rule(rule, evidence)

    def _run(self, plan: Plan) -> Run:
        """It has its days already, so it opens no source."""
        return Run(
            replace(self.run.project, plan=plan), self.calendar, self.run.id, gathered=dict(self._days)
        )

    def _stored(self, tool: str) -> Refreshed:
        state = self.run.project.state
        store, days = DayStore(state, tool), Refreshed(scratch_folder(self.run), has_stray_days=True)
        for day in self.calendar.span.days:
            if stored := store.read(day):
                days.keep(day, *stored)
                if not set(SCHEMA.names) <= set(pq.read_schema(days.file(day)).names):
                    raise refusal(
                        str(state.root), "holds an earlier version's days. Run `audit-pipeline run` first"
                    )
        return days.with_export(self.calendar, self.calendar.as_of)
