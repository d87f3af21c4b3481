"""Runs a rule on its evidence. A rule that yields nothing is NOT CHECKED."""

from dataclasses import replace

from audit_pipeline.findings.finding import NOT_CHECKED, PASS, Finding
from audit_pipeline.rules.rule import Rule, not_checked
from audit_pipeline.runs.evidence import Evidence, Missing


def run_rule(rule: Rule, evidence: Evidence) -> list[Finding]:
    """At least one finding."""
    findings = _check(rule, evidence) or [Finding(NOT_CHECKED, "There was nothing for this rule to look at.")]
    if any(finding.severity.is_defect for finding in findings):
        findings = [finding for finding in findings if not _is_closing_pass(finding)]
    return [
        replace(
            finding,
            rule=rule.code,
            tool=finding.tool or evidence.subject,
            needs_named_decision=rule.kind_of(finding).is_personal,
            disposition=finding.disposition or (rule.disposition if finding.severity.is_defect else ""),
        )
        for finding in findings
    ]


def _check(rule: Rule, evidence: Evidence) -> list[Finding]:
    arguments = {}
    for name, is_needed in rule.parameters.items():
        arguments[name] = piece = evidence.piece(name)
        if is_needed and isinstance(piece, Missing):
            return [not_checked(piece)]
    for name, (code, model) in rule.threshold_parameters.items():
        arguments[name] = model.model_validate(evidence.config.thresholds.get(code, {}))
    return list(rule.check(**arguments))


def _is_closing_pass(finding: Finding) -> bool:
    """A PASS with figures of its own, such as a channel check's headline, always stays."""
    return finding.severity is PASS and not (finding.event or finding.property or finding.denominator)
