"""Tells a finding that has gone from one that could not be looked for."""

from collections import defaultdict
from collections.abc import Iterable

from audit_pipeline.findings.finding import NOT_APPLICABLE, NOT_CHECKED, Finding


class CheckedSubjects:
    """What the rules looked at in one period."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._ran: set[tuple[str, str]] = set()
        self._gaps: defaultdict[tuple[str, str, str], list[Finding]] = defaultdict(list)
        for finding in findings:
            if finding.severity is NOT_CHECKED:
                self._gaps[finding.rule, finding.tool, finding.event].append(finding)
            elif finding.severity is not NOT_APPLICABLE:
                self._ran.add((finding.rule, finding.tool))

    def includes(self, finding: Finding) -> bool:
        """Its rule ran on its tool, and did not say that it could not look there."""
        return (finding.rule, finding.tool) in self._ran and not any(
            gap.property in ("", finding.property)
            and gap.source in ("", finding.source)
            and gap.aspect in ("", finding.aspect)
            for event in {"", finding.event}
            for gap in self._gaps.get((finding.rule, finding.tool, event), ())
        )
