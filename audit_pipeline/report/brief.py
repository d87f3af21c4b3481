"""What is wrong, in a few lines and without the rules' terms, for the reader who stops at the top."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.report.problems import Problem, problems
from audit_pipeline.report.text import rough_percent
from audit_pipeline.rules.classify import is_channel, kind_of
from audit_pipeline.rules.cost import is_costly
from audit_pipeline.wording import counted, gist, listed


@dataclass(frozen=True)
class Brief:
    events: dict[str, list[Problem]]
    channels: list[Problem]
    others: list[Problem]

    def __bool__(self) -> bool:
        return bool(self.events or self.channels or self.others)


def brief_of(findings: Sequence[Finding], fresh: Sequence[Finding], changed: Collection[str] = ()) -> Brief:
    """Each part has its failures, or its warnings when nothing in it fails. What costs most leads.

    A warning is never left out if it is costly, or if its id is in `changed`: it may be a break with few rows.
    """
    recent = {finding.id: finding for finding in fresh}
    known = ({finding.id: finding for finding in findings} | recent).values()
    found = problems(one for one in known if one.severity.is_defect and not one.citation)
    parts: tuple[list[Problem], ...] = ([], [], [])

    def order(problem: Problem) -> tuple[int, ...]:
        lead = problem.lead
        return not is_costly(lead), lead.severity.rank, lead.id not in recent

    def is_shown(problem: Problem, worst: int) -> bool:
        return problem.lead.severity.rank == worst or problem.lead.id in changed or is_costly(problem.lead)

    for problem in sorted(found, key=order):
        parts[1 if is_channel(problem.lead) else 0 if problem.lead.event else 2].append(problem)
    worsts = [min((one.lead.severity.rank for one in part), default=0) for part in parts]
    events, channels, others = (
        [one for one in part if is_shown(one, worst)] for part, worst in zip(parts, worsts, strict=True)
    )
    return Brief(grouped(events, lambda problem: problem.lead.event), channels, others)


def brief_words(problem: Problem) -> str:
    lead, kind = problem.lead, kind_of(problem.lead)
    sources = sorted({finding.source for finding in problem.findings})
    is_about_an_event = lead.event and not kind.is_channel
    if not (is_about_an_event and kind.brief) or ("{property}" in kind.brief and not lead.property):
        words = gist(lead.message).removesuffix(".")
        # The page adds the first day of a defect that goes on.
        return words if lead.still_happening is False else words.removesuffix(f" on {lead.since}")
    phrase = kind.brief.format(property=lead.property)
    if kind.brief_has_share and (share := _share(lead)) is not None:
        rows = " ".join(filter(None, (lead.source, lead.unit)))
        phrase += f" on {rough_percent(share)} of {rows}"
        if others := [source for source in sources if source and source != lead.source]:
            phrase += f", and on {listed(others)} too"
    elif all(sources):
        phrase += f" on {listed(sources)}"
    if events := {finding.event for finding in problem.findings} - {lead.event}:
        phrase += f", and in {counted(len(events), 'more event')}"
    return phrase


def _share(finding: Finding) -> float | None:
    """It is read beside the day on which the defect began, so the good days before that do not count."""
    course, since = finding.course, finding.since
    if not (course and since and finding.still_happening):
        return finding.share_pct
    days = [day for day in course.rows if day >= since]
    rows = sum(course.rows[day] for day in days)
    return 100 * sum(course.affected.get(day, 0) for day in days) / rows if rows else finding.share_pct
