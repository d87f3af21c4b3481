"""Whose finding it is, how much it matters, and who relies on the data."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from audit_pipeline.events.tool_days import ToolDays
from audit_pipeline.findings.finding import Finding
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.project import Project
from audit_pipeline.rules.classify import kind_of

MONEY_NAMES = ("value", "revenue", "total", "amount", "currency")
"""For a plan that gives no roles."""


def with_owners(
    findings: Iterable[Finding], project: Project, tools: Mapping[str, ToolDays]
) -> list[Finding]:
    """A tier, owner or consumers that the rule has set are kept."""
    config, events = project.config, {event.name: event for event in project.plan.events}
    spellings = {
        (key, normalized(event.name)): event.planned
        for key, tool in tools.items()
        for event in tool.plan.events
    }

    @cache
    def money_and_key(name: str) -> set[str]:
        planned = (one for one in project.plan.properties_of(events[name]) if one.scope == "event")
        money = (one.name for one in planned if one.role == "money" or normalized(one.name) in MONEY_NAMES)
        return {*money, events[name].occurrence_key} - {""}

    def with_owner(finding: Finding) -> Finding:
        event = events.get(finding.event) if finding.tool in config.tools else None
        if kind_of(finding).has_observed_name:  # a misspelt name belongs to the event that was meant
            event = spellings.get((finding.tool, normalized(finding.event)), event)
        subject = config.tools.get(finding.tool) or config.outputs.get(finding.tool)
        return replace(
            finding,
            is_money_or_key=event is not None
            and finding.aspect != "item"
            and finding.property in money_and_key(event.name),
            tier=finding.tier or (event.tier if event else None),
            owner=finding.owner or (event and event.owner) or (subject.owner if subject else ""),
            consumers=finding.consumers or (event.consumers if event else ()),
        )

    return list(map(with_owner, findings))
