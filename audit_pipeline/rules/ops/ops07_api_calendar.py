"""OPS-07: no custom job's API version runs out unnoticed."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from pydantic import NonNegativeInt

from audit_pipeline.findings.finding import NOT_APPLICABLE, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.outputs.controls.registers import ApiJob
from audit_pipeline.project.config.outputs import Output
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.runs.evidence import Missing, NotApplicable
from audit_pipeline.wording import counted


class Limits(Thresholds):
    notice_days: NonNegativeInt = 90
    """A version that sunsets within this many days needs a migration owner."""


def check(
    api_jobs: list[ApiJob] | Missing, output: Output, as_of: date, thresholds: Limits
) -> Iterator[Finding]:
    if isinstance(api_jobs, Missing):
        severity = NOT_APPLICABLE if isinstance(api_jobs, NotApplicable) else WARN
        yield Finding(severity, api_jobs.reason, disposition=api_jobs.remedy)
        return
    yield from (_judge(job, as_of, thresholds) for job in api_jobs)
    if output.sync and output.sync.command and not api_jobs:
        yield Finding(
            NOT_CHECKED,
            "This output is sent by a command of your own, and no job in the API calendar serves it.",
            aspect="sync",
            disposition="Add the job, with this output under `outputs`. Its sunset may be `none`.",
        )
    elif not api_jobs:
        yield Finding(NOT_APPLICABLE, "No job in the API calendar serves this output.")


def _judge(job: ApiJob, today: date, limits: Limits) -> Finding:
    version = f"{job.api} {job.version}"
    uses = f"The job {job.job} uses {version.strip() or 'an API version'}"
    finding = partial(Finding, property=job.job, aspect=version)
    if job.sunset is None:
        if job.never_sunsets:
            return finding(PASS, f"{uses}, which the calendar says has no sunset.")
        step = "Look up the date with the vendor, or write `none`."
        return finding(NOT_CHECKED, f"{uses}, with no sunset date given.", disposition=step)
    days = (job.sunset - today).days
    is_at_risk = days <= 0 or (days <= limits.notice_days and not job.migration_owner)
    when = f"sunsets in {counted(days, 'day')}, on" if days > 0 else "was sunset on"
    message = f"{uses}, which {when} {job.sunset}."
    if job.migration_owner or is_at_risk:
        message += f" {job.migration_owner or 'Nobody'} owns the migration."
    return finding(WARN if is_at_risk else PASS, message)


RULE = Rule(
    code="OPS-07",
    name="API version and deprecation calendar",
    evidence=ControlEvidence,
    check=check,
    summary="A calendar lists each custom job's API version, and a version near its sunset has an owner.",
    why="Ad platforms retire API versions on fixed dates, and a job that is pinned to one stops that day.",
    verdicts=(
        "WARN when there is no calendar, a version is past its sunset, or one is near it with no migration "
        "owner. N/A with no custom jobs. NOT CHECKED for a job with no date, or a sync command that the "
        "calendar does not list. It never fails."
    ),
    bad_example="The upload job's API version sunsets next month, and nobody owns the migration.",
    good_example="Every job is listed, and the one version that ends this quarter has a migration owner.",
    disposition="Confirm the date with the vendor, name a migration owner, and move to a current version.",
)
