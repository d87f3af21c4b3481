"""CHN-07: the warehouse's own channel logic agrees with the documented rules."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, Finding
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.tally import Tally
from audit_pipeline.marketing.channels.classifier import channel_key, is_unassigned
from audit_pipeline.marketing.channels.warehouse_channels import Compared, Comparison
from audit_pipeline.marketing.evidence import AttributionEvidence
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.channels.scoring import beneath, on_sessions
from audit_pipeline.rules.grading import ShareLimits, share
from audit_pipeline.rules.kind import CHANNEL
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, out_of, percent, sentences


class Limits(ShareLimits):
    warn_above_pct: Percent = 2
    """The share of sessions in another channel than documented above which the check warns."""
    fail_above_pct: Percent = 5
    """The share above which it fails."""


def check(comparison: Comparison, thresholds: Limits) -> Iterator[Finding]:
    if total := _sessions(comparison.rows):
        wrong = [row for row in comparison.rows if not row.agrees]
        unknown = _sessions(row for row in comparison.rows if is_unassigned(row.actual))
        figures = out_of(_sessions(wrong), total, "session")
        lead = f"The warehouse puts {figures} in another channel than the documented rules."
        headline = _graded(wrong, total, thresholds, lead)
        pairs = counted(len({row.pair for row in comparison.rows}), "source and medium pair")
        days = f" on {comparison.days}" if comparison.days else ""
        note = f"Looked at: {pairs}{days}. Its own unknown share is {percent(unknown, total)}."
        left_out = comparison.unmapped_sessions + comparison.sessions_outside
        if headline.severity is PASS and share(left_out, total + left_out) > thresholds.warn_above_pct:
            next_step = "Check that the model is being built, or that the map has every pair."
            headline = replace(headline, severity=NOT_CHECKED, disposition=next_step)
            note += f" It leaves out {counted(left_out, 'session')} that GA4 has."
        yield replace(headline, message=sentences(headline.message, note))
        yield from beneath(headline, _details(wrong, total, thresholds))
    else:
        yield Finding(NOT_CHECKED, "The warehouse's channels cover no session of these days.")
    if comparison.unmapped_sessions:
        yield Finding(
            NOT_CHECKED,
            f"The map has no line for the pairs of {counted(comparison.unmapped_sessions, 'session')}.",
            property="pairs outside the map",
            affected=comparison.unmapped_sessions,
            unit="sessions",
            disposition="Export the map again, with every pair that the warehouse holds.",
        )


def _details(wrong: list[Compared], total: int, limits: Limits) -> Iterator[Finding]:
    groups = grouped(wrong, lambda row: (row.pair, row.actual or "no channel", row.expected))
    for (pair, actual, expected), rows in groups.items():
        figures = out_of(_sessions(rows), total, "session")
        lead = f'"{pair}" is "{actual}" in the warehouse, and should be {expected}: {figures}.'
        yield replace(_graded(rows, total, limits, lead), property=pair, aspect=f"{actual} for {expected}")


def _graded(wrong: list[Compared], total: int, limits: Limits, lead: str) -> Finding:
    unpaid = _sessions(row for row in wrong if row.is_paid and _is_organic_or_direct(row.actual))
    coalesced = _sessions(
        row for row in wrong if is_unassigned(row.expected) and channel_key(row.actual) == "direct"
    )
    severity = FAIL if unpaid or coalesced else limits.grade(_sessions(wrong), total)
    message = sentences(
        lead,
        f"Paid traffic is counted as organic or direct in {counted(unpaid, 'session')}." if unpaid else "",
        f"Traffic with no known channel is counted as Direct in {counted(coalesced, 'session')}."
        if coalesced
        else "",
    )
    return on_sessions(severity, message, Tally(_sessions(wrong)), Tally(total))


def _is_organic_or_direct(channel: str | None) -> bool:
    key = channel_key(channel)
    return "organic" in key or key in ("direct", "seo")


def _sessions(rows: Iterable[Compared]) -> int:
    return sum(row.sessions for row in rows)


RULE = Rule(
    code="CHN-07",
    name="Warehouse channel logic",
    evidence=AttributionEvidence,
    check=check,
    kind=CHANNEL,
    summary="The warehouse gives each source and medium the channel that the registry, your own rules or "
    "GA4's default rules give it.",
    why="Two sets of channel logic give two answers to one question, and budgets follow the wrong one.",
    verdicts="Graded by the share of sessions that disagree. Fails at any share when paid traffic is in an "
    "organic or direct channel, or Unassigned traffic in Direct. "
    "Not checked when the model's days or the map's pairs leave out more than the warning share. "
    "N/A without a model or a map.",
    bad_example="The model's CASE ends in ELSE 'Direct', as dbt-ga4 does for a null source and medium.",
    good_example="The CASE ends in ELSE 'Unassigned', and each departure from GA4 is in channels.rules.",
    disposition="Correct the model's rule, or document the departure in channels.rules. Do not copy GA4's "
    "numbers into the warehouse.",
)
