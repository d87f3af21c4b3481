"""The byte caps of a warehouse that bills by bytes, and the ledger that all runs share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime

from pydantic import ByteSize

from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.base import OverCap


def size(count: int) -> str:
    """ "1.5 GiB"."""
    return ByteSize(count).human_readable(separator=" ")


@dataclass
class Charge:
    limit: int
    """The most that the warehouse may bill for the statement."""
    billed: int
    """The estimate, until the warehouse says what it billed."""


class Budget:
    def __init__(self, warehouse: str, state: State, *, per_statement: int, per_day: int) -> None:
        self._warehouse, self._state = warehouse, state
        self._per_statement, self._per_day = per_statement, per_day
        self.billed = 0
        """By this run."""

    def this_month(self) -> int:
        return sum(self._ledger(_today()).values())

    def check(self, estimates: Sequence[int]) -> None:
        """Raises OverCap unless statements of these sizes could all run now."""
        self._require_room(estimates, self.left_today())

    def left_today(self) -> int:
        return self._per_day - self._ledger(day := _today()).get(day, 0)

    @contextmanager
    def charge(self, estimate: int) -> Iterator[Charge]:
        """Records the estimate first, so that it counts for concurrent runs, and if this one is killed."""
        day = _today()
        with self._editing(day) as ledger:
            left = self._per_day - ledger[day]
            self._require_room([estimate], left)
            ledger[day] += estimate
        charge = Charge(limit=min(self._per_statement, left), billed=estimate)
        try:
            yield charge
        finally:
            self.billed += estimate
            self.record(charge.billed - estimate, day)

    def record(self, billed: int, day: date | None = None) -> None:
        """Applies no cap."""
        if billed:
            self.billed += billed
            with self._editing(day := day or _today()) as ledger:
                ledger[day] += billed

    @contextmanager
    def _editing(self, day: date) -> Iterator[dict[date, int]]:
        with self._state.lock(f"usage-{self._warehouse}"):
            ledger = {day: 0} | self._ledger(day)
            yield ledger
            self._state.save(self._name(day), dict(sorted(ledger.items())), backup=True)

    def _ledger(self, day: date) -> dict[date, int]:
        return self._state.load(self._name(day), dict[date, int]) or {}

    def _name(self, day: date) -> str:
        return f"usage/{self._warehouse}/{day:%Y-%m}.json"

    def _require_room(self, estimates: Sequence[int], left: int) -> None:
        if (largest := max(estimates)) > self._per_statement:
            raise self._refusal([largest], f"one statement may read {size(self._per_statement)}", "statement")
        if sum(estimates) > left or left <= 0:
            cap = f"{size(max(left, 0))} is left of today's {size(self._per_day)}"
            raise self._refusal(estimates, cap, "day")

    def _refusal(self, estimates: Sequence[int], cap: str, period: str) -> OverCap:
        count = len(estimates)
        subject, result = ("A statement", "it was not") if count == 1 else (f"{count} statements", "none was")
        return OverCap(
            f"{subject} would read {size(sum(estimates))}, and {cap}, so {result} run.",
            f"Raise warehouses.{self._warehouse}.max_bytes_per_{period}.",
        )


def _today() -> date:
    return datetime.now(UTC).date()
