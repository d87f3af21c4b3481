"""Gathers the findings that a reader would call one problem, so that each is listed once."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from audit_pipeline.findings.finding import NOT_CHECKED, Finding, Status
from audit_pipeline.findings.grouping import distinct, grouped
from audit_pipeline.findings.result import AuditResult
from audit_pipeline.report.verdict import by_priority, subject_of
from audit_pipeline.rules.classify import is_channel, is_channel_detail, kind_of, stops_by_drop
from audit_pipeline.wording import listed

_CHANGES: dict[Status, str] = {"regressed": "back or worse", "new": "new", "fixed": "fixed"}


@dataclass(frozen=True)
class Problem:
    """One defect in several tools, sources or outputs; a stop and its drop; or a channel check and its details."""

    findings: Sequence[Finding]

    @property
    def lead(self) -> Finding:
        return self.findings[0]

    @property
    def tools(self) -> list[str]:
        return distinct(finding.tool for finding in self.findings)

    @property
    def where(self) -> str:
        """ "purchase.value (ios) in ga4 and segment"."""
        named = [self.lead] if is_channel(self.lead) else self.findings
        subjects = listed(distinct(map(subject_of, named)), 2)
        return " in ".join(filter(None, (subjects, listed(self.tools, 4))))


def problems(findings: Iterable[Finding]) -> list[Problem]:
    """The most pressing first."""
    ordered = by_priority(findings)
    stops = stops_by_drop(ordered)
    groups = grouped(ordered, lambda finding: _key(stops.get(finding.id, finding)))
    return [Problem(sorted(group, key=is_channel_detail)) for group in groups.values()]


def changed(result: AuditResult) -> dict[Status, list[Problem]]:
    """In a first audit everything is new, which is no change."""
    findings = result.changes if result.previous_as_of else ()
    return {status: problems(one for one in findings if one.status == status) for status in _CHANGES}


def change_summary(result: AuditResult) -> str:
    counts = [f"{len(found):,} {_CHANGES[status]}" for status, found in changed(result).items() if found]
    is_complete = not any(finding.severity is NOT_CHECKED for finding in result.findings)
    return listed(counts) or f"nothing new or fixed{'' if is_complete else ' in what could be checked'}"


def _key(finding: Finding) -> Hashable:
    if is_channel(finding) and finding.is_flagged:
        return finding.rule, finding.tool
    kind = finding.rule, finding.severity, finding.aspect, finding.is_past
    if kind_of(finding).is_shared_property:
        return kind, finding.property
    if (finding.event or finding.property) and finding.is_flagged:
        return kind, finding.event, finding.property
    return kind, finding.message
