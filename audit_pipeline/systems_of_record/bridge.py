"""The bridge from the books' total to the tool's. It is stored and shown, so it holds no single order's amount."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from audit_pipeline.findings.tally import Tally
from audit_pipeline.systems_of_record.units import in_currency


class Cause(StrEnum):
    """Each value labels its step. They are in the order of the bridge."""

    MISSING = "Orders missing"
    UNEXPECTED = "Orders not in the books"
    REPEATED = "Orders counted again"
    DIFFERENT = "Amounts that differ"
    NO_AMOUNT = "Sent without an amount"
    WRONG_CURRENCY = "Sent with the wrong currency"
    CONVERTED = "Sent in another currency"
    UNKEYED_RECORDS = "In the books without an ID"
    UNKEYED_EVENTS = "Sent without an ID"
    OTHER_DAY = "Counted on another day"
    ROUNDING = "Rounding"


_NOT_OF_BOOKS = (Cause.UNEXPECTED, Cause.REPEATED, Cause.UNKEYED_EVENTS, Cause.ROUNDING)
"""These take no order out of the books' total."""


@dataclass(frozen=True)
class Step:
    cause: Cause
    orders: Tally
    amount: float
    is_estimate: bool = False


@dataclass(frozen=True)
class Bridge:
    currency: str
    orders: Tally
    """In the books."""
    books: float | None
    """None when it is one order's. The steps then have no amounts either."""
    steps: tuple[Step, ...]
    is_by_order: bool = True
    is_chance: bool = False
    """From totals: the orders that only one side has could explain the amounts that differ."""
    factor: float | None = None
    """What most differing amounts were multiplied by, if they share one."""
    surcharge: float | None = None
    """Or what was added to each."""
    refunded: int = 0
    unchecked: int = 0
    """From totals: events that were alone on their day, whose amounts are not known."""

    @property
    def tool(self) -> float:
        return (self.books or 0) + sum(step.amount for step in self.steps)

    @property
    def is_estimate(self) -> bool:
        return any(step.is_estimate for step in self.steps)

    @property
    def pattern(self) -> str:
        """A sentence, if the differing amounts have one."""
        factor, surcharge = self.factor, self.surcharge
        if not self.count(Cause.DIFFERENT):
            return ""
        if surcharge:
            way = "higher" if surcharge > 0 else "lower"
            return f"Each amount is {in_currency(abs(surcharge), self.currency)} {way}, as with shipping or a fee."
        if not factor:
            return ""
        if factor in (100, 1000):
            return f"The amounts are {factor:,g} times the books': they look like minor units, such as cents."
        if factor in (0.01, 0.001):
            return f"The amounts are 1/{1 / factor:g} of the books': they were divided once too often."
        if not 0.5 < factor < 1.5:
            return f"The amounts are {factor:.3g} times the books'."
        larger, smaller = (
            ("The amounts", "the books'") if factor > 1 else ("The books' amounts", "the tool's")
        )
        share = round(100 * (max(factor, 1 / factor) - 1), 1)
        return f"{larger} are a constant {share:g}% above {smaller}, as when one side includes tax or a fee."

    def count(self, cause: Cause) -> int:
        return sum(step.orders.total for step in self.steps if step.cause is cause)


@dataclass
class Sum:
    """Some orders, while a bridge is being added up."""

    days: Counter[date | None] = field(default_factory=Counter)
    amount: float = 0
    worth: float = 0
    """What the orders come to, where `amount` is only their part in the difference."""
    times: int = 0
    """How many amounts are in `worth`: an order may be in it again and again."""
    is_estimate: bool = False

    def add(
        self, day: date | None, amount: float, *, orders: int = 1, times: int = 0, worth: float | None = None
    ) -> None:
        self.days[day] += orders
        self.amount += amount
        self.worth += abs(amount if worth is None else worth)
        self.times += times or orders

    @property
    def tally(self) -> Tally:
        return Tally(self.days.total(), {day: orders for day, orders in self.days.items() if day and orders})


def steps_of(books: Sum, sums: Mapping[Cause, Sum], agreeing: int) -> tuple[Step, ...]:
    """A step of one order is valued at the average order, and the tool's total follows from the steps.

    So is every step when subtracting the others from the books' total would leave one order.
    """
    count = books.days.total()
    average = books.amount / count if count > 1 else 0
    unshown = agreeing + sum(
        one.days.total() == 1 for cause, one in sums.items() if cause not in _NOT_OF_BOOKS
    )
    steps = []
    for cause in filter(sums.__contains__, Cause):
        one = sums[cause]
        amount, is_estimate = one.amount, one.is_estimate
        if count == 1 or (cause is not Cause.ROUNDING and 1 in (one.days.total(), unshown)):
            amount, is_estimate = amount * average * one.times / (one.worth or 1), True
        steps.append(Step(cause, one.tally, round(amount, 3), is_estimate))
    return tuple(steps)


class Sample(NamedTuple):
    """What the same orders come to on each side."""

    books: float
    tool: float
    orders: int = 1


def pattern_of(samples: Sequence[Sample]) -> tuple[float | None, float | None]:
    """The factor or else the surcharge that four fifths of the samples' orders share."""
    samples = [one for one in samples if one.books]
    if len(samples) < 2:
        return None, None
    factor = median(one.tool / one.books for one in samples)
    surcharge = median((one.tool - one.books) / one.orders for one in samples)

    def fits(factor: float, surcharge: float) -> bool:
        def is_near(one: Sample) -> bool:
            expected = one.books * factor + surcharge * one.orders
            return abs(one.tool - expected) <= 0.01 * one.orders + 0.02 * abs(expected - one.books) * min(
                abs(factor), 1
            )

        return sum(one.orders for one in samples if is_near(one)) >= 0.8 * sum(one.orders for one in samples)

    if abs(factor - 1) > 0.002 and fits(factor, 0):
        return round(factor, 4), None
    return None, round(surcharge, 2) if factor > 0 and abs(surcharge) > 0.02 and fits(1, surcharge) else None
