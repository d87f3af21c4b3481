"""Names the one browser, device, system, host, country or app version that holds a finding's rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import log
from typing import TYPE_CHECKING

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.segments import place
from audit_pipeline.events.tool_plan import Focus
from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.tally import Tally
from audit_pipeline.project.calendar import Period
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.runs.run import Run
from audit_pipeline.wording import percent

if TYPE_CHECKING:
    import pandas as pd

HELD = 2 / 3
"""A segment holds a finding when it has this much of it, and the others have it several times less often."""
CLEANER = 5
CHANCE = 0.001
"""That so many visitors all fall in the segment."""
DAYS_BEFORE = 7


@dataclass(frozen=True)
class _Holder:
    dimension: str
    segment: str
    held: float
    """Its share of the finding's rows."""
    share: float
    """Its share of the rows that could have the defect."""

    @property
    def surprise(self) -> float:
        """Each visitor makes it this much less likely to be chance, as a logarithm."""
        sides = (self.held, self.share), (1 - self.held, 1 - self.share)
        return sum(held * log(held / share) for held, share in sides if held)


def with_segments(run: Run, findings: Iterable[Finding], period: Period) -> list[Finding]:
    return [
        replace(one, notes=(note, *one.notes)) if (note := _note(run, one, period)) else one
        for one in findings
    ]


def _note(run: Run, finding: Finding, period: Period) -> str:
    tally = finding.tally
    is_of_rows = (
        finding.is_flagged
        and finding.unit.startswith(("rows", "items"))
        and finding.tool in run.project.config.tools
    )
    if not (is_of_rows and tally and tally.days):
        return ""
    focus = Focus(sources=(finding.source,) if finding.source else ())
    series = ToolEvidence(run, finding.tool, period, focus).series
    if isinstance(series, Missing):
        return ""
    event, key = finding.event, finding.property
    if planned := series.plan.by_canonical_name.get(event):
        event, key = planned.name, next((one.key for one in planned.properties if one.name == key), key)
    table = series.table("segment_counts")
    table = table[table["event"] == event]
    visitors = table[table["measure"] == "devices"]
    rows_each = visitors["denominator"].sum() / max(visitors["numerator"].sum(), 1)
    sample = (
        tally.total / max(rows_each, 1) if finding.unit != "items" else len(tally.days) + tally.total / 10
    )
    holders = [
        one
        for _, counts in table[(table["property"] == key) & (table["measure"] != "devices")].groupby(
            "measure"
        )
        for one in _holders(counts, tally)
        if sample * one.surprise >= -log(CHANCE)
    ]
    if not holders:
        return ""
    # Where two hold it all, as phones and Safari may, the smaller says more.
    best = min(holders, key=lambda one: (-round(one.held, 1), one.share, one.dimension))
    return (
        f"{'All' if best.held > 0.995 else percent(best.held, 1)} of this is {place(best.dimension, best.segment)}, "
        f"against {percent(best.share, 1)} of the {'traffic' if not key else finding.unit}."
    )


def _holders(counts: "pd.DataFrame", tally: Tally) -> Iterator[_Holder]:
    """The finding is either these counts on its days, or how far they moved from the days before."""
    day, columns = counts["day"].dt.date, ["numerator", "denominator"]
    is_before = day.isin(sorted({one for one in day if one < min(tally.days)})[-DAYS_BEFORE:])
    now, before = (
        counts[is_among].groupby(["dimension", "segment"])[columns].sum()
        for is_among in (day.isin(list(tally.days)), is_before)
    )
    if ("", "") not in now.index:
        return
    usual = (before["numerator"] / before["denominator"]).reindex(now.index)
    moved = now["numerator"] - now["denominator"] * usual.fillna(usual.get(("", ""), 0))
    for found in (now["numerator"], moved):
        whole = found["", ""]
        if not 0.7 <= abs(whole) / tally.total <= 1.4:
            continue
        for (dimension, segment), count in found[found / whole >= HELD].to_dict().items():
            held = min(1, count / whole)
            share = now["denominator"].to_dict()[dimension, segment] / now["denominator"].to_dict()["", ""]
            if 0 < share < 1 and held / share >= CLEANER * (1 - held) / (1 - share):
                yield _Holder(dimension, segment, held, share)
        return
