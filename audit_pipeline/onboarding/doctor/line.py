"""What `doctor` says of one connection, table or input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, ParamSpec

import click

from audit_pipeline.errors import SourceError
from audit_pipeline.warehouses.base import Warehouse
from audit_pipeline.wording import visible

P = ParamSpec("P")
Status = Literal["ok", "warning", "failed", "not set"]
Nightly = tuple[tuple[Warehouse, int], ...]
"""What each statement of an ordinary night would bill, and where."""
_COLORS = {"ok": "green", "warning": "yellow", "failed": "red", "not set": "bright_black"}


@dataclass(frozen=True)
class Line:
    status: Status
    subject: str
    """Its place in audit.yaml."""
    text: str
    details: tuple[str, ...] = ()
    nightly: Nightly = ()


def line_or_failure(subject: str, check: Callable[P, Line], /, *args: P.args, **kwargs: P.kwargs) -> Line:
    try:
        return check(*args, **kwargs)
    except SourceError as error:
        return Line("failed", subject, error.reason, (error.remedy,) if error.remedy else ())


def print_lines(title: str, lines: Sequence[Line]) -> int:
    """Returns the number that failed."""
    if not lines:
        return 0
    click.secho(title, bold=True)
    for line in lines:
        status = click.style(f"{line.status:9}", fg=_COLORS[line.status])
        click.echo(f"  {status}{click.style(line.subject, bold=True)}: {visible(line.text)}")
        for detail in line.details:
            click.echo(" " * 11 + visible(detail))
    click.echo()
    return sum(line.status == "failed" for line in lines)
