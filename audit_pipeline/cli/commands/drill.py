"""`audit-pipeline drill`"""

import sys
from pathlib import Path

import click

from audit_pipeline.cli.options import Exit, config_option


@click.command()
@click.argument("output")
@config_option
@click.option("--approved-by", required=True, metavar="NAME", help="The person who approved the drill.")
def command(output: str, config_path: Path, approved_by: str) -> None:
    """Prove that the gate of OUTPUT holds, and record it for OPS-04.

    It runs on a safe copy, and never touches the real build, warehouse or destination.
    Each of the output's alert routes is sent one real alert, marked as a test, for OPS-06.
    """
    from audit_pipeline.orchestration.publication import launch

    outcome = launch.drill(config_path, output, approved_by)
    click.echo(outcome.text)
    sys.exit(Exit.DONE if outcome.succeeded else Exit.FINDINGS)
