"""CHN-06: days and platforms whose spend is missing."""

from collections.abc import Iterator

from audit_pipeline.findings.finding import INFO, NOT_CHECKED, Finding
from audit_pipeline.marketing.ads.spend_join import SpendJoin
from audit_pipeline.runs.completeness import runs
from audit_pipeline.wording import counted, listed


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
        if gaps := platform.completeness(fewest_sessions, ongoing_pct).gaps:
            message = f"{name}'s spend for {listed(gaps, most=3)} is missing, so it could not be joined."
            yield Finding(NOT_CHECKED, message, property=name, disposition="See SRC-06.")
        elif not (coverage.spent or coverage.straddled):
            message = f"{name} has no spend on these days. Platforms send no row for a day without activity."
            next_step = "If ads ran, check the connector's access."
            yield Finding(INFO, message, property=name, disposition=next_step)
    for name, count in spend.unlisted.items():
        if count >= fewest_sessions:
            message = f"{name} brought {counted(count, 'paid session')}, and `ads` has none of its spend."
            severity = NOT_CHECKED if spend.expects_all else INFO
            yield Finding(severity, message, property=name, disposition="Add its spend to `ads`.")
