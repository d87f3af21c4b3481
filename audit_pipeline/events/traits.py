"""Segment's and RudderStack's identify and group calls, which carry traits and are not events."""

import re

from audit_pipeline.project.plan.spelling import normalized

TRAIT_TABLES = ("identifies", "groups")
"""A finding about a trait has its table's name in place of an event's."""

_SECRET = re.compile(
    r"(^|_)(ssn|social_security|passport|national_id|drivers?_licen[cs]e|password|passwd"
    r"|(credit_?)?card_?(number|no)|credit_card|cvv|iban)(_|$)"
)
SECRET_KINDS = ("card", "ssn", "query_key")
"""The personal values that do not belong in a trait. Contact details are what traits are for."""


def is_secret_name(name: str) -> bool:
    return bool(_SECRET.search(normalized(name)))
