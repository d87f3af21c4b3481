"""`audit-pipeline override`"""

import sys
from pathlib import Path

import click

from audit_pipeline.cli.options import Exit, config_option


@click.command()
@click.argument("output")
@config_option
@click.option("--by", required=True, metavar="NAME", help="The person who answers for it.")
@click.option("--reason", required=True, help="Why the sync should go ahead.")
@click.option(
    "--until",
    required=True,
    metavar="TIME",
    help="When it expires: 2026-11-03T18:00 (UTC unless it has an offset), the end of 2026-11-03, or in 12h.",
)
def command(output: str, config_path: Path, by: str, reason: str, until: str) -> None:
    """Waive the findings that close the gate of OUTPUT now.

    It never waives a failed build or a later finding, and it sends nothing: publish afterwards.
    """
    from audit_pipeline.orchestration.publication import launch

    outcome = launch.override(config_path, output, by, reason, until)
    click.echo(outcome.text)
    sys.exit(Exit.DONE if outcome.succeeded else Exit.FINDINGS)
