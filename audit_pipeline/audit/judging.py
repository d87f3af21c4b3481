"""Runs the rules: one step for each kind of evidence and each of its subjects."""

from dataclasses import dataclass, field, replace
from typing import Any

from audit_pipeline.errors import InputError, SourceError, unexpected
from audit_pipeline.findings.finding import NOT_CHECKED, Finding
from audit_pipeline.findings.result import NOT_BUILT, Chart
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.outputs.evidence import PublicationEvidence
from audit_pipeline.outputs.first_build import awaits_first_build
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.rules.catalog import evidence_kinds, rules_for
from audit_pipeline.rules.rule import Rule
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.evidence import Evidence, Missing
from audit_pipeline.runs.query import Query
from audit_pipeline.runs.run import Run


@dataclass(frozen=True)
class Step:
    kind: type[Evidence]
    subject: str


@dataclass
class Judged:
    findings: list[Finding] = field(default_factory=list)
    recent: list[Finding] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def steps_of(config: Config) -> list[Step]:
    return [
        Step(kind, subject)
        for kind in evidence_kinds()
        for subject in kind.subjects(config)
        if rules_for(kind, subject, config)
    ]


def queries_of(project: Project) -> list[Query[Any]]:
    """Those that the rules read. One that several steps read is listed for each."""
    return [query for step in steps_of(project.config) for query in step.kind.queries(project, step.subject)]


def judged(run: Run, step: Step) -> Judged:
    return run.once(step, lambda: _judge(run, step))


def _judge(run: Run, step: Step) -> Judged:
    calendar, config, result = run.calendar, run.project.config, Judged()
    rules = rules_for(step.kind, step.subject, config)
    window = step.kind(run, step.subject, calendar.window)
    result.findings = [found for rule in rules for found in _apply(rule, window, result.errors)]
    if not result.errors:
        result.charts = list(window.charts())
    faults = window.faults()
    if step.kind.judges_recent_days and len(calendar.recent):
        recent = step.kind(run, step.subject, calendar.recent)
        result.recent = [found for rule in rules for found in _apply(rule, recent, result.errors)]
        faults += recent.faults()
    is_output = step.kind in (ControlEvidence, PublicationEvidence)
    if faults and is_output and awaits_first_build(run.project, step.subject):
        result.findings = [_not_built(finding, faults) for finding in result.findings]
    else:
        result.errors += map(str, faults)
    return result


def _not_built(finding: Finding, faults: list[Missing]) -> Finding:
    """What a build has yet to make is not checked, and no fault of the audit."""
    if finding.severity is NOT_CHECKED and any(fault.reason in finding.message for fault in faults):
        message = f"{finding.tool} is {NOT_BUILT}. {finding.message}"
        return replace(finding, message=message, disposition=f"Run `audit-pipeline publish {finding.tool}`.")
    return finding


def _apply(rule: Rule, evidence: Evidence, errors: list[str]) -> list[Finding]:
    """One rule that breaks costs its own verdict, and not the report."""
    try:
        return run_rule(rule, evidence)
    except (SourceError, InputError) as error:
        reason = str(error)
    except Exception as error:
        reason = f"The audit met {unexpected(error)}. Please report it."
    errors.append(reason)
    return [Finding(NOT_CHECKED, reason, rule=rule.code, tool=evidence.subject)]
