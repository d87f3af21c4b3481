"""From a share of rows, sessions or spend to a severity."""

from audit_pipeline.findings.finding import FAIL, PASS, WARN, Severity
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.rule import Thresholds

CHANCE_ROWS = 7
"""Where fewer rows than this were expected, finding none may be chance."""


def share(part: float, whole: float) -> float:
    """In percent, rounded so that a share exactly on a threshold compares as equal to it."""
    return round(100 * part / whole, 9) if whole else 0


class ShareLimits(Thresholds):
    """A subclass gives both their defaults."""

    warn_above_pct: Percent
    fail_above_pct: Percent

    def grade(self, part: float, whole: float) -> Severity:
        pct = share(part, whole)
        return FAIL if pct > self.fail_above_pct else WARN if pct > self.warn_above_pct else PASS


def worse(*severities: Severity) -> Severity:
    return min(severities, key=lambda severity: severity.rank)


def by_sample(sample: int, minimum_sample: int) -> tuple[Severity, str]:
    """The severity of a share that is past its FAIL threshold, and a sentence to append."""
    return (FAIL, "") if sample >= minimum_sample else (WARN, low_sample(minimum_sample))


def by_policy(policy: str | None, is_over: bool, sample: int, minimum_sample: int) -> tuple[Severity, str]:
    """The same for values that the plan does not allow, under their property's policy."""
    if policy == "reject":
        return FAIL, " Its policy rejects any."
    return by_sample(sample, minimum_sample) if is_over else (WARN, "")


def low_sample(minimum_sample: int) -> str:
    return f" Low sample: under {minimum_sample:,} rows."
