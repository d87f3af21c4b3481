"""Rows on the judged days that repeat a key from before them, such as last week's orders sent again."""

from collections.abc import Sequence
from dataclasses import replace

from audit_pipeline.findings.finding import Finding
from audit_pipeline.project.calendar import Period
from audit_pipeline.wording import counted, percent


def with_replays(found: Sequence[Finding], longer: Sequence[Finding], period: Period) -> list[Finding]:
    """D12's findings on `period`, with the repeats on those days that only the `longer` period shows."""
    own = {finding.id: finding.affected or 0 for finding in found}
    replays = {}
    for finding in longer:
        if finding.aspect == "duplicates" and finding.tally and finding.base:
            repeats, rows = finding.tally.within(period), finding.base.within(period)
            if repeats > own.get(finding.id, 0):
                message = (
                    f"{repeats:,} of {counted(rows, 'row')} of {finding.event} ({percent(repeats, rows)}) "
                    f"repeat an earlier {finding.property}, some from before {period.start}."
                )
                replays[finding.id] = replace(finding, message=message, affected=repeats, denominator=rows)
    return [*(finding for finding in found if finding.id not in replays), *replays.values()]
