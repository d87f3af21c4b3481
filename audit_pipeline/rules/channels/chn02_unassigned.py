"""CHN-02: few sessions and key events are left without a channel."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import PositiveInt

from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, PASS, WARN, Finding, Severity
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.tally import add_up
from audit_pipeline.marketing.channels.classifier import AD_NETWORK, SOURCE_LIST, UNASSIGNED, channel_key
from audit_pipeline.marketing.channels.evidence import TrafficEvidence
from audit_pipeline.marketing.channels.mix import ChannelMix, Classified, sessions_of
from audit_pipeline.marketing.channels.utm import folded, is_campaign, is_unset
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
from audit_pipeline.wording import counted, did_you_mean, listed, out_of, percent, sentences

_WITHHELD = "Google put a placeholder in place of the value, so no change to your links can fix it."


class Limits(ShareLimits):
    warn_above_pct: Percent = 1
    """The Unassigned share of sessions, or of key events, above which the check warns."""
    fail_above_pct: Percent = 5
    """The share of sessions, of key events or of one paid campaign's sessions above which it fails."""
    campaign_sessions: PositiveInt = 20
    """A paid campaign with fewer sessions only warns, because a single session would fail it."""


def check(mix: ChannelMix, campaigns_with_spend: frozenset[str], thresholds: Limits) -> Iterator[Finding]:
    if mix.can_be_judged:
        yield from _score(mix, campaigns_with_spend, thresholds)
    else:
        yield nothing_attributed(mix)
    yield from _left_out(mix)


def _score(mix: ChannelMix, with_spend: frozenset[str], limits: Limits) -> Iterator[Finding]:
    unassigned = [row for row in mix.rows if row.channel == UNASSIGNED]
    overall = _graded(unassigned, mix, limits)
    campaigns = list(_paid_campaigns(mix, with_spend, limits))
    unjudged = list(_unjudged_key_events(mix))
    withheld = sessions_of(row for row in unassigned if row.is_withheld)
    names = listed((f'"{campaign.property}"' for campaign in campaigns), most=3)
    message = sentences(
        overall.message,
        f"Paid campaigns with over {limits.fail_above_pct:g}% Unassigned: {names}." if campaigns else "",
        f"For {withheld.total:,} of them Google withholds the source or the medium, so those are not graded."
        if withheld
        else "",
        _key_events_note(mix),
        _basis(mix, unassigned),
        attribution_note(mix),
    )
    # What Google withholds stays in the count, and is not graded.
    fixable = _grade([row for row in unassigned if not row.is_withheld], mix, limits)
    severity = worse(
        fixable, *(one.severity for one in campaigns), INFO if overall.severity.is_defect else PASS
    )
    if unjudged and not mix.key_events:
        severity = worse(severity, NOT_CHECKED)
    next_step = _WITHHELD if severity is INFO else ""
    if severity is NOT_CHECKED:
        next_step = unjudged[0].disposition
    elif severity.is_defect and "source" in mix.lacking:
        next_step = 'Save the report by "Session source / medium" to see the pairs.'
    headline = replace(overall, severity=severity, message=message, disposition=next_step)
    yield headline
    yield from beneath(headline, campaigns)
    if "source" not in mix.lacking:
        yield from beneath(headline, _pairs(unassigned, mix, limits))
    yield from unjudged


def _pairs(unassigned: list[Classified], mix: ChannelMix, limits: Limits) -> Iterator[Finding]:
    """Those that can be among the worst: of the pairs that are alike but for sessions, the largest."""
    pairs = grouped(unassigned, lambda row: row.pair)
    alike = grouped(pairs, lambda pair: (pairs[pair][0].is_withheld, _key_events(pairs[pair])))
    for (is_withheld, _), names in alike.items():
        for pair in largest({name: pairs[name] for name in names}):
            finding = _graded(pairs[pair], mix, limits, pair)
            yield replace(finding, severity=INFO, disposition=_WITHHELD) if is_withheld else finding


def _key_events(rows: list[Classified]) -> int:
    return sum(row.traffic.key_events for row in rows)


def _key_events_note(mix: ChannelMix) -> str:
    events = mix.key_event_names
    if mix.key_events:
        counted_names = [name for name in events.names if name not in events.absent]
        return f"Key events: {listed(counted_names)}." if counted_names else ""
    if events.names:
        return f"Key events were not judged: no session has one ({listed(events.names)})."
    return "Key events were not judged: there are none."


def _unjudged_key_events(mix: ChannelMix) -> Iterator[Finding]:
    events = mix.key_event_names
    for name in events.absent:
        message = f'The key event "{name}" has no rows.{did_you_mean(name, events.observed)}'
        next_step = "Check its name in channels.key_events, and that it is still sent."
        yield Finding(NOT_CHECKED, message, property=f"key event {name}", disposition=next_step)
    if (count := mix.sessions.key_events_without_session) and not mix.key_events:
        message = f"None of the {counted(count, 'key event')} belongs to a session, so none has a channel."
        next_step = "Send the pseudo ID and the session's ID with them."
        yield Finding(NOT_CHECKED, message, property="key events without a session", disposition=next_step)


