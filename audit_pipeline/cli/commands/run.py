"""`audit-pipeline run`"""

import sys
from datetime import date
from pathlib import Path

import click

from audit_pipeline.cli import options
from audit_pipeline.cli.options import FAILING, FOLDER, Exit


@click.command()
@options.config_option
@options.as_of_option
@options.window_end_option
@click.option("--out", type=FOLDER, help="A folder for a copy of the report and the findings.")
@click.option("--refresh", is_flag=True, help="Read stored days again.")
@options.fail_on_option
def command(
    config_path: Path,
    as_of: date | None,
    window_end: date | None,
    out: Path | None,
    refresh: bool,
    fail_on: str,
) -> None:
    """Audit the project, and write the report. Starts no build and no sync."""
    from audit_pipeline.cli.auditing import audit

    result = audit(config_path, as_of, window_end, out, refresh)
    if result.errors:
        sys.exit(Exit.FAULT)
    if any(finding.severity in FAILING[fail_on] for finding in result.findings):
        sys.exit(Exit.FINDINGS)
