"""The evidence about one analytics tool in one period."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from audit_pipeline.errors import Problems
from audit_pipeline.events.days import refreshed, tool_plan
from audit_pipeline.events.inventory.listing import listing_inventory
from audit_pipeline.events.inventory.listing_file import load_listing
from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.events.inventory.model import Export, Inventory, Sessions
from audit_pipeline.events.nesting import ancestors
from audit_pipeline.events.references import (
    record_queries,
    recorded_references,
    recorded_revenue,
    validate_systems,
)
from audit_pipeline.events.series import DailySeries
from audit_pipeline.events.tool_plan import Focus, ToolPlan
from audit_pipeline.events.volumes import Volumes
from audit_pipeline.findings.result import Chart
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.plan.definitions import Definition, load_definitions
from audit_pipeline.project.plan.references import Reference, load_references
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.project import Project
from audit_pipeline.runs.evidence import Evidence, Missing, or_missing
from audit_pipeline.runs.query import Query
from audit_pipeline.runs.run import Run
from audit_pipeline.systems_of_record.revenue import Revenue

NO_PLAN = Missing(
    "There is no tracking plan to compare with.",
    "Make one with `audit-pipeline plan draft` or `plan import`, and name it under `plan` in audit.yaml.",
)
_NOTHING_IN_FOCUS = Focus()


class ToolEvidence(Evidence):
    name = "events"
    judges_recent_days = True

    def __init__(self, run: Run, subject: str, period: Period, focus: Focus = _NOTHING_IN_FOCUS) -> None:
        super().__init__(run, subject, period)
        self.focus = focus
        self.profile = self.config.tools[subject]
        self.vendor = self.profile.vendor

    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        return list(config.tools)

    @classmethod
    def tools_read(cls, config: Config, subject: str) -> Sequence[str]:
        return [subject]

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence[Query[Any]]:
        return record_queries(project, subject)

    @classmethod
    def validate(cls, project: Project) -> None:
        config, problems = project.config, Problems()
        problems.load(load_references, config.reference_counts)
        with problems.gathering():
            validate_systems(project)
        problems.load(load_definitions, config.ga4_definitions)
        for tool in config.tools.values():
            problems.load(load_definitions, tool.ga4_definitions)
            problems.load(load_listing, tool.listing)
        problems.raise_any()

    @cached_property
    def optional_plan(self) -> ToolPlan:
        """Empty when the project has none."""
        plan = tool_plan(self.run, self.subject)
        return plan if self.focus == _NOTHING_IN_FOCUS else plan.narrowed(self.focus)

    @cached_property
    def plan(self) -> ToolPlan | Missing:
        if not self.project.plan.events:
            return NO_PLAN
        days = refreshed(self.run, self.subject)
        return self.optional_plan.with_unreadable({} if isinstance(days, Missing) else days.unseen)

    @cached_property
    def export(self) -> Export | Missing:
        days = refreshed(self.run, self.subject)
        return days if isinstance(days, Missing) else days.export

    @cached_property
    def inventory(self) -> Inventory | Missing:
        if self.profile.listing:
            return self._listed(self.profile.listing)
        if isinstance(merge := self._merge, Missing):
            return merge
        key = ("inventory", self.subject, merge.period, merge.sources, merge.any_source_events)
        return self._focused(self.run.once(key, merge.inventory))

    @cached_property
    def counts(self) -> Inventory | Missing:
        """The inventory, when it was counted from the events themselves."""
        if isinstance(self.inventory, Inventory) and self.inventory.is_listing:
            return Missing("A listing has no counts of properties or values.", "Audit the tool's export.")
        return self.inventory

    @cached_property
    def usual(self) -> Inventory | Missing:
        """The window's inventory, as the baseline for the recent days."""
        if self.period.kind == "window":
            return self.inventory
        found = ToolEvidence(self.run, self.subject, self.calendar.window, self.focus).inventory
        return replace(found, is_fault=False) if isinstance(found, Missing) else found

    @cached_property
    def volumes(self) -> Volumes | Missing:
        if isinstance(self.inventory, Missing):
            return self.inventory
        return Volumes.of(self.inventory, self.calendar, self.period)

    @cached_property
    def series(self) -> DailySeries | Missing:
        if isinstance(merge := self._merge, Missing):
            return merge
        return DailySeries(self.run, self.subject, merge, self.optional_plan, self.focus)

    @cached_property
    def sessions(self) -> Sessions | Missing:
        if isinstance(merge := self._merge, Missing):
            return merge
        return self.run.once(("sessions", self.subject, self.period, merge.sources), merge.sessions)

    @cached_property
    def references(self) -> tuple[Reference | Missing, ...] | Missing:
        """A system of record that cannot be read is Missing, and the other counts are kept."""
        path = self.config.reference_counts
        if not (path or self.config.systems_of_record):
            remedy = "Set `reference_counts` or `systems_of_record` in audit.yaml."
            return Missing("No counts from a system of record were given, so no ratio was judged.", remedy)
        names = ("", self.subject.lower(), self.profile.type)
        found = self.run.once(("references", path), lambda: load_references(path)) if path else ()
        events = self.focus.events
        listed = [one for one in found if one.tool in names and (not events or one.event in events)]
        return (*listed, *recorded_references(self.run, self.subject, self.period))

    @cached_property
    def revenue(self) -> dict[str, Revenue | Missing] | Missing:
        """By system of record."""
        return recorded_revenue(self.run, self.subject, self.period, self.optional_plan)

    def charts(self) -> Sequence[Chart]:
        found = () if isinstance(self.revenue, Missing) else self.revenue.values()
        return [chart for one in found if isinstance(one, Revenue) for chart in one.charts()]

    @cached_property
    def definitions(self) -> tuple[Definition, ...] | Missing:
        path = self.profile.ga4_definitions or self.config.ga4_definitions
        if not path:
            remedy = "Save the property's custom definitions, and set `ga4_definitions` in audit.yaml."
            return Missing("GA4's custom dimensions and metrics were not given.", remedy)
        return load_definitions(path)

    @cached_property
    def routed_to_amplitude(self) -> frozenset[str]:
        """The canonical names of the events that the plan sends on to Amplitude."""
        keys = [key for key, tool in self.config.tools.items() if tool.type == "amplitude"]
        sent = {name for key in keys for name in tool_plan(self.run, key).by_canonical_name}
        return frozenset(
            event.name
            for event in self.project.plan.events
            if event.name in sent
            or event.tool_names.get("amplitude", "amplitude" in event.delivery_path.lower())
        )

    @cached_property
    def _merge(self) -> Merge | Missing:
        if isinstance(days := refreshed(self.run, self.subject), Missing):
            return days
        if not any(label.rows for day, label in days.labels.items() if day in self.period):
            return self._no_rows(days.export)
        # GA4 files a server's rows under a platform, so no source can narrow them.
        any_source: tuple[str, ...] = ()
        if self.focus.sources and not self.vendor.has_server_source:
            any_source = tuple(event.name for event in self.optional_plan.events if event.is_from_server())
        return Merge(days, self.calendar, self.period).narrowed(self.focus.sources, any_source)

    def _listed(self, path: Path) -> Inventory | Missing:
        if self.period != self.calendar.window:
            return Missing("A listing is judged for the window alone.", "Audit the tool's export.")

        def read() -> Inventory:
            plan = tool_plan(self.run, self.subject)
            return listing_inventory(load_listing(path), self.vendor, self.calendar, plan)

        found = self.run.once(("listing", self.subject), lambda: or_missing(read))
        return found if isinstance(found, Missing) else self._focused(found)

    def _no_rows(self, export: Export) -> Missing:
        reason = f"{self.subject} has no rows from {self.period}."
        if self.period.kind != "window":
            return Missing(reason, "They are judged once they have been exported.")
        remedy = "Check that the export runs, and that `--as-of` is a date near its data."
        if any(day in self.period for day in export.excluded_by_day):
            remedy = "Every row is excluded: check `exclude` in audit.yaml."
        elif export.last_day:
            remedy = (
                f"Its last day is {export.last_day}: `--window-end {export.last_day}` audits up to there."
            )
        return Missing(reason, remedy, is_fault=True)

    def _focused(self, inventory: Inventory) -> Inventory:
        """Other spellings of an event stay in, because they are that event's defects."""
        events, plan = inventory.events, self.optional_plan
        if self.focus.events:
            names = {normalized(name) for name in (*plan.by_name, *plan.by_canonical_name)}
            events = {name: event for name, event in events.items() if normalized(name) in names}
        if wanted := self.focus.properties:
            keys = {*wanted, *(found.key for event in plan.events for found in event.properties)}
            keys |= {key for event in plan.events for name, key in event.keys.items() if name in wanted}
            events = {
                name: replace(
                    event,
                    properties={
                        slot: stats
                        for slot, stats in event.properties.items()
                        if keys & {slot[1], *ancestors(slot[1])}
                    },
                    identifiers={slot: found for slot, found in event.identifiers.items() if slot[1] in keys},
                )
                for name, event in events.items()
            }
        return inventory if events is inventory.events else replace(inventory, events=events)
