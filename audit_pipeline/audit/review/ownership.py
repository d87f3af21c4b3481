"""Whose finding it is, how much it matters, and who relies on the data."""

from collections.abc import Mapping
from dataclasses import replace

from audit_pipeline.events.tool_days import ToolDays
from audit_pipeline.findings.finding import Finding
from audit_pipeline.project.plan.model import Event
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.project import Project
from audit_pipeline.rules.classify import (
    kind_of,
)


class Ownership:
    def __init__(self, project: Project, tools: Mapping[str, ToolDays]) -> None:
        self._config = project.config
        self._events = {event.name: event for event in project.plan.events}
        self._spellings = {
            (key, normalized(event.name)): event.planned
            for key, tool in tools.items()
            for event in tool.plan.events
        }

    def event_of(self, finding: Finding) -> Event | None:
        """A misspelt name belongs to the event that it was meant to be."""
        is_observed = kind_of(finding).has_observed_name
        if is_observed and (meant := self._spellings.get((finding.tool, normalized(finding.event)))):
            return meant
        return self._events.get(finding.event) if finding.tool in self._config.tools else None

    def added_to(self, finding: Finding) -> Finding:
        """What the rule itself has said stands."""
        event = self.event_of(finding)
        subject = self._config.tools.get(finding.tool) or self._config.outputs.get(finding.tool)
        return replace(
            finding,
            tier=finding.tier or (event.tier if event else None),
            owner=finding.owner or (event and event.owner) or (subject.owner if subject else ""),
            consumers=finding.consumers or (event.consumers if event else ()),
        )
