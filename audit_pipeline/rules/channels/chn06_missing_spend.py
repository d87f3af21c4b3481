"""CHN-06: days and platforms whose spend is missing."""

from collections.abc import Iterator
from dataclasses import replace

from audit_pipeline.findings.finding import INFO, NOT_CHECKED, WARN, Finding
from audit_pipeline.findings.tally import Tally
from audit_pipeline.marketing.ads.coverage import runs
from audit_pipeline.marketing.ads.spend_gaps import PlatformDays
from audit_pipeline.marketing.ads.spend_join import SpendJoin
from audit_pipeline.wording import counted, listed

_NEXT_STEP = "Check that the connector still syncs, or download the report again for the whole window."


def missing_spend(spend: SpendJoin, fewest_sessions: int, ongoing_pct: float) -> Iterator[Finding]:
    for platform in spend.platforms:
        name, coverage = platform.name, platform.coverage
        if coverage.straddled:
            message = (
                f"{name}'s spend for {listed(runs(coverage.straddled), most=3)} is left out: it is in rows of "
                "several days that reach outside the window."
            )
            next_step = "Break the report down by day."
            yield Finding(
                NOT_CHECKED, message, property=f"{name}: rows of several days", disposition=next_step
            )
        sessions = _ongoing(platform, ongoing_pct)
        if sessions.total >= fewest_sessions:
            yield _gap(platform, sessions)
        elif not (coverage.spent or coverage.straddled):
            message = f"{name} has no spend on these days. Platforms send no row for a day without activity."
            next_step = "If ads ran, check the connector's access."
            yield Finding(INFO, message, property=name, disposition=next_step)
    for name, count in spend.unlisted.items():
        if count >= fewest_sessions:
            message = f"{name} brought {counted(count, 'paid session')}, and `ads` has none of its spend."
            severity = NOT_CHECKED if spend.expects_all else INFO
            yield Finding(severity, message, property=name, disposition="Add its spend to `ads`.")


def _ongoing(platform: PlatformDays, ongoing_pct: float) -> Tally:
    """The paid sessions in the gaps in which they did not fall off, as they do when ads are paused."""
    by_day, spent = platform.sessions.days, platform.coverage.spent
    usual = sum(by_day.get(day, 0) for day in spent) / len(spent) if spent else 0
    days = {
        day: by_day.get(day, 0)
        for gap in platform.coverage.gaps
        if (sessions := sum(by_day.get(day, 0) for day in gap.days))
        and 100 * sessions >= ongoing_pct * usual * len(gap)
        for day in gap.days
    }
    return Tally(sum(days.values()), days)


def _gap(platform: PlatformDays, sessions: Tally) -> Finding:
    message = (
        f"{platform.name} has no spend for {listed(runs(sessions.days), most=3)}, "
        f"yet its ads brought {counted(sessions.total, 'session')} then."
    )
    finding = Finding(NOT_CHECKED, message, property=platform.name, disposition=_NEXT_STEP)
    # With no day of spend to compare with, they may be visitors who return after the ads have ended.
    if not platform.coverage.spent:
        return finding
    return replace(finding, severity=WARN).counting(sessions, platform.sessions, "sessions")
