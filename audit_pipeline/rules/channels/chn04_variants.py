"""CHN-04: a source, a medium or a campaign is spelt one way."""

from collections.abc import Iterator, Set
from itertools import filterfalse
from operator import attrgetter

from audit_pipeline.findings.finding import PASS, WARN, Finding
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.marketing.channels.evidence import TrafficEvidence
from audit_pipeline.marketing.channels.mix import ChannelMix, Classified, sessions_of
from audit_pipeline.marketing.channels.registry import Registry
from audit_pipeline.marketing.channels.utm import AUTOMATIC_MEDIA, is_unset, spelling_key
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.channels.scoring import (
    attribution_note,
    beneath,
    looked_at,
    nothing_attributed,
    on_sessions,
)
from audit_pipeline.rules.grading import share, worse
from audit_pipeline.rules.kind import CHANNEL
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.wording import listed, out_of, sentences


class Limits(Thresholds):
    warn_from_pct: Percent = 0.1
    """The share of sessions on one name's other spellings from which the check warns."""


def check(mix: ChannelMix, registry: Registry, thresholds: Limits) -> Iterator[Finding]:
    if not mix.has_tags:
        yield nothing_attributed(mix)
        return
    approved = {
        "source": {source for source, _ in registry.channels},
        "medium": {medium for _, medium in registry.channels} | AUTOMATIC_MEDIA,
        "campaign": set(),
    }
    total = mix.total
    offenders: dict[int, Classified] = {}  # a session counts once, however many of its fields are off
    details = []
    for field, spellings in approved.items():
        for canonical, names, rows in _variants(mix, field, spellings):
            offenders |= {id(row): row for row in rows}
            sessions = sessions_of(rows)
            others = listed((f'"{name}"' for name in names), most=4)
            figures = out_of(sessions.total, total.total, "session")
            message = f'The {field} "{canonical}" is spelt {others} in {figures}.'
            severity = WARN if share(sessions.total, total.total) >= thresholds.warn_from_pct else PASS
            details.append(
                on_sessions(severity, message, sessions, total, f"{field} {spelling_key(canonical)}")
            )

    affected = sessions_of(offenders.values())
    message = sentences(
        f"{out_of(affected.total, total.total, 'session')} have a source, medium or campaign in a second spelling.",
        looked_at(mix),
        attribution_note(mix),
    )
    headline = on_sessions(worse(PASS, *(detail.severity for detail in details)), message, affected, total)
    yield headline
    yield from beneath(headline, details)


def _variants(
    mix: ChannelMix, field: str, approved: Set[str]
) -> Iterator[tuple[str, list[str], list[Classified]]]:
    """Each canonical spelling that has others, with those and their rows."""
    by_name = grouped(mix.rows, attrgetter(f"traffic.{field}"))
    approved_by_key = {spelling_key(name): name for name in sorted(approved)}
    for key, names in grouped(filterfalse(is_unset, by_name), spelling_key).items():
        if len(names) == 1 and key not in approved_by_key:
            continue
        # A tie goes to lower case.
        most_used = max(names, key=lambda name: (sum(row.sessions for row in by_name[name]), name))
        canonical = approved_by_key.get(key) or most_used
        if wrong := [name for name in names if name != canonical and name not in approved]:
            yield canonical, sorted(wrong), [row for name in wrong for row in by_name[name]]


RULE = Rule(
    code="CHN-04",
    name="Case and format variants",
    evidence=TrafficEvidence,
    check=check,
    kind=CHANNEL,
    summary="No source, medium or campaign differs from another only in case, padding, hyphens or spaces.",
    why="GA4 keeps each spelling as a line of its own, so every one of them understates the total.",
    verdicts="Warns when the other spellings of one name reach the threshold. The right spelling is the "
    "registry's, else the most used. Never fails.",
    bad_example="paid_social, paid-social and Paid Social.",
    good_example="paid_social on every link.",
    disposition="Retag the links that use the other spellings.",
)
