"""A named person's waiver of what closes a gate now."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from audit_pipeline.errors import Problems
from audit_pipeline.findings.size import accepted_size
from audit_pipeline.gate.verdict import judge, record_verdict, run_now
from audit_pipeline.outputs.build import AssetBuilds
from audit_pipeline.outputs.records import Override, Records, Verdict
from audit_pipeline.project.config.base import duration
from audit_pipeline.project.config.columns import time_of
from audit_pipeline.project.project import Project
from audit_pipeline.wording import moment


def draft_override(by: str, reason: str, until: str, now: datetime, prefix: str = "--") -> Override:
    """One that waives nothing yet. Raises InputError, which writes `prefix` before an argument's name."""
    problems = Problems()
    if not by.strip():
        problems.add("", f"{prefix}by", "name the person who answers for the override")
    if not reason.strip():
        problems.add("", f"{prefix}reason", "say why the sync should go ahead")
    end = now
    try:
        if (end := _expiry(until.strip(), now)) <= now:
            problems.add("", f"{prefix}until", f"{moment(end)} has passed")
    except (ValueError, OverflowError):
        problems.add(
            "", f"{prefix}until", f'"{until}" is not a time such as 2026-11-03T18:00, 2026-11-03 or 12h'
        )
    problems.raise_any()
    return Override(" ".join(by.split()), " ".join(reason.split()), now, end, {})


def grant_override(
    project: Project, key: str, run_id: str, asset_builds: AssetBuilds, draft: Override
) -> tuple[Override, Verdict]:
    """The override, which is recorded only if it waives something, and the verdict after it."""
    with run_now(project, run_id) as run:
        reasons = judge(run, key, asset_builds).reasons
        waives = {reason.key: reason.message for reason in reasons if reason.key}
        sizes = {name: [size for one in reasons if one.key == name for size in one.sizes] for name in waives}
        accepted = {name: accepted_size(found) for name, found in sizes.items() if found}
        override = replace(draft, waives=waives, sizes=accepted)
        if override.waives:
            Records(project.state, key).add_override(override)
        # In the same run, so that no query is paid for twice.
        return override, record_verdict(project, judge(run, key, asset_builds))


def _expiry(text: str, now: datetime) -> datetime:
    """A length of time from now; a date, through its end; or a time, in UTC unless it names an offset."""
    with suppress(ValueError):
        return now + duration(text)
    return time_of(text.removesuffix("UTC").strip(), is_max=True).astimezone(UTC)
