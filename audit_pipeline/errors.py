"""The two ways a command can be stopped, each with its exit status."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from audit_pipeline.wording import visible

T = TypeVar("T")
MOST_PROBLEMS_SHOWN = 50


@dataclass(frozen=True)
class Problem:
    """One mistake in a user's input: the file, the place in it ("row 4") and the cause."""

    file: str | Path
    place: str
    cause: str

    def __str__(self) -> str:
        where = ", ".join(part for part in (str(self.file), self.place) if part)
        return visible(f"{where}: {self.cause}" if where else self.cause)


class InputError(Exception):
    """Wrong arguments, configuration or input files. Exit status 2."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        lines = [str(problem) for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if hidden := len(self.problems) - len(lines):
            lines.append(f"and {hidden:,} more")
        super().__init__("\n".join(lines))


def refusal(file: str | Path, cause: str, place: str = "") -> InputError:
    """For a mistake after which there is no point in looking for more."""
    return InputError(Problem(file, place, cause))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Around a write to a place that the user named."""
    try:
        yield
    except OSError as error:
        raise refusal(path, f"cannot be written: {error.strerror}") from None


class SourceError(Exception):
    """A source, or the state, could not be read or written completely. Exit status 3.

    The text reaches reports and logs, so it names tables, columns and files, and never a value.
    """

    def __init__(self, reason: str, remedy: str = "") -> None:
        super().__init__(visible(f"{reason} {remedy}".strip()))
        self.reason, self.remedy = reason, remedy


def unexpected(error: Exception) -> str:
    """Its kind and its place. Its text is left out, because a library's error can quote rows."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"an unexpected {type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"


class Problems:
    """Gathers mistakes, so that all are reported at once."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, file: str | Path, place: str, cause: str) -> None:
        self.found.append(Problem(file, place, cause))

    @contextmanager
    def gathering(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.found.extend(error.problems)

    def load(self, loader: Callable[[Path], T], path: Path | None) -> T | None:
        """None for a file that is not given, and for one whose mistakes were gathered."""
        with self.gathering():
            return loader(path) if path else None
        return None

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)
