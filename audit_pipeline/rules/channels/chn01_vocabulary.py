"""CHN-01: sources and media keep to the approved pairs."""

from collections.abc import Iterator
from dataclasses import replace

from audit_pipeline.findings.finding import PASS, WARN, Finding
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.marketing.channels.classifier import is_known_medium
from audit_pipeline.marketing.channels.evidence import TrafficEvidence
from audit_pipeline.marketing.channels.mix import ChannelMix, Classified, sessions_of
from audit_pipeline.marketing.channels.registry import Registry
from audit_pipeline.marketing.channels.utm import is_automatic, is_unset
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.channels.scoring import (
    attribution_note,
    beneath,
    largest,
    nothing_attributed,
    on_sessions,
    sampled,
)
from audit_pipeline.rules.grading import ShareLimits, share, worse
from audit_pipeline.rules.kind import CHANNEL
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, out_of, sentences


class Limits(ShareLimits):
    warn_above_pct: Percent = 2
    """The share of sessions on unapproved pairs above which the check warns."""
    fail_above_pct: Percent = 5
    """The share above which it fails."""
    single_pair_pct: Percent = 0.5
    """One unapproved pair with this share of sessions is enough to warn."""


def check(mix: ChannelMix, registry: Registry, thresholds: Limits) -> Iterator[Finding]:
    if not mix.has_tags:
        yield nothing_attributed(mix)
        return
    tagged, total = list(filter(_is_tagged, mix.rows)), mix.total
    offenders = [row for row in tagged if _fault(row, registry)]
    faulty = grouped(offenders, lambda row: row.pair)
    details = []
    for pair in largest(faulty):
        sessions, fault = sessions_of(faulty[pair]), _fault(faulty[pair][0], registry)
        is_large = share(sessions.total, total.total) >= thresholds.single_pair_pct
        severity = worse(thresholds.grade(sessions.total, total.total), WARN if is_large else PASS)
        message = f'"{pair}" {fault}: {out_of(sessions.total, total.total, "session")}.'
        details.append(on_sessions(severity, message, sessions, total, pair))

    affected = sessions_of(offenders)
    figures, note = out_of(affected.total, total.total, "session"), attribution_note(mix)
    if not registry.channels:
        message = f"{figures} have capitals in their pair, or a medium that GA4 does not know."
        message = sentences("There is no UTM registry to check against.", message, note)
        next_step = "List the approved source and medium pairs in a table, and give it as the registry."
        headline = replace(on_sessions(WARN, message, affected, total), disposition=next_step)
    else:
        overall = thresholds.grade(affected.total, total.total)
        severity = sampled(worse(overall, *(detail.severity for detail in details)), total.total, mix)
        message = f"{figures} are outside the registry, on {counted(len(faulty), 'source and medium pair')}."
        scope = f"Looked at: {counted(len({row.pair for row in tagged}), 'tagged pair')}."
        if not tagged:
            scope = "Every pair is one that GA4 makes itself, or is missing."
        headline = on_sessions(severity, sentences(message, scope, note), affected, total)
    yield headline
    yield from beneath(headline, details)


def _is_tagged(row: Classified) -> bool:
    source, medium = row.traffic.source, row.traffic.medium
    return not (is_unset(source) or is_unset(medium) or is_automatic(source, medium))


def _fault(row: Classified, registry: Registry) -> str:
    source, medium = row.traffic.source or "", row.traffic.medium or ""
    if registry.channels:
        return "" if registry.approves(source, medium) else "is not in the registry"
    if source != source.lower() or medium != medium.lower():
        return "is not in lower case"
    is_known = is_known_medium(medium) or row.channel != row.predicted
    return "" if is_known else "has a medium that GA4 does not know"


RULE = Rule(
    code="CHN-01",
    name="Source and medium vocabulary",
    evidence=TrafficEvidence,
    check=check,
    kind=CHANNEL,
    summary="Tagged traffic uses the source and medium pairs that the registry approves, spelt exactly.",
    why="Every improvised pair is a line of its own in reports, and often lands in the wrong channel.",
    verdicts="Graded by the share of sessions on unapproved pairs; one large pair is enough to warn. Pairs "
    "that GA4 makes itself, and missing values, are not judged. Without a registry it warns, and lists "
    "only capitals and unknown media.",
    bad_example="The registry has newsletter / email, and links say Newsletter / Email.",
    good_example="Links are made from the registry, so all of them say newsletter / email.",
    disposition="Correct the links that carry the pair, or add it to the registry if it is meant.",
)
