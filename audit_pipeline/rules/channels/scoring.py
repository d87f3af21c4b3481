"""What the channel checks share: the headline row, and the detail rows beneath it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from heapq import nsmallest

from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, WARN, Finding, Severity
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.marketing.channels.mix import ChannelMix, Classified
from audit_pipeline.wording import counted, listed, sentences

MOST_DETAILS = 10


def sampled(severity: Severity, base: int, mix: ChannelMix) -> Severity:
    return WARN if severity is FAIL and base < mix.minimum_sample else severity


def on_sessions(severity: Severity, message: str, affected: Tally, base: Tally, about: str = "") -> Finding:
    """A headline, or with `about` a detail row."""
    return Finding(severity, message, property=about).counting(affected, base, "sessions")


def beneath(headline: Finding, details: Iterable[Finding]) -> Iterator[Finding]:
    """The worst few. One that is no defect by itself, or under a headline that is none, is INFO."""
    ranked = sorted(details, key=lambda row: (row.severity.rank, -(row.affected or 0), row.property))
    for detail in ranked[:MOST_DETAILS]:
        if detail.severity.is_defect and headline.severity.is_defect:
            yield replace(detail, severity=max(detail.severity, headline.severity, key=lambda s: s.rank))
        else:
            yield replace(detail, severity=INFO)


def largest(groups: Mapping[str, list[Classified]]) -> list[str]:
    """As many as `beneath` keeps. Of groups graded by their sessions, the rest need no finding."""
    return nsmallest(MOST_DETAILS, groups, key=lambda name: (-sum(r.sessions for r in groups[name]), name))


def nothing_attributed(mix: ChannelMix, base: Tally | None = None) -> Finding:
    """The headline when no session says where it came from."""
    total = (mix.total if base is None else base).total
    if not total:
        return Finding(NOT_CHECKED, "There is no session on these days.")
    if "source" in mix.lacking:
        message = "The table has channel groups, and no source and medium."
        return Finding(NOT_CHECKED, message, disposition='Save the report by "Session source / medium".')
    return Finding(
        NOT_CHECKED,
        f"None of the {counted(total, 'session')} has a source or a medium in the export.",
        unit="sessions",
        denominator=total,
        disposition="Audit a window of tables that have session_traffic_source_last_click (from July 2024).",
    )


def looked_at(mix: ChannelMix) -> str:
    counts = []
    for field, *noun in (("source", "source"), ("medium", "medium", "media"), ("campaign", "campaign name")):
        counts.append(counted(mix.name_counts[field], *noun))
    return f"Looked at: {listed(counts)}."


def attribution_note(mix: ChannelMix) -> str:
    """Says so when sessions rest on anything less than GA4's own session attribution."""
    places = {"collected": "collected_traffic_source", "parameters": "the source and medium parameters"}
    notes = [
        f"Older tables lack GA4's session attribution, so {counted(count, 'session')} rest on {place}."
        for basis, place in places.items()
        if (count := mix.older_sessions.get(basis))
    ]
    if unattributed := add_up(traffic.sessions for traffic in mix.unattributed).total:
        notes.append(f"The total includes {counted(unattributed, 'session')} with no source to judge.")
    if "campaign" in mix.lacking and "source" not in mix.lacking:
        notes.append("The table has no campaign column.")
    return sentences(*notes)
