"""SRC-07: a table that an output reads breaks its `columns`, or is unlike those that were sent before."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time
from statistics import fmean
from typing import Annotated

from pydantic import Field

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, Finding
from audit_pipeline.findings.size import Size
from audit_pipeline.outputs.evidence import PublicationEvidence
from audit_pipeline.outputs.profile import (
    ColumnProfile,
    Profile,
    SentProfile,
    daily_profiles,
    is_money,
    new_days,
)
from audit_pipeline.outputs.read_tables import ReadTable
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.loads.src07_columns import broken_columns, kept_columns
from audit_pipeline.rules.loads.src07_usual import SIGMAS, chance_of_split, is_fewer, is_first_weekend, usual
from audit_pipeline.rules.rule import Rule, Thresholds, not_checked
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, out_of, percent

Measure = Callable[[ColumnProfile], int | None]
Factor = Annotated[float, Field(gt=1)]
STEADY_SENDS, STEADY_RANGE = 7, 1.1
"""A table is steady when that many sends in a row were within this factor of each other."""
NEARLY_ALL = 0.95
CHANCE_WHEN_FULL, CHANCE_WHEN_SPARSE = 0.005, 1e-6
"""A sparse column, such as a coupon code, comes and goes by more than chance."""
MOST_SIZES_SHOWN = 3


class Limits(Thresholds):
    rows_factor: Factor = 3
    """FAIL for this many times fewer or more rows than usual."""
    steady_rows_factor: Factor = 1.8
    """The same, for a table whose last seven sends were within a tenth of each other."""
    scale_factor: Factor = 5
    """FAIL when a column's numbers are typically this many times smaller or larger than usual."""
    full_loss_pct: Percent = 25
    """FAIL when a column that is nearly always filled has lost this share of its values."""
    sparse_loss_pct: Percent = 90
    """The same, for any other column."""


