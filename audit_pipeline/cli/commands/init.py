"""`audit-pipeline init`"""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from audit_pipeline.cli.options import FILE, config_option
from audit_pipeline.warehouses.engines import ENGINES
from audit_pipeline.wording import listed

_CHOICES = {engine.init_options[0].flag: engine for engine in ENGINES.values()}
_OPTIONS = {option.flag: option for engine in ENGINES.values() for option in engine.init_options}


@click.command(
    params=[
        click.Option([f"--{flag}"], type=FILE if o.metavar == "FILE" else str, metavar=o.metavar, help=o.help)
        for flag, o in _OPTIONS.items()
    ]
)
@click.argument("exports", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--dataset", "datasets", metavar="NAME", multiple=True, help="Only this dataset. Repeatable.")
@click.option("--timezone", metavar="ZONE", help="Where the tools cut their days.  [default: UTC]")
@config_option
@click.option("--force", is_flag=True, help="Replace the configuration that is there.")
@click.option("--schema-only", is_flag=True, help="Only write the editor's schema, as after an upgrade.")
def command(
    exports: tuple[Path, ...],
    datasets: tuple[str, ...],
    timezone: str | None,
    config_path: Path,
    force: bool,
    schema_only: bool,
    **options: str | Path | None,
) -> None:
    """Find your exports and write audit.yaml.

    EXPORTS are folders or files. With none, and no warehouse, it asks where to look; in a script it
    searches the current folder.
    """
    from audit_pipeline.onboarding.setup.config_file import write_schema
    from audit_pipeline.onboarding.setup.start import Places, ask_places, start_project

    if schema_only:
        click.echo(f"Wrote {write_schema(config_path)}.")
        return
    if config_path.exists() and not force:
        raise click.UsageError(f"{config_path} is already there. Add --force to replace it.")
    places = Places(
        exports, _warehouse({f: value for f, value in options.items() if value}), datasets, timezone
    )
    if datasets and not places.warehouse:
        raise click.UsageError(f"--dataset goes with {_flags(_CHOICES, 'or')}.")
    if not (exports or places.warehouse):
        places = ask_places(timezone) if sys.stdin.isatty() else Places((Path(),), timezone=timezone)
    start_project(config_path, places)


def _warehouse(given: dict[str, str | Path]) -> dict[str, str | Path]:
    chosen = [engine for flag, engine in _CHOICES.items() if flag in given]
    if len(chosen) > 1:
        raise click.UsageError(f"Give one of {_flags(_CHOICES, 'and')}.")
    settings = {option.flag: option.setting for engine in chosen for option in engine.init_options}
    for stray in given.keys() - settings:
        owners = [flag for flag, engine in _CHOICES.items() if stray in (o.flag for o in engine.init_options)]
        raise click.UsageError(f"--{stray} goes with {_flags(owners, 'or')}.")
    values = {setting: given[flag] for flag, setting in settings.items() if flag in given}
    return {"type": chosen[0].name, **values} if chosen else {}


def _flags(flags: Iterable[str], conjunction: str) -> str:
    return listed((f"--{flag}" for flag in flags), conjunction=conjunction)