def _graded(rows: list[Classified], mix: ChannelMix, limits: Limits, pair: str = "") -> Finding:
    sessions, key_events = sessions_of(rows), _key_events(rows)
    figures = out_of(sessions.total, mix.total.total, "session")
    if mix.key_events:
        figures += f" and {out_of(key_events, mix.key_events, 'key event')}"
    message = f'"{pair}" is Unassigned: {figures}.' if pair else f"{figures} are Unassigned."
    return on_sessions(_grade(rows, mix, limits), message, sessions, mix.total, pair)


def _grade(rows: list[Classified], mix: ChannelMix, limits: Limits) -> Severity:
    shares = (sum(row.sessions for row in rows), mix.total.total), (_key_events(rows), mix.key_events)
    return worse(*(sampled(limits.grade(part, base), base, mix) for part, base in shares))


def _paid_campaigns(mix: ChannelMix, with_spend: frozenset[str], limits: Limits) -> Iterator[Finding]:
    # A session that lost the campaign's name may still have its ID.
    with_id = (row.traffic for row in mix.rows if row.traffic.campaign_id)
    names = {folded(one.campaign_id): folded(one.campaign) for one in with_id if is_campaign(one.campaign)}

    def campaign(row: Classified) -> str:
        if is_campaign(row.traffic.campaign):
            return folded(row.traffic.campaign)
        campaign_id = folded(row.traffic.campaign_id)
        return "" if is_unset(campaign_id) else names.get(campaign_id, campaign_id)

    losing = {campaign(row) for row in mix.rows if row.channel == UNASSIGNED} - {""}
    for name, rows in grouped(mix.rows, campaign).items():
        if name not in losing or not any(row.is_bought(with_spend) for row in rows):
            continue
        lost = sessions_of(row for row in rows if row.channel == UNASSIGNED and not row.is_withheld)
        sessions = sessions_of(rows)
        if share(lost.total, sessions.total) > limits.fail_above_pct:
            severity = FAIL if sessions.total >= max(limits.campaign_sessions, mix.minimum_sample) else WARN
            message = f'In the paid campaign "{name}", {out_of(lost.total, sessions.total, "session")} are Unassigned.'
            yield replace(on_sessions(severity, message, lost, sessions, name), aspect="campaign")


def _basis(mix: ChannelMix, unassigned: list[Classified]) -> str:
    if "source" in mix.lacking:
        return "Channels are GA4's own."
    if mix.is_from_ga4:
        agreed = sessions_of(
            r for r in mix.rows if channel_key(r.predicted) == channel_key(r.traffic.ga4_channel)
        )
        return (
            f"Channels are GA4's own; its published rules agree on {percent(agreed.total, mix.total.total)}."
        )
    note = "Channels are predicted with GA4's default rules."
    if uncertain := sum(row.sessions for row in unassigned if row.doubt == SOURCE_LIST):
        note += f" Google's full source list (source_categories) could place {uncertain:,} of the Unassigned."
    if any(row.doubt == AD_NETWORK for row in mix.rows):
        note += " GA4 itself may put google / cpc in another paid channel, by its ad network."
    return note


def _left_out(mix: ChannelMix) -> Iterator[Finding]:
    if mix.unattributed and mix.can_be_judged:
        sessions = add_up(traffic.sessions for traffic in mix.unattributed)
        message = (
            f"{out_of(sessions.total, mix.total.total, 'session')} have no source to judge: they are in older tables, "
            'or lumped together as "other". They are not counted as Unassigned.'
        )
        yield on_sessions(NOT_CHECKED, message, sessions, mix.total, "no attribution")
    if rows := sum(mix.sessions.rows_without_session.values()):
        by_platform = sorted(mix.sessions.rows_without_session.items())
        places = listed(
            f"{count:,} on {platform or 'an unknown platform'}" for platform, count in by_platform
        )
        message = (
            f"{counted(rows, 'row')} with {counted(mix.sessions.key_events_without_session, 'key event')} "
            f"have no pseudo ID or no session ID, as when consent is denied: {places}. "
            "They are outside these shares."
        )
        yield Finding(INFO, message, property="no session", affected=rows, unit="rows")
    if days := mix.sessions.capped_days:
        message = f"Too many sessions to follow past midnight on {listed(days, most=3)}: those count twice."
        next_step = "Raise the tool's key_cap for exact totals."
        yield Finding(NOT_CHECKED, message, property="sessions across midnight", disposition=next_step)


RULE = Rule(
    code="CHN-02",
    name="Unassigned share",
    evidence=TrafficEvidence,
    check=check,
    kind=CHANNEL,
    summary="Nearly all sessions and key events fall into a channel.",
    why="Unassigned traffic earns no channel its credit, so the channels that brought it look worse.",
    verdicts="Graded by the larger of the Unassigned shares of sessions and of key events. A paid campaign "
    "fails the check on its own share. Not checked when the export gives no session a source, or when no "
    "key event that audit.yaml names has rows. Pairs that Google withholds, such as (data deleted), count in "
    "the share, and are INFO at most.",
    bad_example="A partner tags its links utm_medium=blast, which no channel rule knows.",
    good_example="The partner's links say utm_medium=affiliate.",
    disposition="Retag the listed pairs with a medium that GA4 knows. For (not set), look for events sent "
    "before the Google tag loads, or from a server without the session's ID.",
)
