"""Tells a finding that has gone from one that could not be looked for."""

from collections.abc import Sequence

from audit_pipeline.findings.finding import NOT_CHECKED, Finding
from audit_pipeline.findings.grouping import grouped


class CheckedSubjects:
    """What the rules looked at in one period."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self._ran = {(one.rule, one.tool) for one in findings if one.was_checked}
        gaps = (one for one in findings if one.severity is NOT_CHECKED)
        self._gaps = grouped(gaps, lambda gap: (gap.rule, gap.tool, gap.event))

    def includes(self, finding: Finding) -> bool:
        """Its rule ran on its tool, and did not say that it could not look there."""
        return (finding.rule, finding.tool) in self._ran and not any(
            gap.property in ("", finding.property)
            and gap.source in ("", finding.source)
            and gap.aspect in ("", finding.aspect)
            for event in {"", finding.event}
            for gap in self._gaps.get((finding.rule, finding.tool, event), ())
        )
