"""A project's decisions applied to findings, alike for the audit and for a gate."""

from collections.abc import Sequence

from audit_pipeline.evidence.run import Run
from audit_pipeline.findings.decision_file import load_decisions
from audit_pipeline.findings.decisions import Ceilings, apply_decisions
from audit_pipeline.findings.finding import Finding


def decided(run: Run, findings: Sequence[Finding], applier: str | None) -> list[Finding]:
    """`applier` is AUDIT or an output's key, and passes all its findings at once. None records nothing."""
    config, today = run.project.config, run.calendar.as_of
    decisions = load_decisions(config.decisions)
    ceilings = Ceilings(run.calendar.recent, config.window.minimum_sample)
    ceilings = ceilings.on_record(run.project.state, findings, decisions, today, applier)
    return apply_decisions(findings, decisions, today, ceilings)
