"""`audit-pipeline plan import`, `plan draft` and `plan check`"""

from datetime import date
from pathlib import Path

import click

from audit_pipeline.cli.options import FOLDER, Exit, as_of_option, config_option
from audit_pipeline.onboarding.terminal import command_line, plan_size, print_section, progress
from audit_pipeline.wording import counted, listed

out_option = click.option(
    "--out", type=FOLDER, required=True, help="The folder for events.csv and properties.csv."
)


@click.group()
def command() -> None:
    """Import, draft or check the tracking plan."""


def _meanings(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
    from audit_pipeline.onboarding.importers.sheet.headings import MEANINGS

    pairs = []
    for value in values:
        meaning, mark, heading = (part.strip() for part in value.partition("="))
        if not mark or meaning.lower() not in MEANINGS or not (heading or meaning.lower() == "property"):
            raise click.BadParameter(f"write MEANING=HEADING, where MEANING is one of {', '.join(MEANINGS)}.")
        pairs.append((meaning.lower(), heading))
    return pairs


@command.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@out_option
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="MEANING=HEADING",
    callback=_meanings,
    help='What a column of your own sheet holds, as in property="Data sent". May be repeated.',
)
@config_option
def import_(file: Path, out: Path, columns: list[tuple[str, str]], config_path: Path) -> None:
    """Convert another tool's plan.

    FILE is from Segment Protocols (JSON or CSV), Amplitude Data (CSV), Avo (JSON), RudderStack (the
    project's folder) or Mixpanel Lexicon (CSV), or is a sheet of your own. Importing into the same
    folder again keeps the tiers, owners and other cells that people filled in.
    """
    from audit_pipeline.onboarding.import_report import print_report
    from audit_pipeline.onboarding.importers.detect import import_plan
    from audit_pipeline.onboarding.plan_folder import PlanFolder
    from audit_pipeline.onboarding.reimport import merge

    folder = PlanFolder(out)
    if file.resolve() in (folder.events.resolve(), folder.properties.resolve()):
        raise click.BadParameter(f"it would overwrite {file}. Choose another folder.", param_hint="--out")
    imported = import_plan(file, columns)
    merged = merge(imported, folder)
    folder.write(merged.events, merged.properties)

    click.echo(
        f"Imported {plan_size(imported.event_rows(), imported.property_rows())} ({imported.vendor}) "
        f"into {folder.events} and {folder.properties}."
    )
    print_report(imported, merged, out / f"{file.resolve().name}.import.txt")
    _print_next_step(
        command_line("plan", "check", config=config_path)
        if _adopt(config_path, out)
        else command_line("plan", "check", out)
    )


@command.command()
@config_option
@as_of_option
@out_option
@click.option("--force", is_flag=True, help="Replace the plan that is in the folder.")
def draft(config_path: Path, as_of: date | None, out: Path, force: bool) -> None:
    """Write a plan from what the tools received.

    It asks only for what every row in the window did, and is meant for a person to review. When the
    data ends before today's window does, its last days are used.
    """
    from audit_pipeline.onboarding.draft.draft import draft_plan
    from audit_pipeline.onboarding.plan_folder import PlanFolder

    folder = PlanFolder(out)
    if not force and (folder.events.exists() or folder.properties.exists()):
        raise click.BadParameter(
            "it holds a plan. Choose another folder, or add --force.", param_hint="--out"
        )
    drafted = draft_plan(config_path, as_of, progress)
    folder.write(drafted.rows.events, drafted.rows.properties)

    click.echo(
        f"Drafted {plan_size(drafted.rows.events, drafted.rows.properties)} from {drafted.window} "
        f"into {folder.events} and {folder.properties}."
    )
    print_section("Tools left out, with no rows on those days", drafted.unread_tools)
    print_section("Left out", [f"{why}: {listed(sorted(names))}" for why, names in drafted.left_out.items()])
    print_section("To decide", drafted.rows.doubts, most=15)
    _adopt(config_path, out)
    _print_next_step(command_line("run", config=config_path, as_of=drafted.as_of))


def _adopt(config_path: Path, out: Path) -> bool:
    """Whether the project uses the plan in `out`. The user is told how to, where it does not."""
    from audit_pipeline.onboarding.plan_folder import PlanFolder
    from audit_pipeline.onboarding.setup.config_file import fill_in_plan, names_plan, plan_line

    folder = PlanFolder(out)
    if fill_in_plan(config_path, folder):
        click.echo(f"\n{config_path} now names this plan.")
    elif not names_plan(config_path, folder):
        print_section(f"To audit against it, set this in {config_path}", [plan_line(config_path, folder)])
        return False
    return True


def _print_next_step(line: str) -> None:
    print_section("Give tier 1 to the events that money or a sync depends on. Then", [line])


@command.command()
@click.argument("plan", type=click.Path(exists=True, path_type=Path), required=False)
@config_option
@click.pass_context
def check(context: click.Context, plan: Path | None, config_path: Path) -> None:
    """Find mistakes in the plan, without a warehouse or any secret.

    Checks the project's plan against its tools, or else PLAN: a folder with events.csv and
    properties.csv, or a workbook. Exits 2 when the plan cannot be loaded, and 1 when it has errors.
    """
    from audit_pipeline.onboarding.check.review import review_files, review_project

    review = review_files(plan) if plan else review_project(config_path)
    errors, warnings = counted(len(review.errors), "error"), counted(len(review.warnings), "warning")
    tools = f"for {listed(review.tools)}" if review.tools else "for no tool in particular"
    click.echo(
        f"Checked {plan_size(review.plan.events, review.plan.properties)} {tools}: {errors}, {warnings}."
    )
    print_section("Errors", [str(problem) for problem in review.errors])
    print_section("Warnings", [str(problem) for problem in review.warnings])
    context.exit(Exit.FINDINGS if review.errors else Exit.DONE)
