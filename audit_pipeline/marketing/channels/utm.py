"""Tests on a single source, medium or campaign name."""

import re
import unicodedata
from functools import lru_cache

Pair = tuple[str, str]
"""A source and a medium."""
CampaignTag = tuple[str | None, str | None]
"""The campaign ID and the campaign name on a session or a lead."""

NOT_SET = "(not set)"
REDACTED = "[redacted]"
_WITHHELD = frozenset({"<other>", "(data deleted)", "(data not available)"})
_UNSET = _WITHHELD | {"", NOT_SET, "(other)"}
_NO_CAMPAIGN = _UNSET | {"(direct)", "(organic)", "(referral)", "(none)", "(ai-assistant)"}
AUTOMATIC_MEDIA = frozenset({"organic", "referral", "ai-assistant"})

_OBJECT = "(?:campaign|campaign_group|ad_?set|ad_?group|ad|creative|account)"
_MACRO = re.compile(
    r"[{}]|(?i:%7[BD]|%257[BD]|%5B%5B)|\[\[.*\]\]|\*\|.*\|\*|%%.+%%|__[A-Z][A-Z0-9_]*__"
    rf"|(?<![A-Za-z0-9]){_OBJECT.upper()}_(?:ID|NAME)(?![A-Za-z0-9])"
    rf"|(?i:(?<![a-z0-9.]){_OBJECT}\.(?:id|name)(?![a-z0-9.])|^{_OBJECT}_(?:id|name)$|^site_source_name$)"
)
_SEPARATOR = re.compile(r"[-\s]")
_IN_EVERY_MACRO = re.compile(r"[{}%\[*]|__|[._](?i:id|name)")
_LONGEST_JUDGED = 1000  # GA4 keeps 100 characters of a value

once_per_value = lru_cache(maxsize=2**16)
"""Traffic has far fewer sources, media and campaigns than rows."""


@once_per_value
def folded(value: str | None) -> str:
    """As the channel rules compare it."""
    return unicodedata.normalize("NFC", value).strip().lower() if value else ""


@once_per_value
def is_unset(value: str | None) -> bool:
    return not value or value.strip().lower() in _UNSET


@once_per_value
def is_withheld(value: str | None) -> bool:
    """Google's placeholder for a value that it hid or deleted."""
    return folded(value) in _WITHHELD


@once_per_value
def is_campaign(name: str | None) -> bool:
    """Not missing, and not one of the labels that GA4 gives untagged traffic."""
    return folded(name) not in _NO_CAMPAIGN


def is_automatic(source: str | None, medium: str | None) -> bool:
    """GA4 assigns the pair itself, so the UTM registry does not apply."""
    return medium in AUTOMATIC_MEDIA or (source, medium) == ("(direct)", "(none)")


def has_macro(value: str | None) -> bool:
    """A token that an ad platform or a mailer should have replaced."""
    return bool(value and _IN_EVERY_MACRO.search(value) and _MACRO.search(value[:_LONGEST_JUDGED]))


def spelling_key(value: str) -> str:
    """The same for spellings that differ only in case, padding, hyphens and spaces."""
    return _SEPARATOR.sub("_", folded(value))


def pair_label(source: str | None, medium: str | None) -> str:
    return f"{source or NOT_SET} / {medium or NOT_SET}"
