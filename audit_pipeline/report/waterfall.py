"""Lays out a bridge: a total, the steps that lead away from it, and the total that they reach."""

import math
from dataclasses import dataclass
from itertools import accumulate

from audit_pipeline.findings.result import Bar, Chart

NARROWEST = 0.6


@dataclass(frozen=True)
class Row:
    bar: Bar
    kind: str
    """One of total, up and down."""
    figure: str
    left: float
    width: float
    """Both in percent of the scale."""


@dataclass(frozen=True)
class Waterfall:
    rows: list[Row]
    start: str
    """Where the scale starts, when small steps could not be seen on one from zero."""


def waterfall(chart: Chart) -> Waterfall:
    first, *steps, last = chart.bars
    levels = list(accumulate((step.value for step in steps), initial=first.value))
    low, high = min(*levels, last.value), max(*levels, last.value)
    start = 0.0
    if 0 < high - low < high / 4:
        unit = 10 ** math.floor(math.log10(high - low))
        start = (low - 2 * (high - low)) // unit * unit
    left, right = min(start, low), max(high, 0)
    decimals = 2 if max(-low, high) < 1000 and any(round(bar.value, 2) % 1 for bar in chart.bars) else 0

    def row(bar: Bar, kind: str, one_end: float, other_end: float) -> Row:
        ends = sorted(100 * (end - left) / (right - left or 1) for end in (one_end, other_end))
        width = max(ends[1] - ends[0], NARROWEST)
        sign = "\N{MINUS SIGN}" if bar.value < 0 else "+" if kind == "up" and bar.value else ""
        figure = f"{'about ' if bar.is_estimate else ''}{sign}{abs(bar.value):,.{decimals}f}"
        return Row(bar, kind, figure, round(min(ends[0], 100 - width), 1), round(width, 1))

    between = (
        row(step, "down" if step.value < 0 else "up", level, level + step.value)
        for step, level in zip(steps, levels, strict=False)
    )
    rows = [row(first, "total", start, first.value), *between, row(last, "total", start, last.value)]
    return Waterfall(rows, f"{start:,.{decimals}f}" if start else "")
