"""Runs the rules: one step for each kind of evidence and each of its subjects."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from audit_pipeline.errors import InputError, SourceError, unexpected
from audit_pipeline.findings.finding import NOT_CHECKED, Finding
from audit_pipeline.findings.result import NOT_BUILT, Chart
from audit_pipeline.outputs.build import awaits_first_build
from audit_pipeline.outputs.evidence import OutputEvidence
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.rules.catalog import evidence_kinds, rules_for
from audit_pipeline.rules.rule import Rule
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.evidence import Evidence, Missing
from audit_pipeline.runs.query import Query
from audit_pipeline.runs.run import Run

T = TypeVar("T")


@dataclass(frozen=True)
class RuleStep:
    kind: type[Evidence]
    subject: str

    @property
    def is_about_an_output(self) -> bool:
        return issubclass(self.kind, OutputEvidence)

    @property
    def key(self) -> tuple[str, ...]:
        prefix = ("outputs", self.subject) if self.is_about_an_output else (self.subject or "audit",)
        return (*prefix, f"{self.kind.name}_rules")


@dataclass
class RuleResults:
    findings: list[Finding] = field(default_factory=list)
    recent: list[Finding] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def steps_of(config: Config) -> list[RuleStep]:
    return [
        RuleStep(kind, subject)
        for kind in evidence_kinds()
        for subject in kind.subjects(config)
        if rules_for(kind, subject, config)
    ]


def queries_of(project: Project) -> list[Query[Any]]:
    """Those that the rules read. One that several steps read is listed for each."""
    return [query for step in steps_of(project.config) for query in step.kind.queries(project, step.subject)]


def rules_reading(project: Project, setting: str) -> list[str]:
    """The codes of the rules that take evidence made from a setting's queries."""
    codes = set()
    for step in steps_of(project.config):
        queries = step.kind.queries(project, step.subject)
        fed = {name for query in queries if query.setting == setting for name in query.feeds}
        rules = rules_for(step.kind, step.subject, project.config)
        codes |= {rule.code for rule in rules if fed & rule.parameters.keys()}
    return sorted(codes)


def judged(run: Run, step: RuleStep) -> RuleResults:
    return run.once(step, lambda: _judge(run, step))


def _judge(run: Run, step: RuleStep) -> RuleResults:
    calendar, config, result = run.calendar, run.project.config, RuleResults()
    if run.is_replay and not step.kind.judges_recent_days:  # such evidence does not come from stored days
        return result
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
    if faults and step.is_about_an_output and awaits_first_build(run.project, step.subject):
        result.findings = [_not_built(finding, faults) for finding in result.findings]
    else:
        result.errors += map(str, faults)
    return result


def _not_built(finding: Finding, faults: list[Missing]) -> Finding:
    """A table that the first build has yet to make is NOT CHECKED, and does not fail the run."""
    if finding.severity is NOT_CHECKED and any(fault.reason in finding.message for fault in faults):
        message = f"{finding.tool} is {NOT_BUILT}. {finding.message}"
        return replace(finding, message=message, disposition=f"Run `audit-pipeline publish {finding.tool}`.")
    return finding


def guarded(work: Callable[[], T]) -> T | Missing:
    """A rule or a query that raises is not checked, and the report is still written."""
    try:
        return work()
    except (SourceError, InputError) as error:
        return Missing(str(error), is_fault=True)
    except Exception as error:
        return Missing(f"The audit met {unexpected(error)}. Please report it.", is_fault=True)


def _apply(rule: Rule, evidence: Evidence, errors: list[str]) -> list[Finding]:
    found = guarded(lambda: run_rule(rule, evidence))
    if not isinstance(found, Missing):
        return found
    errors.append(found.reason)
    return [Finding(NOT_CHECKED, found.reason, rule=rule.code, tool=evidence.subject)]
