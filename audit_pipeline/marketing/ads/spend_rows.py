"""A row of spend, from a table or a downloaded report, and the removal of total rows."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from audit_pipeline.project.calendar import Period

NOTHING = ("", "-", "--", "–", "—")
"""What platforms write in a cell that has no value."""
ALL = "All"
"""Appears in the broken-down columns of a subtotal, in Meta's pivot tables."""
TOTAL = re.compile(r"(grand )?(total[es]?|totaal|gesamt|合計) ?(:.*|of \d.*)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SpendRow:
    days: Period
    platform: str | None
    campaign_id: str | None
    name: str | None
    currency: str | None
    amount: float
    time_zone: str | None = None

    @property
    def has_campaign(self) -> bool:
        return bool(self.campaign_id or self.name not in (None, ALL))


def without_totals(rows: Sequence[SpendRow]) -> list[SpendRow]:
    """A row with no campaign is spend of its own, unless it sums the others or spans their days."""
    rows = [row for row in rows if row.campaign_id or not TOTAL.fullmatch(row.name or "")]
    sums: dict[tuple[Period, str | None, str | None], float] = defaultdict(float)
    for row in rows:
        if row.has_campaign:
            sums[row.days, row.platform, row.currency] += row.amount

    def is_total(row: SpendRow) -> bool:
        others = [
            (days.start in row.days, amount)
            for (days, platform, currency), amount in sums.items()
            if row.platform in (None, platform) and row.currency in (None, currency)
        ]
        within = [amount for is_within, amount in others if is_within]
        return (len(row.days) > 1 and bool(within)) or any(
            is_same_sum(row.amount, total) for total in (sum(within), sum(amount for _, amount in others))
        )

    return [row for row in rows if row.has_campaign or not row.amount or not is_total(row)]


def is_same_sum(one: float, other: float) -> bool:
    """Platforms round each row, and not the total."""
    return math.isclose(one, other, rel_tol=0.002)
