"""`audit-pipeline sql`"""

import sys
from datetime import date
from pathlib import Path

import click

from audit_pipeline.cli.options import Exit, as_of_option, config_option, window_end_option


@click.command()
@click.argument("tools", nargs=-1)
@config_option
@as_of_option
@window_end_option
@click.option("--pending", is_flag=True, help="Only the days that the next run would read.")
def command(
    tools: tuple[str, ...], config_path: Path, as_of: date | None, window_end: date | None, pending: bool
) -> None:
    """Print the statements that read each of TOOLS, without running them.

    With no TOOLS, it prints those of every tool, and then those over ads, the CRM, systems of record
    and what outputs read.

    Values are written out, so a statement can be pasted into the warehouse's console. The salt is
    not: a stand-in takes its place, and only the hashes differ.
    """
    from audit_pipeline.audit.judging import queries_of
    from audit_pipeline.errors import InputError, Problem, SourceError
    from audit_pipeline.events.statements import query_scripts, script
    from audit_pipeline.project.calendar import Calendar
    from audit_pipeline.project.project import load_project
    from audit_pipeline.runs.run import Run
    from audit_pipeline.wording import did_you_mean

    project = load_project(config_path)
    project.state.check_format()
    known = project.config.tools
    if unknown := [name for name in tools if name not in known]:
        problems = (f'no tool is named "{name}".{did_you_mean(name, known)}' for name in unknown)
        raise InputError(*(Problem(config_path, "", problem) for problem in problems))

    status = Exit.DONE
    with Run(project, Calendar.of(project.config.window, as_of, window_end), "sql") as run:
        for tool in dict.fromkeys(tools or known):
            try:
                click.echo(script(run, tool, pending))
            except SourceError as error:
                click.echo(f"Error: {tool}: {error}", err=True)
                status = Exit.FAULT
        scripts, faults = query_scripts(run, [] if tools else queries_of(project))
        for text in scripts:
            click.echo(text)
        for fault in faults:
            click.echo(f"Error: {SourceError(fault.reason, fault.remedy)}", err=True)
            status = Exit.FAULT
    sys.exit(status)
