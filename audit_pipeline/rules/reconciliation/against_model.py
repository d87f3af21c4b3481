"""What REC-02 and REC-03 say of a platform's figures against a model's."""

import math
from collections.abc import Iterator
from dataclasses import replace

from audit_pipeline.findings.finding import NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.marketing.ads.comparison import ROUNDING, Cause, Comparison, Difference
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.grading import ShareLimits
from audit_pipeline.runs.completeness import runs
from audit_pipeline.wording import listed, sentences


class Limits(ShareLimits):
    warn_above_pct: Percent = 0.5
    """The share of the platform's total that differs, in either direction, above which the check warns."""
    fail_above_pct: Percent = 2
    """The share above which it fails."""


def judge(comparison: Comparison, model: str, aspect: str, limits: Limits) -> Iterator[Finding]:
    name, unit = comparison.platform, comparison.unit
    base = max(comparison.reported, comparison.differing)
    by_cause = grouped(comparison.differences, lambda difference: difference.cause)
    severity = limits.grade(comparison.differing, base) if by_cause else PASS
    # Restatements change an amount a little. They do not drop or repeat a campaign on day after day.
    if severity is PASS and any(
        len(by_cause.get(cause, ())) > 2 for cause in (Cause.DROPPED, Cause.REPEATED)
    ):
        severity = WARN
    message = sentences(
        f"{name} reports {_figure(comparison.reported, unit)} {unit}, and the model {model} has "
        f"{_figure(comparison.modelled, unit)}, for {listed(runs(comparison.days), most=3)}.",
        *(_cause(cause, some, unit) for cause, some in by_cause.items()),
        _factor(comparison),
        comparison.note,
    )
    finding = Finding(severity, message, property=name, aspect=aspect)
    yield replace(finding, affected=round(comparison.differing, 2), unit=unit, denominator=round(base, 2))
    if comparison.unloaded:
        days = listed(runs(comparison.unloaded), most=3)
        yield Finding(
            NOT_CHECKED,
            f"{model} has figures for {days}, when {name} has no rows, so those days are left out.",
            property=name,
            aspect=f"{aspect}, days without rows",
            disposition="Check that the connector has those days, and that the model does not fill them in.",
        )


def _cause(cause: Cause, differences: list[Difference], unit: str) -> str:
    def size(some: list[Difference]) -> float:
        return sum(abs(difference.amount) for difference in some)

    days = listed(runs({day for difference in differences for day in difference.days.days}), most=3)
    campaigns = grouped((one for one in differences if one.campaign), lambda one: one.campaign)
    largest = [f'"{name}"' for name in sorted(campaigns, key=lambda name: -size(campaigns[name]))]
    where = f", in {listed(largest, most=3)}" if largest else ""
    amount = size(differences)
    return f"{cause.capitalize()}: {_figure(amount, unit)} on {days}{where}."


def _factor(comparison: Comparison) -> str:
    """A constant factor points to a unit, a rate or a fee, and not to a join."""
    factors = [one.modelled / one.reported for one in comparison.differences if one.cause is Cause.OTHER]
    if len(factors) < 3 or not math.isclose(min(factors), max(factors), rel_tol=2 * ROUNDING):
        return ""
    hint = ", as when micros are not divided" if round(factors[0], -4) == 1_000_000 else ""
    return f"Where amounts differ, the model has {factors[0]:,.2f} times the platform's{hint}."


def _figure(value: float, unit: str) -> str:
    return f"{value:,.2f}".removesuffix(".00" if unit == "conversions" else "")
