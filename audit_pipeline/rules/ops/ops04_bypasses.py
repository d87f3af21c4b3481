"""OPS-04: runs at Hightouch or Census that the gate did not start."""

from collections.abc import Iterator
from datetime import UTC

from audit_pipeline.findings.finding import FAIL, Finding
from audit_pipeline.outputs.destinations.bypasses import LOOKBACK, RunComparison
from audit_pipeline.rules.runner import not_checked
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, length, moment


def bypass_findings(runs: RunComparison | Missing | None) -> Iterator[Finding]:
    if isinstance(runs, Missing):
        yield not_checked(runs, "bypass")
    elif runs and runs.bypasses:
        run_id, created = list(runs.bypasses.items())[-1]
        yield Finding(
            FAIL,
            f"{runs.sync} ran outside the gate in {len(runs.bypasses):,} of its {counted(runs.runs, 'run')} "
            f"since {moment(runs.since)}. The latest was run {run_id}, at {moment(created)}.",
            aspect="bypass",
            affected=len(runs.bypasses),
            unit="runs",
            denominator=runs.runs,
            last_seen=created.astimezone(UTC).date(),
            disposition="Find what started it, such as a Sequence, another job or a click in the app, and "
            f"leave the sync to the gate. This clears {length(LOOKBACK)} after the last such run.",
        )


def runs_compared(runs: RunComparison | Missing | None) -> str:
    """For a PASS: what was looked at."""
    if not isinstance(runs, RunComparison):
        return ""
    found = f"{counted(runs.runs, 'run')}, and none outside the gate" if runs.runs else "no run"
    return f"Since {moment(runs.since)}, {runs.sync} has had {found}."
