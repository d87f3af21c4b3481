"""`audit-pipeline doctor`"""

import sys
from datetime import date
from pathlib import Path

import click

from audit_pipeline.cli.options import Exit, as_of_option, config_option


@click.command()
@config_option
@as_of_option
def command(config_path: Path, as_of: date | None) -> None:
    """Try each connection, table and input, and show what a run will scan.

    It audits nothing. Exits 2 when an input file is wrong, and 3 when a source cannot be audited.
    """
    from audit_pipeline.onboarding.doctor.checkup import check_project

    failures, has_bad_input = check_project(config_path, as_of)
    if failures:
        sys.exit(Exit.BAD_INPUT if has_bad_input else Exit.FAULT)
