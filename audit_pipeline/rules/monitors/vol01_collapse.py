"""An event that has lost nearly all its rows, days before D01 can call it a stop."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from statistics import median_low

from audit_pipeline.findings.finding import FAIL, Finding
from audit_pipeline.project.calendar import Period
from audit_pipeline.wording import counted

LEAST_SHARE = 1 / 5
WEEKS = 4
CHANCE = 1e-5
"""Far below the rate of false holds that is wanted, because real days vary more than chance."""


def collapse(event: str, rows: Mapping[date, int], complete: Sequence[date]) -> Finding | None:
    """On the latest complete day, or on it and the low days before it, where one day has too few rows to tell."""
    # An event's first day may be half a day.
    days = [day for day in complete if day > min(rows, default=date.max)]
    found = expected = 0
    for day in reversed(days[1:]):
        count, usual = rows.get(day, 0), _usual(rows, [one for one in days if one < day], day)
        if count > LEAST_SHARE * usual:
            break
        found, expected = found + count, expected + usual
        if found < LEAST_SHARE * expected and _chance_of_at_most(found, expected) < CHANCE:
            when = f"on {day}" if day == days[-1] else f"from {Period(day, days[-1])}"
            message = f"{event} had {counted(found, 'row')} {when}, under a fifth of the usual {expected:,}."
            return Finding(FAIL, message, affected=expected - found, unit="rows", denominator=expected)
    return None


def _usual(rows: Mapping[date, int], earlier: Sequence[date], day: date) -> int:
    """Of like weekdays. Until there are two, also no more than the middle day, or with none the quietest."""
    like = [rows.get(one, 0) for one in earlier if one.weekday() == day.weekday()][-WEEKS:]
    if len(like) > 1:
        return median_low(like)
    others = [rows.get(one, 0) for one in earlier]
    return min(*like, median_low(others)) if like else min(others)


def _chance_of_at_most(count: int, mean: int) -> float:
    """A close upper bound on Poisson's tail, in which each term is at most count / mean of the next."""
    return math.exp(count * math.log(mean) - mean - math.lgamma(count + 1)) / (1 - count / mean)
