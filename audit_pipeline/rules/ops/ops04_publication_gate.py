"""OPS-04: a sync can start on a failed or stale build, or no drill has shown that it cannot."""

from collections.abc import Iterator
from datetime import UTC

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.outputs.destinations.bypasses import LOOKBACK, RunComparison
from audit_pipeline.outputs.evidence import PublicationEvidence
from audit_pipeline.outputs.records import Drill, Send
from audit_pipeline.project.config.outputs import Output
from audit_pipeline.rules.rule import Rule, not_checked
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, length, listed, moment

PAUSE = "Its owner should consider pausing the sync until then; the audit pauses nothing."


def check(
    output: Output,
    freshness_checks: list[str] | Missing,
    freshness_remedy: str,
    own_trigger: str | Missing,
    vendor_runs: RunComparison | Missing | None,
    drill: Drill | Missing,
    last_sent: Send | Missing | None,
) -> Iterator[Finding]:
    if output.kind == "dashboard":
        gaps = list(_dashboard_gaps(output))
    else:
        gaps = [*_activation_gaps(output, own_trigger, last_sent), *_bypasses(vendor_runs)]
    if isinstance(freshness_checks, Missing):
        gaps.append(not_checked(freshness_checks, "freshness"))
    elif not (freshness_checks or output.is_static):
        gaps.append(_no_freshness(output, freshness_remedy))
    yield from gaps
    if isinstance(drill, Missing):
        yield not_checked(drill)
        return
    subject = f"The drill of {moment(drill.finished_at)}, approved by {drill.approved_by},"
    if not drill.passed:
        cases = listed(case.name for case in drill.cases if not case.passed)
        next_step = "Fix the gate, and drill it again."
        severity, step = (WARN, next_step) if output.kind == "dashboard" else (FAIL, f"{next_step} {PAUSE}")
        yield Finding(severity, f"{subject} failed on: {cases}.", disposition=step)
    elif not drill.cases:
        yield Finding(NOT_CHECKED, f"{subject} ran no case.", disposition="Drill the gate again.")
    elif not (gaps or isinstance(freshness_checks, Missing)):
        effect = "is labelled stale" if output.kind == "dashboard" else "is not sent"
        claim = f"A failed or stale build {effect}, by {listed(freshness_checks)}."
        if not freshness_checks:
            claim = f"A failed build {effect}. Its age is not checked, since its tables have `sla: none`."
        proof = f"{subject} showed it in {counted(len(drill.cases), 'case')}."
        if isinstance(vendor_runs, RunComparison):
            runs = vendor_runs.runs
            found = f"{counted(runs, 'run')}, and none outside the gate" if runs else "no run"
            proof += f" Since {moment(vendor_runs.since)}, {vendor_runs.sync} has had {found}."
        yield Finding(PASS, f"{claim} {proof}")


def _no_freshness(output: Output, next_step: str) -> Finding:
    if output.kind == "dashboard":
        message = "Nothing says how fresh this dashboard must be, so age never makes it stale."
        return Finding(WARN, message, aspect="freshness", disposition=next_step)
    effect = "the gate stays closed" if output.mode == "enforce" else "the sync can run on a stale table"
    message = f"No table has an SLA and no dbt source has a freshness limit, so {effect}."
    return Finding(FAIL, message, aspect="freshness", disposition=f"{next_step} {PAUSE}")


def _dashboard_gaps(output: Output) -> Iterator[Finding]:
    if not output.label_file:
        message = "This dashboard shows no stale label, so its readers cannot tell old figures from new."
        next_step = "Set `label_file`, and show what it says on the dashboard."
        yield Finding(WARN, message, aspect="label", disposition=next_step)


def _activation_gaps(
    output: Output, own_trigger: str | Missing, last_sent: Send | Missing | None
) -> Iterator[Finding]:
    if isinstance(own_trigger, Missing):
        yield not_checked(own_trigger, "trigger")
    elif own_trigger:
        message = f"The sync also starts outside the gate ({own_trigger}), and can then send a bad build."
        next_step = f"Remove that trigger, so that only the gate starts it. {PAUSE}"
        yield Finding(FAIL, message, aspect="trigger", disposition=next_step)
    if output.mode == "observe":
        message = "The gate only observes, so the sync can run on stale or broken data."
        next_step = f"Set `mode: enforce` once its verdicts look right. {PAUSE}"
        yield Finding(FAIL, message, aspect="mode", disposition=next_step)
    if isinstance(last_sent, Missing):
        yield not_checked(last_sent, "send")
    elif last_sent and last_sent.overlap:
        message = (
            f"{last_sent.overlap} during the sync of {moment(last_sent.started_at)}, so the destination may "
            "hold rows that the gate did not judge."
        )
        next_step = "Check the destination, and keep the build's schedule clear of the sync."
        yield Finding(WARN, message, aspect="send", disposition=next_step)
    elif not (last_sent or output.sync):
        message = "This output has no `sync`, and nothing has been sent through its gate."
        next_step = "Add `sync`, or gate the Dagster asset that sends it."
        yield Finding(NOT_CHECKED, message, aspect="send", disposition=next_step)


def _bypasses(runs: RunComparison | Missing | None) -> Iterator[Finding]:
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


RULE = Rule(
    code="OPS-04",
    name="Publication gate",
    evidence=PublicationEvidence,
    check=check,
    summary="A sync starts only after a successful build on fresh data, and a drill has shown it.",
    why="An alert comes after the upload, and an ad platform or a CRM does not give rows back.",
    verdicts=(
        "FAIL when the sync has a trigger of its own or lately ran outside the gate, "
        "the gate checks no freshness or only observes, or the "
        "latest drill failed. WARN for a dashboard with no working stale label, and when a rebuild "
        "or a change of its tables overlapped the last sync. NOT CHECKED without a drill on the present settings."
    ),
    bad_example="Hightouch runs the sync every hour, whether or not last night's dbt build passed.",
    good_example="Only `audit-pipeline publish` starts the sync, and last week's drill passed.",
    disposition=f"Put the sync behind its gate, and drill it. {PAUSE}",
)
