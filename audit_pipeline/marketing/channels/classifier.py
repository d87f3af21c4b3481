"""GA4's default channel rules for manually tagged traffic, after the user's own."""

import fnmatch
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, get_args

from audit_pipeline.marketing.channels.source_categories import BUILT_IN, Category
from audit_pipeline.marketing.channels.utm import NOT_SET, folded, is_unset, once_per_value
from audit_pipeline.project.config.marketing import CustomRule

DIRECT, UNASSIGNED = "Direct", "Unassigned"
SOURCE_LIST = "source list"
"""Google's full list of sources could put the traffic in another channel."""
AD_NETWORK = "ad network"
"""GA4 classifies Google Ads by an ad network that the export lacks."""
_PAID_CHANNELS = (
    "Paid Search", "Paid Social", "Paid Video", "Paid Shopping", "Paid Other", "Cross-network", "Display",
)  # fmt: skip

_PAID_MEDIUM = re.compile(r".*cp.*|ppc|retargeting|paid.*", re.DOTALL)
_SHOPPING_CAMPAIGN = re.compile(r"(?:[^a-df-z]|^)shop|shopping")
_DISPLAY = ("display", "banner", "expandable", "interstitial", "cpm")
_SOCIAL = ("social", "social-network", "social-media", "sm", "social network", "social media")
_EMAIL = ("email", "e-mail", "e_mail", "e mail")
_NAMED_SOURCES = ("(direct)", "google", "sms", "firebase", *_EMAIL)
_UNKNOWN_LABELS = ("unassigned", "unknown", "other", "others", "none", "null", "unmapped", "unattributed")


class Prediction(NamedTuple):
    channel: str
    doubt: str
    """Why GA4 itself could give another channel: SOURCE_LIST, AD_NETWORK or nothing."""


@once_per_value
def is_known_medium(medium: str | None) -> bool:
    """It has a channel whatever the source and the campaign."""
    return _channel("", folded(medium), False, False, None) != UNASSIGNED


@once_per_value
def _source_signs(source: str | None) -> tuple[str, str, bool]:
    """The source folded, then only if a rule names it, and whether it can be a site."""
    name = folded(source)
    return name, name if name in _NAMED_SOURCES else "", not is_unset(source) and name != "(direct)"


@once_per_value
def _campaign_signs(campaign: str | None) -> tuple[bool, bool]:
    """Whether it is a cross-network campaign, and whether a shopping campaign."""
    return "cross-network" in folded(campaign), bool(_SHOPPING_CAMPAIGN.search(folded(campaign)))


@lru_cache(maxsize=4096)
def _predict(
    source: str, medium: str | None, campaign: tuple[bool, bool], category: Category | None, is_unlisted: bool
) -> Prediction:
    """Takes only what the rules ask of the source and the campaign, which most rows share."""
    signs = (source, folded(medium) or NOT_SET, *campaign)
    channel = _channel(*signs, category)
    if is_unlisted and any(_channel(*signs, other) != channel for other in get_args(Category)):
        return Prediction(channel, SOURCE_LIST)
    return Prediction(channel, AD_NETWORK if signs[:2] == ("google", "cpc") else "")


@lru_cache(maxsize=4096)
def _channel(source: str, medium: str, is_cross: bool, is_shop: bool, category: Category | None) -> str:
    """Google lists the rules in this order, and the first match wins."""
    paid, shopping = bool(_PAID_MEDIUM.fullmatch(medium)), is_shop or category == "shopping"
    push = medium.endswith("push") or "mobile" in medium or "notification" in medium
    rules = (
        (DIRECT, source == "(direct)" and medium in (NOT_SET, "(none)")),
        ("Cross-network", is_cross),
        ("Paid Shopping", paid and shopping),
        ("Paid Search", paid and category == "search"),
        ("Paid Social", paid and category == "social"),
        ("Paid Video", paid and category == "video"),
        ("Display", medium in _DISPLAY),
        ("Paid Other", paid),
        ("Organic Shopping", shopping),
        ("Organic Social", category == "social" or medium in _SOCIAL),
        ("Organic Video", category == "video" or "video" in medium),
        ("Organic Search", category == "search" or medium == "organic"),
        ("AI Assistant", medium == "ai-assistant"),
        ("Referral", medium in ("referral", "app", "link")),
        ("Email", source in _EMAIL or medium in _EMAIL),
        ("Affiliates", medium == "affiliate"),
        ("Audio", medium == "audio"),
        ("SMS", "sms" in (source, medium)),
        ("Mobile Push Notifications", push or source == "firebase"),
    )
    return next((channel for channel, matches in rules if matches), UNASSIGNED)


@lru_cache(maxsize=1024)
def channel_key(label: str | None) -> str:
    """The same for "Paid Search" and "paid_search", and for all the ways to say that it is unknown."""
    key = re.sub(r"[\W_]", "", folded(label))
    return "unassigned" if is_unset(label) or key in _UNKNOWN_LABELS else key


@lru_cache(maxsize=1024)
def is_unassigned(label: str | None) -> bool:
    return channel_key(label) == channel_key(UNASSIGNED)


@dataclass(frozen=True)
class Classifier:
    categories: Mapping[str, Category] | None = None
    """Google's list by folded source, if the user loaded it."""
    rules: Sequence[CustomRule] = ()

    def predict(self, source: str | None, medium: str | None, campaign: str | None = None) -> Prediction:
        """By the default rules alone."""
        name, named, can_be_site = _source_signs(source)
        category = (self.categories or BUILT_IN).get(name)
        is_unlisted = can_be_site and not (category or self.categories)
        return _predict(named, medium, _campaign_signs(campaign), category, is_unlisted)

    def by_custom_rule(self, source: str | None, medium: str | None, campaign: str | None) -> str | None:
        for rule in self.rules:
            if all(map(_matches, (rule.source, rule.medium, rule.campaign), (source, medium, campaign))):
                return rule.channel
        return None

    def is_paid(self, channel: str) -> bool:
        return channel_key(channel) in self._paid_keys

    @cached_property
    def _paid_keys(self) -> set[str]:
        return set(map(channel_key, (*_PAID_CHANNELS, *(rule.channel for rule in self.rules if rule.paid))))


def _matches(patterns: Sequence[str], value: str | None) -> bool:
    """GA4's reports show an empty field as "(not set)"."""
    # Only `*` is special: brackets are common in campaign names.
    literal = (re.sub(r"[\[?]", r"[\g<0>]", folded(pattern)) for pattern in patterns)
    return not patterns or any(fnmatch.fnmatchcase(folded(value) or NOT_SET, pattern) for pattern in literal)
