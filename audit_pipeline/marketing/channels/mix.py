"""Sessions by channel: what CHN-01 to CHN-05 are scored on."""

from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cache, cached_property
from operator import attrgetter

from audit_pipeline.events.inventory.model import Sessions, Traffic
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.result import Bar, Chart
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.marketing.channels.classifier import UNASSIGNED, Classifier, Prediction, is_unassigned
from audit_pipeline.marketing.channels.utm import folded, is_campaign, is_unset, is_withheld, pair_label

NO_ATTRIBUTION = "No attribution"


@dataclass(slots=True)  # a frozen one takes four times as long to make
class Classified:
    traffic: Traffic
    sessions: int
    channel: str
    """By the user's own rules, else GA4's own field if it covers the period, else as predicted."""
    predicted: str
    """By the default rules alone."""
    is_paid: bool
    doubt: str
    """The prediction's, where `channel` is predicted."""

    @property
    def pair(self) -> str:
        return pair_label(self.traffic.source, self.traffic.medium)

    @property
    def is_withheld(self) -> bool:
        """Google hid the medium, or the source of a session with none, so no retagging can place it."""
        source, medium = self.traffic.source, self.traffic.medium
        return is_withheld(medium) or (is_withheld(source) and is_unset(medium))

    def is_bought(self, campaigns_with_spend: Set[str]) -> bool:
        """In a paid channel, from an ad click, or on a campaign that spent money."""
        if self.is_paid or self.traffic.click_id:
            return True
        tags = (self.traffic.campaign_id, self.traffic.campaign) if campaigns_with_spend else ()
        return any(folded(tag) in campaigns_with_spend for tag in tags if is_campaign(tag))

    @property
    def tags(self) -> tuple[str | None, ...]:
        return self.traffic.source, self.traffic.medium, self.traffic.campaign, self.traffic.campaign_id


@dataclass(frozen=True)
class KeyEvents:
    names: tuple[str, ...] = ()
    """Empty for a saved table, which has only their sum."""
    absent: tuple[str, ...] = ()
    """Those that audit.yaml names, and that have no rows."""
    observed: tuple[str, ...] = ()
    """The names of all events, for a suggestion."""


@dataclass(frozen=True)
class ChannelMix:
    sessions: Sessions
    rows: tuple[Classified, ...]
    """In the order of `sessions.traffic`, without the unattributed."""
    unattributed: tuple[Traffic, ...]
    """Older tables have no source for them, or they were grouped as "(other)". They count in totals only."""
    is_from_ga4: bool
    """Channels are GA4's own, not predicted."""
    lacking: frozenset[str] = frozenset()
    """The columns that a saved table does not have, of `source`, `campaign` and `click_id`."""
    key_event_names: KeyEvents = KeyEvents()
    minimum_sample: int = 0
    """Set for the recent days, on which a share of fewer sessions or key events only warns."""

    @cached_property
    def total(self) -> Tally:
        return add_up(traffic.sessions for traffic in self.sessions.traffic)

    @property
    def can_be_judged(self) -> bool:
        """Some session says where it came from. A saved table can list pairs with no sessions."""
        return any(row.sessions for row in self.rows)

    @property
    def has_tags(self) -> bool:
        """Some session has a source, a medium or a campaign to judge."""
        return any(row.sessions and not all(map(is_unset, row.tags)) for row in self.rows)

    @cached_property
    def name_counts(self) -> dict[str, int]:
        """How many sources, media and campaigns are set, and have sessions."""
        seen = [row.traffic for row in self.rows if row.sessions]
        names = {field: set(map(attrgetter(field), seen)) for field in ("source", "medium", "campaign")}
        return {field: sum(not is_unset(name) for name in names[field]) for field in names}

    @cached_property
    def older_sessions(self) -> dict[str, int]:
        """By basis: those whose source is not GA4's own session attribution."""
        older = [row for row in self.rows if row.traffic.basis != "last_click"]
        by_basis = grouped(older, lambda row: row.traffic.basis)
        return {basis: sessions_of(rows).total for basis, rows in by_basis.items()}

    @cached_property
    def key_events(self) -> int:
        return sum(traffic.key_events for traffic in self.sessions.traffic)

    def chart(self, title: str) -> Chart:
        by_channel: Counter[str] = Counter()
        for row in self.rows:
            by_channel[row.channel] += row.sessions
        by_channel[NO_ATTRIBUTION] = sum(t.sessions.total for t in self.unattributed)
        bars = (Bar(name, count, name == UNASSIGNED) for name, count in (+by_channel).most_common())
        note = "GA4's own channel field." if self.is_from_ga4 else "Predicted with GA4's default rules."
        return Chart(title, "sessions", tuple(bars), note)


def classify(sessions: Sessions, classifier: Classifier) -> ChannelMix:
    by_kind = grouped(sessions.traffic, _is_attributed)
    attributed, unattributed = by_kind.get(True, []), tuple(by_kind.get(False, ()))
    is_from_ga4 = all(traffic.basis != "none" for traffic in unattributed) and _ga4_covers(attributed)

    @cache
    def placed(default: Prediction, custom: str | None, own: str | None) -> tuple[str, str, bool, str]:
        """The fields of `Classified` from `channel` on, which most rows share."""
        channel = custom or (own if is_from_ga4 else default.channel)
        if not channel or is_unassigned(channel):
            channel = UNASSIGNED
        doubt = "" if custom or is_from_ga4 else default.doubt
        return channel, default.channel, classifier.is_paid(channel), doubt

    rows = []
    for traffic in attributed:
        tags = (traffic.source, traffic.medium, traffic.campaign)
        place = placed(classifier.predict(*tags), classifier.by_custom_rule(*tags), traffic.ga4_channel)
        rows.append(Classified(traffic, traffic.sessions.total, *place))
    return ChannelMix(sessions, tuple(rows), unattributed, is_from_ga4)


def sessions_of(rows: Iterable[Classified]) -> Tally:
    return add_up(row.traffic.sessions for row in rows)


def _is_attributed(traffic: Traffic) -> bool:
    """Past a limit on distinct rows, GA4's reports and Q15 both lump the rarest together."""
    return traffic.basis != "none" and (traffic.source or traffic.ga4_channel) not in ("(other)", "[other]")


def _ga4_covers(attributed: list[Traffic]) -> bool:
    """GA4 leaves its field empty where it knows no source, so such sessions are no gap in it."""
    lacking = [traffic for traffic in attributed if not traffic.ga4_channel]
    return len(lacking) < len(attributed) and all(is_unset(t.source) and is_unset(t.medium) for t in lacking)
