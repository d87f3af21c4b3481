"""CHN-05: no macro or placeholder reaches GA4 unresolved."""

from collections import defaultdict
from collections.abc import Iterator

from audit_pipeline.findings.finding import FAIL, PASS, WARN, Finding
from audit_pipeline.marketing.channels.evidence import TrafficEvidence
from audit_pipeline.marketing.channels.mix import ChannelMix, Classified, sessions_of
from audit_pipeline.marketing.channels.utm import has_macro
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.channels.scoring import (
    attribution_note,
    beneath,
    looked_at,
    nothing_attributed,
    on_sessions,
)
from audit_pipeline.rules.grading import share
from audit_pipeline.rules.kind import CHANNEL
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.wording import out_of, sentences


class Limits(Thresholds):
    fail_from_pct: Percent = 0.1
    """The share of sessions with a macro from which the check fails."""


def check(mix: ChannelMix, campaigns_with_spend: frozenset[str], thresholds: Limits) -> Iterator[Finding]:
    if not mix.has_tags:
        yield nothing_attributed(mix)
        return

    def graded(rows: list[Classified], what: str, note: str = "", macro: str = "") -> Finding:
        sessions = sessions_of(rows)
        paid = sum(r.sessions for r in rows if r.is_bought(campaigns_with_spend))
        is_common = share(sessions.total, mix.total.total) >= thresholds.fail_from_pct
        severity = PASS if not sessions else FAIL if paid or is_common else WARN
        of_them = f", {paid:,} of them from paid campaigns" if paid else ""
        message = sentences(
            f"{out_of(sessions.total, mix.total.total, 'session')} carry {what}{of_them}.", note
        )
        return on_sessions(severity, message, sessions, mix.total, macro)

    macros = {tag for tag in {tag for row in mix.rows for tag in row.tags} if tag and has_macro(tag)}
    flagged = [row for row in mix.rows if not macros.isdisjoint(row.tags)] if macros else []
    by_macro = defaultdict(list)
    for row in flagged:
        for macro in macros.intersection(row.tags):
            by_macro[macro].append(row)
    note = sentences(looked_at(mix), attribution_note(mix))
    headline = graded(flagged, "an unresolved macro or placeholder", note)
    yield headline
    yield from beneath(headline, (graded(rows, f'"{m}"', macro=m) for m, rows in by_macro.items()))


RULE = Rule(
    code="CHN-05",
    name="Unresolved macros",
    evidence=TrafficEvidence,
    check=check,
    kind=CHANNEL,
    summary="No source, medium, campaign name or campaign ID arrives as a token that was never filled in.",
    why="Every campaign that shares the broken link collapses into one line, and its spend joins to nothing.",
    verdicts="Any macro warns. It fails from the threshold on, and at any share in a paid channel or on a "
    "campaign that has spend. Single square brackets, as in [Brand] Search, are no macro.",
    bad_example="utm_campaign={{campaign.name}} pasted into a link that the platform does not fill in.",
    good_example="The macro sits in the ad's URL parameters, and arrives as spring_sale.",
    disposition="Move the macro to the field that the platform fills in, in that platform's own syntax.",
)
