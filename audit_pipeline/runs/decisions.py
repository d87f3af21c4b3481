"""A project's decisions applied to findings, alike for the audit and for a gate."""

from collections.abc import Sequence
from dataclasses import replace

from audit_pipeline.findings.decision_file import Decision, load_decisions
from audit_pipeline.findings.decisions import Ceilings, apply_decisions
from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.former_keys import FormerKeys
from audit_pipeline.findings.history_store import History, load_history
from audit_pipeline.findings.subjects import configured
from audit_pipeline.runs.evidence import or_missing
from audit_pipeline.runs.run import Run


def decided(run: Run, findings: Sequence[Finding], applier: str | None) -> list[Finding]:
    """`applier` is AUDIT or an output's key, and passes all its findings at once. None records nothing."""
    config, today, keys = run.project.config, run.calendar.as_of, _former_keys(run, findings)
    # Under each tool's first key, so that renaming it does not accept a defect anew at its present size.
    found = [keys.first(finding) for finding in findings]
    decisions = [keys.reworded(decision, found) for decision in load_decisions(config.decisions)]
    ceilings = Ceilings(run.calendar.recent, config.window.minimum_sample)
    ceilings = ceilings.on_record(run.project.state, found, decisions, today, applier)
    applied = apply_decisions(found, decisions, today, ceilings)
    return [replace(one, tool=finding.tool) for one, finding in zip(applied, findings, strict=True)]


def decisions_for(run: Run, findings: Sequence[Finding]) -> list[Decision]:
    """In the tools' present keys."""
    keys = _former_keys(run, findings)
    return [keys.reworded(decision, findings) for decision in load_decisions(run.project.config.decisions)]


def _former_keys(run: Run, findings: Sequence[Finding]) -> FormerKeys:
    project = run.project
    history = or_missing(lambda: load_history(project.state)) if project.config.decisions else None
    if not isinstance(history, History):
        return FormerKeys({})
    now = configured(project.config, project.folder, run.calendar.as_of, findings)
    subjects = history.for_subjects(now, findings).subjects
    return FormerKeys({key: one.former_keys for key, one in subjects.items() if one.former_keys})
