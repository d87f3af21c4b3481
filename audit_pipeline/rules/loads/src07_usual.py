"""What is usual for a table, from its earlier sends, and whether a difference from that could be chance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median_low

from audit_pipeline.outputs.profile import Profile, SentProfile
from audit_pipeline.outputs.records import RECENT_SENDS, is_a_cycle_before

SIGMAS = 3
SATURDAY = 5


@dataclass(frozen=True)
class Usual:
    low: float
    middle: float
    high: float


def usual(earlier: Sequence[SentProfile], now: datetime, measure: Callable[[Profile], float]) -> Usual:
    """The middle half of the recent sends, widened to the last one and to those at this time of day or week.

    So an overridden build counts as usual at once, weekends match weekends, and one old outlier is ignored.
    """
    recent = sorted(measure(sent.profile) for sent in earlier[-RECENT_SENDS:])
    quarter = len(recent) // 4
    values = [recent[quarter], recent[-1 - quarter], measure(earlier[-1].profile)]
    values += [measure(sent.profile) for sent in earlier if is_a_cycle_before(sent.at, now)]
    return Usual(min(values), median_low(recent), max(values))


def is_first_weekend(earlier: Sequence[SentProfile], now: datetime) -> bool:
    """The table's size changes from day to day, and no send yet shows what its weekends are like."""
    rows = [sent.profile.rows for sent in earlier]
    is_first_week = timedelta(hours=12) < now - earlier[0].at < timedelta(days=6, hours=12)
    return now.weekday() >= SATURDAY and is_first_week and max(rows) > 1.03 * min(rows)


def is_fewer(few: float, many: float, factor: float) -> bool:
    """By `factor`, even when chance made `few` as small as it is."""
    return factor * (few + SIGMAS * math.sqrt(few + 1)) < many


def chance_of_split(count: int, rows: int, earlier_count: int, earlier_rows: int) -> float:
    """The hypergeometric probability of `count` in this build's rows, if all builds have the same rate."""
    ways = _log_choose(rows, count) + _log_choose(earlier_rows, earlier_count)
    return math.exp(ways - _log_choose(rows + earlier_rows, count + earlier_count))


def _log_choose(whole: int, part: int) -> float:
    return math.lgamma(whole + 1) - math.lgamma(part + 1) - math.lgamma(whole - part + 1)
