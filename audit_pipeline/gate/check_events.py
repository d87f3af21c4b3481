"""The gate's check of the rules that an output requires."""

from audit_pipeline.evidence.decided import decided
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, WARN, Finding
from audit_pipeline.gate.case import Case, describe
from audit_pipeline.gate.required_rules import judge_requirement


def check_rules(case: Case) -> None:
    found = []
    for requirement in case.output.requires:
        for judgement in judge_requirement(case.run, case.key, requirement):
            case.judged.append(judgement.scope)
            found += [(finding, requirement.max_share) for finding in judgement.findings]
    findings = decided(case.run, [finding for finding, _ in found], case.key)
    for finding, (_, max_share) in zip(findings, found, strict=True):
        _weigh(case, finding, max_share)


def _weigh(case: Case, finding: Finding, max_share: float | None) -> None:
    share = finding.share_pct
    if finding.citation and finding.severity is not FAIL:
        case.tolerated.append(f"{describe(finding)} Allowed by {finding.citation}.")
    elif finding.severity in (FAIL, WARN) and max_share is not None and share is not None:
        if share > max_share:
            case.close(finding, f" This output tolerates {max_share:g}%.")
        else:
            case.tolerated.append(f"{describe(finding)} This output tolerates {max_share:g}%.")
    elif finding.severity in (FAIL, NOT_CHECKED):
        case.close(finding)
    elif finding.severity is WARN:
        case.tolerated.append(f"{describe(finding)} A warning does not close the gate.")
