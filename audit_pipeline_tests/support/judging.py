"""Runs the rules about one tool, on a project that `fixture.write_project` made."""

from audit_pipeline.audit.opening import open_project
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.rules.catalog import rules_for
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.run import Run


def judge(path, as_of, period="window"):
    project = open_project(path)
    calendar = Calendar.of(project.config.window, as_of)
    (tool,) = project.config.tools
    with Run(project, calendar, "test") as run:
        evidence = ToolEvidence(run, tool, getattr(calendar, period))
        rules = rules_for(ToolEvidence, tool, project.config)
        return [finding for rule in rules for finding in run_rule(rule, evidence)]


def verdicts(findings, rule):
    """Each as its severity, and whichever of its event, property and source it has."""
    return sorted(
        " ".join(filter(None, (found.severity.value, found.event, found.property, found.source)))
        for found in findings
        if found.rule == rule
    )


def said(findings, rule):
    return " ".join(found.message for found in findings if found.rule == rule)
