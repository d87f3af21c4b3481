"""What every summary of an audit agrees on: the verdict, and which findings come first."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, WARN, Finding, Severity
from audit_pipeline.findings.result import NOT_BUILT, AuditResult
from audit_pipeline.rules.cost import cost_order
from audit_pipeline.wording import counted, listed

State = Literal["incomplete", "fail", "warn", "partial", "pass"]


@dataclass(frozen=True)
class CheckCounts:
    """A check is one rule on one tool or output. Those that do not apply are left out."""

    whole: int
    in_part: int
    not_run: int

    @property
    def total(self) -> int:
        return self.whole + self.in_part + self.not_run

    def __str__(self) -> str:
        if not self.total:
            return "No check applied."
        gaps = [(self.in_part, "ran in part"), (self.not_run, "could not run")]
        parts = [f"{self.whole:,} of {counted(self.total, 'check')} ran in full"]
        return listed(parts + [f"{number:,} {what}" for number, what in gaps if number]) + "."


@dataclass(frozen=True)
class Headline:
    state: State
    headline: str
    counts: dict[Severity, int]
    """Findings on the frozen window."""
    coverage: CheckCounts
    fresh: list[Finding]
    """Defects of the recent days that the frozen window does not show, or shows as milder."""


def verdict_of(result: AuditResult) -> Headline:
    found = Counter(finding.severity for finding in result.findings)
    counts = {severity: found[severity] for severity in Severity}
    coverage, fresh = _coverage(result.findings), _fresh(result)
    gates = {gate.label for gate in result.gates}
    state: State
    if result.errors:
        state, headline = "incomplete", "The audit is incomplete: some data could not be read"
    elif counts[FAIL]:
        state, headline = "fail", "Some of this data cannot be trusted"
    elif any(finding.severity is FAIL for finding in fresh):
        state, headline = "fail", "Something broke in the last few days"
    elif gates & {"closed", "stale"}:
        state, headline = "fail", "An output does not pass its gate"
    elif coverage.not_run >= coverage.whole + coverage.in_part:
        state, headline = "partial", "Too little was checked to vouch for this data"
    elif counts[WARN] or fresh or gates & {"overridden", "observing"}:
        state, headline = "warn", "Nothing failed, but some of this data needs a look"
    elif counts[NOT_CHECKED] or NOT_BUILT in gates:
        state, headline = "partial", "No defect was found, but not everything was checked"
    else:
        state, headline = "pass", "Every check ran, and none found a defect"
    return Headline(state, headline, counts, coverage, fresh)


def by_priority(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=_priority)


def defects(findings: Iterable[Finding]) -> list[Finding]:
    return by_priority(finding for finding in findings if finding.severity.is_defect)


def subject_of(finding: Finding) -> str:
    """ "purchase.value (ios)", or nothing for a finding about a whole tool."""
    return f"{finding.dotted_name} ({finding.source})".strip() if finding.source else finding.dotted_name


def _priority(finding: Finding) -> tuple[object, ...]:
    subject = (finding.rule, finding.tool, finding.event, finding.property, finding.source, finding.aspect)
    if not finding.severity.is_defect:
        return (finding.severity.rank, subject)
    return (finding.severity.rank, finding.is_past, *cost_order(finding), subject)


def _coverage(findings: Sequence[Finding]) -> CheckCounts:
    ran = {(one.rule, one.tool) for one in findings if one.was_checked}
    skipped = {(one.rule, one.tool) for one in findings if one.severity is NOT_CHECKED}
    return CheckCounts(len(ran - skipped), len(ran & skipped), len(skipped - ran))


def _fresh(result: AuditResult) -> list[Finding]:
    known = {finding.id: finding.severity for finding in result.findings if finding.severity.is_defect}
    return [
        finding
        for finding in defects(result.recent)
        if finding.id not in known or finding.severity.rank < known[finding.id].rank
    ]
