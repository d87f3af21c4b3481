"""`audit-pipeline doctor`"""

from datetime import date
from pathlib import Path

import click

from audit_pipeline.cli.options import Exit, as_of_option, config_option


@click.command()
@config_option
@as_of_option
@click.pass_context
def command(context: click.Context, config_path: Path, as_of: date | None) -> None:
    """Try each connection, table and input, and show what a run will scan.

    It audits nothing. Exits 2 when an input file is wrong, and 3 when a source cannot be audited.
    """
    from audit_pipeline.onboarding.doctor.checkup import Checkup
    from audit_pipeline.onboarding.doctor.line import print_lines
    from audit_pipeline.onboarding.terminal import command_line, print_section
    from audit_pipeline.wording import counted

    checkup, failures = Checkup(config_path, as_of), 0
    for title, lines in checkup.sections():
        print_lines(title, lines)
        failures += sum(line.standing == "failed" for line in lines)
    if checkup.billed:
        click.echo(f"Finding the tables and their days billed {checkup.billed}, as it will on each run.")
    click.echo(f"{counted(failures, 'thing')} to fix." if failures else "Ready to run.")
    if better := checkup.better_as_of:
        line = command_line("run", config=config_path, as_of=better)
        print_section("The data does not reach across this window. To audit its last days", [line])
    if failures:
        context.exit(Exit.BAD_INPUT if checkup.has_bad_input else Exit.FAULT)
