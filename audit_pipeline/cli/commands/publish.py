"""`audit-pipeline publish`"""

import sys
from datetime import UTC, datetime
from pathlib import Path

import click

from audit_pipeline.cli.options import Exit, config_option


@click.command()
@click.argument("output")
@config_option
@click.option("--dry-run", is_flag=True, help="Only print the verdict on the latest build.")
@click.option("--again", is_flag=True, help="Send it even if nothing has changed since the last send.")
def command(output: str, config_path: Path, dry_run: bool, again: bool) -> None:
    """Build OUTPUT, judge its gate, and start its sync only if the gate is open.

    Exits 1 when the gate is closed, and 3 when the sync fails.
    """
    asked_at = datetime.now(UTC)  # before the import, which takes seconds
    from audit_pipeline.orchestration.publication import launch

    outcome = (
        launch.preview(config_path, output)
        if dry_run
        else launch.publish(config_path, output, asked_at, again=again)
    )
    click.echo(outcome.text)
    if not outcome.succeeded:
        sys.exit(Exit.FAULT if outcome.sync_failed else Exit.FINDINGS)
