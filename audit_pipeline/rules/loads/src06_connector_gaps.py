"""SRC-06: no ad, CRM or Stripe connector has stopped or has gaps."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.tally import Tally
from audit_pipeline.marketing.ads.spend_gaps import PlatformDays
from audit_pipeline.marketing.connector_evidence import ConnectorEvidence
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.rules.channels.chn06_spend_joins import Limits
from audit_pipeline.rules.kind import NO_FIX
from audit_pipeline.rules.rule import Rule, not_checked
from audit_pipeline.runs.completeness import LOAD_DELAY, Completeness
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, listed


def check(
    platforms: list[PlatformDays],
    connectors: list[Completeness | Missing],
    calendar: Calendar,
    chn_06_thresholds: Limits,
) -> Iterator[Finding]:
    limits = chn_06_thresholds
    ads = [platform.completeness(limits.paid_sessions, limits.ongoing_pct) for platform in platforms]
    for connector in (*ads, *connectors):
        if isinstance(connector, Missing):
            yield not_checked(connector)
        else:
            finding = _judge(connector, calendar.as_of - LOAD_DELAY)
            yield replace(finding, property=connector.name if len(ads) > 1 else "")


def _judge(connector: Completeness, due: date) -> Finding:
    name, period, holds = connector.name, connector.period, connector.holds
    if gaps := connector.gaps:
        seen = counted(connector.activity_on(connector.missing_days), connector.shown_by)
        message = f"{name} has no {holds} for {listed(gaps, most=3)}, yet there were {seen} then."
        if gaps[0].start > due:
            return Finding(INFO, f"{message} The connector may only be late.")
        if connector.rows and gaps[-1].end == period.end:
            message += f" Its last day with rows is {max(connector.rows)}."
        # Without an earlier day of rows, the account may be new, or the activity may be another account's.
        has_loaded = any(day < gaps[-1].start for day in connector.rows)
        missing = Tally(len(connector.missing_days), dict.fromkeys(sorted(connector.missing_days), 1))
        days = Tally(len(period), dict.fromkeys(period.days, 1))
        return Finding(FAIL if has_loaded else WARN, message).counting(missing, days, "days")
    if not connector.empty:
        return Finding(PASS, f"{name} has rows on all {counted(len(period), 'day')}.")
    empty = f"{name} has no {holds} for {listed(connector.empty, most=3)}"
    if not connector.activity_on(period.days):
        message = f"{empty}, and no {connector.shown_by} in the window shows whether it should have."
        return Finding(NOT_CHECKED, message, disposition="If it was active then, check the connector.")
    seen = counted(
        connector.activity_on(day for days in connector.empty for day in days.days), connector.shown_by
    )
    return Finding(PASS, f"{empty}. With {seen} then, those days look idle.")


RULE = Rule(
    code="SRC-06",
    name="Connector completeness",
    evidence=ConnectorEvidence,
    check=check,
    kind=NO_FIX,
    summary="An ad, CRM or Stripe connector has rows on every day on which other evidence shows activity.",
    why="Days that were not loaded look like a fall in spend, leads or sales, or like surplus events.",
    verdicts="Fails when rows stop or have a gap while paid sessions, lead events or purchases go on. Warns "
    "when the rows begin late or there are none. A day without rows is no defect by itself: with no other "
    "evidence, it is not checked. For ads, the limits are CHN-06's.",
    bad_example="Google Ads' token expires. Spend ends on the 3rd, and clicks keep arriving in GA4.",
    good_example="The ads are paused on the 3rd, and both spend and clicks end.",
    disposition="Check that the connector still syncs and has access, then sync those days again. For a "
    "downloaded report, download the whole window.",
)
