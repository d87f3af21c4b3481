"""What `doctor` says of one connection, table or input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from rich.console import Console
from rich.text import Text

from audit_pipeline.errors import SourceError
from audit_pipeline.wording import visible

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red", "not set": "dim"}


@dataclass(frozen=True)
class Line:
    standing: Literal["ok", "warning", "failed", "not set"]
    subject: str
    """Its place in audit.yaml."""
    text: str
    details: tuple[str, ...] = ()


def tried(subject: str, check: Callable[[], Line]) -> Line:
    try:
        return check()
    except SourceError as error:
        return Line("failed", subject, error.reason, (error.remedy,) if error.remedy else ())


def print_lines(title: str, lines: Sequence[Line]) -> None:
    if not lines:
        return
    console = Console()
    console.print(Text(title, "bold"))
    for line in lines:
        standing = (f"  {line.standing:9}", _STYLES[line.standing])
        console.print(
            Text.assemble(standing, (line.subject, "bold"), f": {visible(line.text)}"), soft_wrap=True
        )
        for detail in line.details:
            console.print(Text(" " * 11 + visible(detail)), soft_wrap=True)
    console.print()
