"""From a share of rows, sessions or spend to a severity."""

from audit_pipeline.findings.finding import FAIL, PASS, WARN, Severity

CHANCE_ROWS = 7
"""Where fewer rows than this were expected, finding none may be chance."""


def share(part: float, whole: float) -> float:
    """In percent, rounded so that a share exactly on a threshold compares as equal to it."""
    return round(100 * part / whole, 9) if whole else 0


def grade(share_pct: float, warn_above: float, fail_above: float) -> Severity:
    return FAIL if share_pct > fail_above else WARN if share_pct > warn_above else PASS


def worse(*severities: Severity) -> Severity:
    return min(severities, key=lambda severity: severity.rank)


def by_sample(sample: int, minimum_sample: int) -> tuple[Severity, str]:
    """The severity of a share that is past its FAIL threshold, and a sentence to append."""
    if sample >= minimum_sample:
        return FAIL, ""
    return WARN, low_sample(minimum_sample)


def low_sample(minimum_sample: int) -> str:
    return f" Low sample: under {minimum_sample:,} rows."
