"""What `plan import` prints. A long report is summarised, and written in full to a file."""

from pathlib import Path

import click

from audit_pipeline.onboarding.importers.imported import Imported
from audit_pipeline.onboarding.plan_folder import write_or_refuse
from audit_pipeline.onboarding.reimport import DEFAULTS, MergedPlan
from audit_pipeline.onboarding.terminal import print_section
from audit_pipeline.wording import counted, visible

MOST_LINES = 25
"""Of one section."""
_NOT_CARRIED = "Not carried into the plan"


def print_report(imported: Imported, merged: MergedPlan, details: Path) -> None:
    sections = {title: list(dict.fromkeys(lines)) for title, lines in imported.reading.items()} | {
        "Defaults, where the source does not say": [
            f"{column} {DEFAULTS[column]} for {counted(events, 'event')}"
            for column, events in merged.defaulted.items()
            if events
        ],
        "Against the plan that was there": merged.changes,
        _NOT_CARRIED: imported.not_carried(),
    }
    for title, lines in sections.items():
        is_summarised = title == _NOT_CARRIED and len(lines) > MOST_LINES
        print_section(title, imported.not_carried_summary() if is_summarised else lines, most=MOST_LINES)
    # The file of an earlier import is rewritten too, or it would describe a source that has changed.
    if any(len(lines) > MOST_LINES for lines in sections.values()) or details.exists():
        parts = [
            "".join([f"{title}:\n", *(f"  {visible(line)}\n" for line in lines)])
            for title, lines in sections.items()
            if lines
        ]
        write_or_refuse(details, "\n".join(parts).encode())
        click.echo(f"\nThe whole account is in {details}.")
