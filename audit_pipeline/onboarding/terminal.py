"""Output helpers that the set-up commands share."""

import shlex
from collections.abc import Sequence, Sized
from datetime import date
from pathlib import Path

import click

from audit_pipeline.wording import counted, visible

USUAL_CONFIG = Path("audit.yaml")


def command_line(*arguments: object, config: Path = USUAL_CONFIG, as_of: date | None = None) -> str:
    """A command that can be pasted into a shell as it is."""
    options = [*(["-c", config] if config != USUAL_CONFIG else []), *(["--as-of", as_of] if as_of else [])]
    return shlex.join(["audit-pipeline", *map(str, [*arguments, *options])])


def progress(message: str) -> None:
    click.secho(visible(message), dim=True, err=True)


def plan_size(events: Sized, properties: Sized) -> str:
    return f"{counted(len(events), 'event')} and {counted(len(properties), 'property', 'properties')}"


def print_section(title: str, lines: Sequence[str], most: int | None = None) -> None:
    if most and len(lines) > most:
        lines = [*lines[:most], f"and {len(lines) - most:,} more"]
    if lines:
        click.echo("\n".join(["", f"{title}:", *(f"  {visible(line)}" for line in lines)]))
