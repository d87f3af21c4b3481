"""What an output's `requires` refers to, and the mistakes in it that show before any data is read."""

import os
from collections.abc import Iterator

from audit_pipeline.errors import InputError, Problem
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.tool_plan import plan_for_tool
from audit_pipeline.project.config.outputs import Output
from audit_pipeline.project.config.requirements import Requirement
from audit_pipeline.project.config.yaml_file import YamlFile
from audit_pipeline.project.plan.model import EVERY_EVENT
from audit_pipeline.project.project import Project
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import did_you_mean, listed


def require_output(project: Project, key: str) -> Output:
    outputs = project.config.outputs
    if key not in outputs:
        hint = did_you_mean(key, outputs) or (f" It has {listed(outputs)}." if outputs else "")
        raise InputError(Problem(project.path, "outputs", f'no output is named "{key}".{hint}'))
    return outputs[key]


def required_rules(requirement: Requirement) -> list[Rule]:
    rules = all_rules()
    return [rules[code] for code in requirement.rules] or [one for one in rules.values() if one.judges_events]


def subjects_judged(project: Project, key: str, requirement: Requirement, rule: Rule) -> list[str]:
    """The tools that a rule runs on; for a rule about outputs, this one; else the project."""
    config = project.config
    subjects = list(rule.evidence.subjects(config))
    if rule.evidence is not ToolEvidence:
        if key in subjects:
            return [key]
        return [
            s for s in subjects if not requirement.tools or s not in config.tools or s in requirement.tools
        ]
    return [
        name
        for name in subjects
        if (name in requirement.tools if requirement.tools else not config.tools[name].listing)
        and rule.applies_to(config.tools[name].type)
        and (not requirement.events or events_sent(project, name, requirement))
    ]


def events_sent(project: Project, tool: str, requirement: Requirement) -> list[str]:
    plan = plan_for_tool(project.plan, tool, project.config.tools[tool].vendor)
    return [event for event in requirement.events if event in plan.by_canonical_name]


def tools_judged(project: Project, key: str) -> set[str]:
    """Those whose loads can change this output's verdict."""
    return {
        tool
        for requirement in project.config.outputs[key].requires
        for rule in required_rules(requirement)
        for subject in subjects_judged(project, key, requirement, rule)
        for tool in rule.evidence.tools_read(project.config, subject)
    }


def validate(project: Project) -> None:
    mistakes = [
        (("outputs", key, "requires", index, field), cause)
        for key, output in project.config.outputs.items()
        for index, requirement in enumerate(output.requires)
        for field, cause in list(_unknown_names(project, requirement))
        or _idle_parts(project, key, requirement)
    ]
    if mistakes:
        file = YamlFile(project.path, os.environ)
        raise InputError(*(file.problem(keys, cause) for keys, cause in mistakes))


def _unknown_names(project: Project, requirement: Requirement) -> Iterator[tuple[str, str]]:
    events = {EVERY_EVENT, *requirement.events}
    properties = [p.name for p in project.plan.properties if not requirement.events or p.event in events]
    # An occurrence key or an identifier need not have a row of its own.
    for event in project.plan.events:
        if not requirement.events or event.name in events:
            properties += [event.occurrence_key, *(identifier.name for identifier in event.identifiers)]
    for field, absence, known in (
        ("rules", "there is no rule", list(all_rules())),
        ("tools", "there is no tool", list(project.config.tools)),
        ("events", "the plan has no event", [event.name for event in project.plan.events]),
        ("properties", "these events have no planned property", properties),
    ):
        for name in getattr(requirement, field):
            if name not in known:
                yield field, f'{absence} "{name}".{did_you_mean(name, known)}'


def _idle_parts(project: Project, key: str, requirement: Requirement) -> Iterator[tuple[str, str]]:
    """A requirement that would judge nothing must not read as one that holds."""
    judged: set[str] = set()
    for rule in required_rules(requirement):
        if not (subjects := subjects_judged(project, key, requirement, rule)) and requirement.rules:
            cause = "no configured tool or source here is one it checks"
            yield "rules", f"{rule.code} has nothing to run on: {cause}"
        if rule.evidence is ToolEvidence:
            judged.update(subjects)
    if not (judged or requirement.rules):
        yield "events", "there is nothing to run on: no configured tool's export is sent these events"
    sent = {event for tool in judged for event in events_sent(project, tool, requirement)}
    if judged and (unsent := [event for event in requirement.events if event not in sent]):
        yield "events", f"the plan sends {listed(unsent)} to none of the tools judged"
