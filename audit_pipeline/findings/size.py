"""How large a defect is, and whether it has outgrown a limit or what someone accepted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from audit_pipeline.findings.finding import Finding
from audit_pipeline.wording import percent

HOURS = "hours"
"""The unit of an age."""
GROWTH = 1.5
"""A defect is about as large as before until it is this many times as large."""
CHANCE_AT_A_LIMIT, CHANCE_OF_GROWTH = 0.01, 0.001


@dataclass(frozen=True)
class Size:
    """A share when it has `of`, else an amount. More is always worse."""

    affected: float
    of: float | None = None
    unit: str = ""
    is_sample: bool = False
    """Counted on the events of some days, so it varies by chance. A table's rows do not."""

    def __str__(self) -> str:
        if self.of:
            return percent(self.affected, self.of)
        return f"{round(self.affected, 1):,g} {self.unit}".strip()

    @property
    def value(self) -> float:
        return self.affected / self.of if self.of else self.affected

    def exceeds(self, limit_pct: float, minimum_sample: int) -> bool:
        """On a low sample, only when the defects are too many to be chance at the limit."""
        if round(100 * self.value, 9) <= limit_pct:
            return False
        is_low = self.is_sample and (self.of or 0) < minimum_sample
        return not is_low or self._chance(limit_pct / 100) < CHANCE_AT_A_LIMIT

    def has_outgrown(self, accepted: "Size", elapsed: timedelta = timedelta(0)) -> bool:
        """An age may also grow by the time that has `elapsed`: that is the same late load."""
        if bool(self.of) != bool(accepted.of):
            return False
        if not self.of:
            ageing = elapsed / timedelta(hours=1) if self.unit == HOURS else 0
            return self.affected > GROWTH * accepted.affected + ageing
        ceiling = _ceiling(accepted.value)
        if self.value <= ceiling:
            return False
        if self.is_sample:
            return self._chance(ceiling) < CHANCE_OF_GROWTH
        return self.affected > ceiling * self.of + 1

    def _chance(self, share: float) -> float:
        """Of this many defects or more, were `share` the true one. `self` is above it."""
        rows, first = round(self.of or 0), round(self.affected)
        if not 0 < share < 1 or first > rows:
            return 0
        ways = math.lgamma(rows + 1) - math.lgamma(first + 1) - math.lgamma(rows - first + 1)
        term = total = math.exp(ways + first * math.log(share) + (rows - first) * math.log1p(-share))
        for count in range(first, rows):
            if (term := term * (rows - count) / (count + 1) * share / (1 - share)) < 1e-15:
                break
            total += term
        return round(total, 12)


def _ceiling(share: float) -> float:
    """Half as much again, or double up to one point; at most ten points more, or halfway to all."""
    if share >= 1:
        return GROWTH * share
    return share + min(max((GROWTH - 1) * share, min(share, 0.01)), 0.1, (1 - share) / 2)


def size_of(finding: Finding) -> Size | None:
    if finding.affected is None:
        return None
    return Size(finding.affected, finding.denominator or None, finding.unit, bool(finding.tally))


def daily_sizes(finding: Finding) -> dict[date, Size]:
    """Empty unless both its defects and the rows that they are a share of are known by day."""
    tally, base = finding.tally, finding.base
    if not (tally and base and (tally.total, base.total) == (finding.affected, finding.denominator)):
        return {}
    return {day: Size(tally.days.get(day, 0), rows, finding.unit, True) for day, rows in base.days.items()}


def accepted_size(sizes: Iterable[Size]) -> Size:
    """Of several measures of one defect: that on the most rows, unless another has outgrown it."""
    accepted, *others = sorted(sizes, key=lambda size: -(size.of or 0))
    for size in sorted(others, key=lambda size: size.value):
        if size.has_outgrown(accepted):
            accepted = size
    return accepted
