"""`audit-pipeline demo`"""

import sys
from datetime import UTC, datetime
from pathlib import Path

import click

from audit_pipeline.cli.options import FOLDER, Exit


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, default="audit-demo")
def command(folder: Path) -> None:
    """Write an example project into DIR, publish its outputs, and audit it."""
    from audit_pipeline.cli.auditing import audit
    from audit_pipeline.demo.outputs import VALUES, switch_to_cents
    from audit_pipeline.demo.project import write_demo
    from audit_pipeline.errors import writing
    from audit_pipeline.orchestration.publication.launch import publish
    from audit_pipeline.project.config.root import load_config

    today = datetime.now(UTC).date()
    with writing(folder):
        config_path = write_demo(folder, today)
    click.echo(f"Wrote an invented shop's events into {folder}, with defects planted in them.")

    def show_publish(output: str, remark: str = "") -> None:
        click.secho(f"\n$ audit-pipeline publish {output}{remark and f'  # {remark}'}", bold=True)
        click.echo(publish(config_path, output, datetime.now(UTC)).text)

    for output in load_config(config_path).outputs:
        show_publish(output)
        if output == VALUES:
            show_publish(output, "nothing has changed")
            switch_to_cents(folder)
            show_publish(output, "the build now writes cents")
    click.secho("\n$ audit-pipeline run", bold=True)
    if audit(config_path, today, None, folder / "out").errors:
        sys.exit(Exit.FAULT)
