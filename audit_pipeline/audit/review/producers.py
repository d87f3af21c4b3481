"""Finds a second producer: one that both repeats an event and leaves out its required properties."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.grouping import distinct, grouped
from audit_pipeline.rules.classify import is_unwanted, kind_of
from audit_pipeline.rules.kind import Defect
from audit_pipeline.wording import counted, listed

TOLERANCE = 0.1
FEWEST_ROWS = 5
"""Two smaller counts agree by chance."""


@dataclass(frozen=True)
class SecondProducer:
    findings: tuple[Finding, ...]
    note: str


def second_producers(findings: Iterable[Finding]) -> list[SecondProducer]:
    """`findings` are of one period."""
    flagged = (finding for finding in findings if finding.is_flagged)
    by_event = grouped(flagged, lambda finding: (finding.tool, finding.event))
    return list(filter(None, map(_explain, by_event.values())))


def _explain(findings: list[Finding]) -> SecondProducer | None:
    gaps: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        if kind_of(finding).defect is Defect.MISSING:
            gaps[finding.property, ""].append(finding)
            if finding.source:
                gaps[finding.property, finding.source].append(finding)
    excesses = [(finding, rows) for finding in findings if (rows := _excess(finding)) >= FEWEST_ROWS]
    for _, excess in excesses:
        lacking = {one.id: one for gap in gaps.values() if _agree(_rows(gap), excess) for one in gap}
        unplanned = [
            one for one in findings if one.source and is_unwanted(one) and _agree(_rows([one]), excess)
        ]
        if not (lacking or unplanned):
            continue
        signs = [f"{counted(excess, 'row')} more than there should be"]
        if lacking:
            signs.append(
                f"about as many without {listed(distinct(one.property for one in lacking.values()))}"
            )
        if unplanned:
            signs.append(f"about as many from {unplanned[0].source}, which the plan does not list")
        members = (*(finding for finding, _ in excesses), *lacking.values(), *unplanned)
        return SecondProducer(members, f"A second producer would explain this: there are {listed(signs)}.")
    return None


def _excess(finding: Finding) -> float:
    return (finding.affected or 0) if kind_of(finding).defect is Defect.EXCESS else 0


def _rows(findings: list[Finding]) -> float:
    return sum(finding.affected or 0 for finding in findings)


def _agree(rows: float, excess: float) -> bool:
    return abs(rows - excess) <= TOLERANCE * excess