@dataclass
class Comparison:
    """One table's profile beside its earlier sends."""

    name: str
    profile: Profile
    sends: Sequence[SentProfile]
    now: datetime
    limits: Limits
    is_one_day: bool = False
    """Its rows are not compared, since the latest day may be partly loaded."""
    defects: list[tuple[Finding, Size | None]] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        self.sends = [sent for sent in self.sends if sent.profile.rows]
        if not self.profile.rows:
            since = f" since {self.profile.since}" if self.profile.since else ""
            self._fail("empty", f"{self.name} has no rows{since}.")
        elif self.sends:
            if not self.is_one_day:
                self._compare_rows()
            # A column that the last send did without is not missed, and a new one has no usual.
            for column in self.sends[-1].profile.columns:
                self._compare_column(column)
            if not self.defects:
                self._compare_new_days()

    @property
    def summary(self) -> str:
        rows = f"{self.name} has {counted(self.profile.rows, 'row')}"
        columns = self.profile.columns
        sized = [name for name, column in columns.items() if column.log_mean is not None]
        sized.sort(key=lambda name: not is_money(name))
        sizes = "".join(f"; {self._size_text(name)}" for name in sized[:MOST_SIZES_SHOWN])
        width = f"in {counted(len(columns), 'column')}"
        if not self.sends:
            return f"{rows} {width}{sizes}. No earlier send has a profile to compare it with."
        over = counted(len(self.sends), "earlier send")
        return f"{rows} (usually {self._usual_rows()}) {width}{sizes}. Compared with {over}."

    def _compare_rows(self) -> None:
        rows, level = self.profile.rows, usual(self.sends, self.now, lambda profile: profile.rows)
        last = [sent.profile.rows for sent in self.sends[-STEADY_SENDS:]]
        is_steady = len(last) == STEADY_SENDS and max(last) <= STEADY_RANGE * min(last)
        factor = self.limits.steady_rows_factor if is_steady else self.limits.rows_factor
        message = f"{self.name} has {counted(rows, 'row')}, and usually has {self._usual_rows()}."
        if is_fewer(rows, level.low, factor**2 if is_first_weekend(self.sends, self.now) else factor):
            self._fail("fewer rows", message, Size(level.low / rows, unit="times"))
        elif is_fewer(level.high, rows, factor):
            self._fail("more rows", message, Size(rows / level.high, unit="times"))

    def _compare_new_days(self) -> None:
        """In a table that accumulates, one bad day hardly moves the totals."""
        last = self.sends[-1]
        for day, profile in new_days(self.profile, last.profile).items():
            name, at = f"{self.name} on {day}", datetime.combine(day, time.min, UTC)
            profile = replace(profile, omits_null_columns=self.profile.omits_null_columns)
            found = Comparison(name, profile, daily_profiles(last), at, self.limits, is_one_day=True)
            for finding, size in found.defects:
                self._fail(f"{finding.aspect}, {day}", finding.message, size)

    def _compare_column(self, name: str) -> None:
        column = self.profile.columns.get(name)
        if column is None:
            if not self.profile.omits_null_columns or self._has_lost(name, 0, lambda one: one.filled):
                self._fail(f"{name}, gone", f"{self.name} no longer has the column {name}.")
        elif self._has_lost(name, column.filled, lambda one: one.filled):
            self._fail_share(name, "null", "null or empty", lambda one: one.filled)
        elif is_money(name) and self._has_lost(name, column.numbers or 0, lambda one: one.numbers):
            self._fail_share(name, "zero", "zero, null or not a number", lambda one: one.numbers)
        elif column.log_mean is not None:
            self._compare_scale(name, column)

    def _has_lost(self, name: str, count: int, measure: Measure) -> bool:
        if not (sends := self._having(name, measure)):
            return False
        rows, earlier_rows = self.profile.rows, sum(sent.profile.rows for sent in sends)
        level = usual(sends, self.now, lambda one: (measure(one.columns[name]) or 0) / one.rows)
        # A loss that was small enough to send does not make the column a sparse one.
        low, tolerated = level.low, level.middle * (1 - self.limits.full_loss_pct / 100)
        is_full = low >= NEARLY_ALL or (level.middle >= NEARLY_ALL and low > tolerated)
        loss = self.limits.full_loss_pct if is_full else self.limits.sparse_loss_pct
        if not low or count > rows * low * (1 - loss / 100):
            return False
        chance = chance_of_split(count, rows, round(low * earlier_rows), earlier_rows)
        return chance < (CHANCE_WHEN_FULL if is_full else CHANCE_WHEN_SPARSE)

    def _compare_scale(self, name: str, column: ColumnProfile) -> None:
        if not (sends := self._having(name, lambda one: one.log_mean)):
            return
        level = usual(sends, self.now, lambda one: one.columns[name].log_mean or 0)
        mean, earlier = column.log_mean or 0, [sent.profile.columns[name] for sent in sends]
        gap = max(level.low - mean, mean - level.high)
        spread = math.sqrt(fmean((one.log_spread or 0) ** 2 for one in (*earlier, column)))
        error = spread * math.sqrt(1 / (column.numbers or 1) + 1 / sum(one.numbers or 1 for one in earlier))
        if gap >= math.log(self.limits.scale_factor) and gap > SIGMAS * error:
            way, times = "larger" if mean > level.high else "smaller", math.exp(min(gap, 700))
            message = f"In {self.name}, {self._size_text(name)}: about {_rounded(times)} times {way}."
            self._fail(f"{name}, {way}", message, Size(times, unit="times"))

    def _having(self, name: str, measure: Callable[[ColumnProfile], float | None]) -> list[SentProfile]:
        return [
            sent
            for sent in self.sends
            if name in sent.profile.columns and measure(sent.profile.columns[name]) is not None
        ]

    def _usual_rows(self) -> str:
        level = usual(self.sends, self.now, lambda profile: profile.rows)
        return f"{level.low:,}" + (f" to {level.high:,}" if level.high > level.low else "")

    def _size_text(self, name: str) -> str:
        text = f"{name} is typically {_rounded(math.exp(self.profile.columns[name].log_mean or 0))}"
        if sends := self._having(name, lambda one: one.log_mean):
            middle = usual(sends, self.now, lambda one: one.columns[name].log_mean or 0).middle
            text += f" (usually {_rounded(math.exp(middle))})"
        return text

    def _fail_share(self, name: str, aspect: str, words: str, measure: Measure) -> None:
        rows, sends = self.profile.rows, self._having(name, measure)
        lacking = rows - (measure(self.profile.columns[name]) or 0)
        share = usual(sends, self.now, lambda one: (measure(one.columns[name]) or 0) / one.rows).middle
        message = (
            f"In {self.name}, {name} is {words} in {out_of(lacking, rows, 'row')}, "
            f"and usually in {percent(1 - share, 1)}."
        )
        self._fail(f"{name}, {aspect}", message, Size(lacking, rows, "rows"))

    def _fail(self, aspect: str, message: str, size: Size | None = None) -> None:
        finding = Finding(FAIL, message, property=self.name, aspect=aspect)
        if size and size.of:
            finding = replace(finding, affected=size.affected, denominator=size.of, unit=size.unit)
        self.defects.append((finding, size))


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.15g}"


def check(
    tables: list[ReadTable], sent_profiles: dict[str, list[SentProfile]], now: datetime, thresholds: Limits
) -> Iterator[Finding]:
    for table in tables:
        if isinstance(table.load, Missing):
            yield replace(not_checked(table.load), property=table.name)
            continue
        found = Comparison(table.name, table.load.profile, sent_profiles.get(table.name, []), now, thresholds)
        defects = [*broken_columns(table.name, table.load), *(finding for finding, _ in found.defects)]
        summary = found.summary + kept_columns(table.load)
        if defects:
            yield from defects
        elif found.sends:
            yield Finding(PASS, summary, property=table.name)
        else:
            remedy = "Nothing to do: the first send sets what is usual."
            yield Finding(NOT_CHECKED, summary, property=table.name, disposition=remedy)


RULE = Rule(
    code="SRC-07",
    name="Table profile",
    evidence=PublicationEvidence,
    check=check,
    summary="Each table that an output reads keeps the rules of its `columns`, and is like those sent before.",
    why="A build can succeed on time and still lose most of its rows, or turn dollars into cents.",
    verdicts=(
        "FAIL for any row that breaks a rule of `columns`, from the first send on. "
        "FAIL for an empty table, far fewer or more rows than usual, a column that is gone or has gone null, "
        "amounts that have gone to zero, or numbers on another scale. A difference that could be chance in a "
        "small table does not count. NOT CHECKED when the table cannot be read or a rule cannot be tested, "
        "and for the comparison before the first send."
    ),
    bad_example="Order values are typically 4,100, and were typically 41 in every earlier send.",
    good_example="Yesterday's upload had 49 orders, and today's has 12 and a new column.",
    disposition=(
        "Find what changed in the build. If the change is meant, override the gate: "
        "a build that is sent becomes part of the usual."
    ),
)
