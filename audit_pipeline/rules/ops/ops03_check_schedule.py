"""OPS-03: checks are scheduled often enough for the SLA, and really run."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Annotated

from pydantic import Field, NonNegativeInt

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.outputs.controls.schedules import CheckSchedule
from audit_pipeline.rules.rule import Rule, Thresholds, not_checked
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, length, moment


class Limits(Thresholds):
    days: Annotated[int, Field(ge=1, le=90)] = 3
    """How far back missed runs are looked for."""
    grace_minutes: NonNegativeInt = 60
    """A run that was due this recently may still be under way."""


def check(
    sla: timedelta,
    schedule: CheckSchedule,
    check_runs: list[datetime] | Missing,
    now: datetime,
    thresholds: Limits,
) -> Iterator[Finding]:
    if (gap := schedule.longest_gap) is None:
        yield Finding(FAIL, f"The checks are not scheduled: {schedule} is never due.", aspect="interval")
        return
    pace = f"up to {length(gap)} apart, and the SLA is {length(sla)}"
    if gap > sla / 2:
        yield Finding(
            FAIL if gap > sla else WARN,
            f"The checks are scheduled {pace}.",
            aspect="interval",
            disposition=f"Run them at least every {length(sla / 2)}.",
        )
    if isinstance(check_runs, Missing):
        yield not_checked(check_runs, "runs")
    elif not check_runs:
        message = f"The checks are due on {schedule}, and no run of theirs has ever finished."
        yield Finding(FAIL, message, aspect="runs")
    else:
        yield _runs(schedule, gap, check_runs, now, thresholds, pace)


def _runs(
    schedule: CheckSchedule,
    gap: timedelta,
    runs: Sequence[datetime],
    now: datetime,
    limits: Limits,
    pace: str,
) -> Finding:
    # Nothing was due before the first run, as far as anyone can tell.
    start = max(runs[0] - gap, now - max(timedelta(days=limits.days), 2 * gap))
    # Schedulers differ on which pass through a repeated hour they take, and either will do.
    clock = schedule.on_the_clock
    starts = sorted(map(clock, runs))
    due, missed = [], []
    for time, following in pairwise(schedule.due_after(start)):
        ran = bisect_left(starts, clock(time)) < bisect_left(starts, clock(following))
        if time > now or (not ran and time > now - timedelta(minutes=limits.grace_minutes)):
            break
        if following > runs[0]:
            due.append(time)
            if not ran:
                missed.append(time)
    if not due:
        return Finding(NOT_CHECKED, "No scheduled check was due before this audit.", aspect="runs")
    since = f"{counted(len(due), 'check')} due since {due[0]:%Y-%m-%d}"
    if not missed:
        return Finding(
            PASS, f"Of {since}, none was missed. They are due on {schedule}, {pace}.", aspect="runs"
        )
    return Finding(
        FAIL,
        f"Of {since}, {len(missed):,} did not run to the end. The last was due at {moment(missed[-1])}.",
        aspect="runs",
        affected=len(missed),
        unit="runs",
        denominator=len(due),
        since=missed[0].date(),
    )


RULE = Rule(
    code="OPS-03",
    name="Check schedule matches the SLA",
    evidence=ControlEvidence,
    check=check,
    summary="An output's checks are due at least twice within its SLA, and every run that was due happened.",
    why="A table can be stale for a whole interval before a check looks, and for ever if the check stopped.",
    verdicts=(
        "FAIL when the checks are further apart than the SLA, are not running, or missed a run. WARN when "
        "they are further apart than half the SLA. NOT CHECKED without an SLA or a history of runs."
    ),
    bad_example="The SLA is 24 hours, and the checks run on weekdays only.",
    good_example="The SLA is 24 hours, the checks run every 12, and none was missed.",
    disposition="Check that the schedule is switched on, and that its scheduler is running.",
)
