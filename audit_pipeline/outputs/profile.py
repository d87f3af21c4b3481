"""A table's profile: the aggregates that are kept with each send, for later builds to be compared with."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time

from audit_pipeline.project.plan.personal import is_personal_name
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.warehouses.base import Column

_MONEY = re.compile(
    r"(^|_)(amount|value|revenue|price|total|cost|spend|[cl]tv|[am]rr)(_[a-z]{3}|_micros|_cents)?$"
)
_VALUE_LIKE = re.compile(r"(?i)@|%40|[._]com$|(\d\W{0,2}){7}|(\d+_){2}\d{3}|[0-9a-f]{16}|^[\W\d_]*$")
_NOT_A_QUANTITY = re.compile(
    r"""(^|_)(
        (u|uu|gu|user|order|account|customer|transaction)?id | key | [ps]k | code | hash | number | num | no | nr
      | seq | sequence | index | idx | rank | row | line | version | batch | offset | sku | ean | upc | gtin
      | (?<!per_)(?<!last_)(?<!this_)(year|quarter|month|week|weekday|day|hour|minute) | date | status | type
      | zip | zipcode | postcode | mobile | tel | fax | lat | latitude | lon | lng | longitude
    )(_?[0-9])?$|^(id|is|has)_""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class ColumnProfile:
    filled: int
    """Rows in which it is neither null nor empty text."""
    numbers: int | None = None
    """Rows in which it is a number other than zero. None when the column holds no quantity."""
    log_mean: float | None = None
    """The mean natural logarithm of those numbers' sizes. None when they are too few to hide a single row."""
    log_spread: float | None = None
    """The standard deviation of that logarithm."""


@dataclass(frozen=True)
class Profile:
    rows: int
    columns: dict[str, ColumnProfile] = field(default_factory=dict)
    """By lower-case name."""
    digests: dict[str, str] = field(default_factory=dict)
    """Of the rows of each day, as YYYYMMDD; of those with no day, as ""; and of the names, as "columns".

    Empty when a column was left out.
    """
    since: date | None = None
    """The first day that was read, when not the whole table was."""
    version: str = ""
    """A digest of what the table's metadata says of its last change, where it says anything."""
    omits_null_columns: bool = False
    """JSON files have no schema, so a column that is null in every row may not be there."""
    days: dict[date, "Profile"] = field(default_factory=dict)
    """Of each recent day's rows, oldest first. Empty unless the table holds several days."""

    def has_same_content(self, other: "Profile") -> bool:
        """A day that has left the lookback is no change."""
        if not (self.digests and other.digests):
            return bool(self.version) and self.version == other.version
        first = max((f"{one.since:%Y%m%d}" for one in (self, other) if one.since), default="")
        # Where a time has a zone of its own, the first day is read only in part.
        ours, theirs = (
            {day: digest for day, digest in one.digests.items() if not day.isdecimal() or day > first}
            for one in (self, other)
        )
        return ours == theirs


Profiles = dict[str, Profile]
"""By the name of the table."""


@dataclass(frozen=True)
class SentProfile:
    at: datetime
    profile: Profile


def new_days(now: Profile, sent: Profile) -> dict[date, Profile]:
    """The days that have gained or changed rows since `sent`, from its last day on."""
    last = max(sent.days, default=date.min)
    return {day: one for day, one in now.days.items() if day >= last and one != sent.days.get(day)}


def daily_profiles(sent: SentProfile) -> list[SentProfile]:
    """Each day of a sent table, as if it had been sent alone. With no recent day, the table itself."""
    days = sent.profile.days.items()
    return [SentProfile(datetime.combine(day, time.min, UTC), one) for day, one in days] or [sent]


def is_unchanged(now: Profiles, before: Profiles) -> bool:
    """False when there is no table to compare."""
    return bool(now) and now.keys() == before.keys() and all(now[n].has_same_content(before[n]) for n in now)


def is_plain_name(name: str) -> bool:
    """A file with no header has its first row for one, and a loader may make a column of any key."""
    return not _VALUE_LIKE.search(name)


def is_money(name: str) -> bool:
    return bool(_MONEY.search(normalized(name)))


def is_quantity(column: Column) -> bool:
    """Identifiers and parts of dates are numbers with no scale. Money counts even when it is stored as text."""
    if column.type == "text":
        return is_money(column.name)
    is_label = _NOT_A_QUANTITY.search(normalized(column.name)) or is_personal_name(column.name)
    return column.type in ("integer", "number") and not is_label
