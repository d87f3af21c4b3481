"""CHN-03: sessions that began with an ad click are in a paid channel."""

from collections.abc import Iterator
from dataclasses import replace

from audit_pipeline.findings.finding import NOT_APPLICABLE, NOT_CHECKED, PASS, Finding
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.marketing.channels.evidence import TrafficEvidence
from audit_pipeline.marketing.channels.mix import ChannelMix, Classified, sessions_of
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.channels.scoring import beneath, nothing_attributed, on_sessions, sampled
from audit_pipeline.rules.grading import ShareLimits, share
from audit_pipeline.rules.kind import CHANNEL
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import listed, out_of, sentences


class Limits(ShareLimits):
    warn_above_pct: Percent = 2
    """The share of click-ID sessions outside paid channels above which the check warns."""
    fail_above_pct: Percent = 5
    """The share above which it fails."""


def check(mix: ChannelMix, thresholds: Limits) -> Iterator[Finding]:
    if "click_id" in mix.lacking:
        yield Finding(NOT_CHECKED, "The table has no click_id column.", disposition="Audit the GA4 export.")
        return
    clicks = [row for row in mix.rows if row.traffic.click_id]
    unattributed = add_up(traffic.sessions for traffic in mix.unattributed if traffic.click_id)
    total = add_up([sessions_of(clicks), unattributed])
    if not clicks and (unattributed or not mix.can_be_judged):
        yield nothing_attributed(mix, unattributed or None)
        return
    if not total:
        yield Finding(NOT_APPLICABLE, "No session carries a gclid, a dclid or an msclkid.")
        return

    unpaid = [row for row in clicks if not row.is_paid]
    headline = _graded(unpaid, total, thresholds)
    headline = replace(headline, severity=sampled(headline.severity, total.total, mix))
    # The sessions with no source are in the total, and must not be what makes it pass.
    if headline.severity is PASS and share(unattributed.total, total.total) > thresholds.warn_above_pct:
        note = f"{unattributed.total:,} more have no source to judge."
        headline = replace(headline, severity=NOT_CHECKED, message=sentences(headline.message, note))
    yield headline
    pairs = grouped(unpaid, lambda row: row.pair)
    yield from beneath(headline, (_graded(rows, total, thresholds, p) for p, rows in pairs.items()))
    if unattributed:
        message = f"{out_of(unattributed.total, total.total, 'session')} with a click ID have no source in the export."
        yield on_sessions(NOT_CHECKED, message, unattributed, total, "no attribution")


def _graded(unpaid: list[Classified], total: Tally, limits: Limits, pair: str = "") -> Finding:
    sessions = sessions_of(unpaid)
    figures = f"{out_of(sessions.total, total.total, 'session')} with a click ID"
    if pair:
        message = f'{figures} came as "{pair}", in {listed(sorted({row.channel for row in unpaid}))}.'
    else:
        message = sentences(f"{figures} are outside the paid channels.", _limit_of_older_tables(unpaid))
    severity = limits.grade(sessions.total, total.total)
    return on_sessions(severity, message, sessions, total, pair)


def _limit_of_older_tables(unpaid: list[Classified]) -> str:
    if older := sum(row.sessions for row in unpaid if row.traffic.basis != "last_click"):
        return (
            f"For {older:,} of them the export has only the events' own source, which can show an ad click "
            "as organic although GA4's reports count it as paid."
        )
    return ""


RULE = Rule(
    code="CHN-03",
    name="Paid clicks classified as paid",
    evidence=TrafficEvidence,
    check=check,
    kind=CHANNEL,
    summary="Sessions with a gclid, a dclid or an msclkid land in a paid channel.",
    why="An ad click counted as organic or Unassigned makes the ads look dearer than they are.",
    verdicts="Graded by the share of click-ID sessions outside the paid channels. N/A when no session has "
    "one. An fbclid or an srsltid is no proof of an ad, and does not count.",
    bad_example="Microsoft ads land with an msclkid and no UTMs, and are read as bing / organic.",
    good_example="The account appends utm_source=bing&utm_medium=cpc to every ad.",
    disposition="Link the Google Ads account to GA4, tag Microsoft ads with UTMs, and see that redirects "
    "keep the query string.",
)
