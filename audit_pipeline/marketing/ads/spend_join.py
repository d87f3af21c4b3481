"""Joins spend to traffic and leads by campaign ID, then by exact name, and says why the rest does not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from audit_pipeline.findings.result import Bar, Chart
from audit_pipeline.marketing.ads.connectors import platform_named
from audit_pipeline.marketing.ads.spend import CampaignSpend
from audit_pipeline.marketing.ads.spend_gaps import PlatformDays
from audit_pipeline.marketing.channels.mix import Classified
from audit_pipeline.marketing.channels.utm import (
    NOT_SET,
    REDACTED,
    CampaignTag,
    folded,
    has_macro,
    is_campaign,
    is_unset,
)
from audit_pipeline.project.config.marketing import Channels
from audit_pipeline.runs.evidence import Missing


class JoinStatus(StrEnum):
    BY_ID = "joined by ID"
    BY_NAME = "joined by name"
    RENAMED = "renamed"
    MACRO = "macro"
    NO_UTM_ID = "no utm_id"
    NO_TRAFFIC = "no traffic"
    NO_CAMPAIGN = "no campaign"

    @property
    def is_joined(self) -> bool:
        return self in (JoinStatus.BY_ID, JoinStatus.BY_NAME)


_LABELS = {JoinStatus.RENAMED: "campaign renamed", JoinStatus.MACRO: "unresolved macro"}


@dataclass(frozen=True)
class SpendLine:
    campaign: CampaignSpend
    outcome: JoinStatus
    amount: float
    unit: str
    """The currency of `amount`. Lines are added up only within one."""


@dataclass(frozen=True)
class SpendJoin:
    lines: tuple[SpendLine, ...]
    unread: Mapping[str, Missing] = field(default_factory=dict)
    """Ad sources that could not be read, by key."""
    platforms: tuple[PlatformDays, ...] = ()
    unlisted: Mapping[str, int] = field(default_factory=dict)
    """The paid sessions of platforms that have no entry in `ads`."""
    expects_all: bool = False
    """A source is a table of several platforms, so the unlisted ones should be in it."""
    traffic_zones: frozenset[str] = frozenset()
    older_sessions: int = 0
    """From tables without GA4's own session attribution."""
    days_without_traffic: int = 0
    """A campaign that ran only on these cannot join to a session."""

    def by_unit(self) -> dict[str, list[SpendLine]]:
        units = sorted({line.unit for line in self.lines})
        return {unit: [line for line in self.lines if line.unit == unit] for unit in units}

    def charts(self) -> list[Chart]:
        charts = []
        for unit, lines in self.by_unit().items():
            amounts: dict[tuple[str, JoinStatus], float] = defaultdict(float)
            for line in lines:
                amounts[line.campaign.platform, line.outcome] += line.amount
            bars = (
                Bar(f"{platform}: {_LABELS.get(outcome, outcome)}", round(amount, 2), not outcome.is_joined)
                for (platform, outcome), amount in sorted(amounts.items(), key=lambda item: -item[1])
            )
            charts.append(Chart(f"Ad spend in {unit}, joined and unjoined", unit, tuple(bars)))
        return charts


def join_spend(
    campaigns: Sequence[CampaignSpend],
    traffic: Sequence[Classified],
    leads: Iterable[CampaignTag],
    channels: Channels,
) -> tuple[SpendLine, ...]:
    tags = {*leads, *((row.traffic.campaign_id, row.traffic.campaign) for row in traffic)}
    own_ids = {folded(campaign.campaign_id) for campaign in campaigns} - {"", NOT_SET, REDACTED}
    ids = own_ids & {folded(campaign_id) for campaign_id, _ in tags}
    # Traffic joined by ID is not also joined by name: another platform often has a campaign of the same name.
    names = {folded(name) for campaign_id, name in tags if folded(campaign_id) not in ids and _is_name(name)}
    own_names = {
        folded(name) for campaign in campaigns for name in (campaign.name, *campaign.other_names) if name
    }
    unmatched = [
        row
        for row in traffic
        if folded(row.traffic.campaign_id) not in ids and folded(row.traffic.campaign) not in own_names
    ]
    platforms = {(campaign.platform, campaign.platform_type) for campaign in campaigns}
    causes = {platform: _likely_cause(unmatched, *platform) for platform in platforms}

    def outcome(campaign: CampaignSpend) -> JoinStatus:
        if not (campaign.campaign_id or campaign.name):
            return JoinStatus.NO_CAMPAIGN
        if folded(campaign.campaign_id) in ids:
            return JoinStatus.BY_ID
        if folded(campaign.name) in names:
            return JoinStatus.BY_NAME
        if any(folded(name) in names for name in campaign.other_names):
            return JoinStatus.RENAMED
        return causes[campaign.platform, campaign.platform_type]

    return tuple(
        SpendLine(campaign, outcome(campaign), *_converted(campaign, channels)) for campaign in campaigns
    )


def _is_name(name: str | None) -> bool:
    return is_campaign(name) and name != REDACTED and not has_macro(name)


def _likely_cause(unmatched: Sequence[Classified], platform: str, platform_type: str) -> JoinStatus:
    """What is wrong with most of the platform's traffic that matches no campaign."""
    named = platform_named(platform, platform_type)
    sessions: Counter[JoinStatus] = Counter()
    for row in unmatched:
        is_click = row.traffic.click_id in named.click_ids
        if named.brought(row.traffic.source, row.traffic.click_id):
            if any(map(has_macro, row.tags)):
                sessions[JoinStatus.MACRO] += row.sessions
            elif is_unset(row.traffic.campaign_id) and (is_click or row.is_paid):
                sessions[JoinStatus.NO_UTM_ID] += row.sessions
    return max(sorted(sessions), key=sessions.__getitem__, default=JoinStatus.NO_TRAFFIC)


def _converted(campaign: CampaignSpend, channels: Channels) -> tuple[float, str]:
    if not campaign.currency:
        return campaign.amount, f"{campaign.platform} currency"
    if channels.currency and campaign.currency != channels.currency and campaign.currency in channels.rates:
        return campaign.amount * channels.rates[campaign.currency], channels.currency
    return campaign.amount, campaign.currency
