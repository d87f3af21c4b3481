"""The shape of evidence: a class per kind of subject, whose attributes rules ask for by name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from audit_pipeline.errors import SourceError
from audit_pipeline.findings.result import Chart
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.runs.run import Run

if TYPE_CHECKING:
    from audit_pipeline.runs.query import Query

T = TypeVar("T")


@dataclass(frozen=True)
class Missing:
    """Stands in for evidence that is not there. A rule that needs it says NOT CHECKED."""

    reason: str
    remedy: str = ""
    is_fault: bool = False
    """A configured source could not be read, which makes the exit status 3."""

    def __str__(self) -> str:
        return f"{self.reason} {self.remedy}".strip()


@dataclass(frozen=True)
class NotApplicable(Missing):
    """There is nothing of the kind to check. A rule that needs it says N/A."""


class Evidence(ABC):
    """Subclasses offer each piece as a `cached_property`, so only what is asked for is read."""

    name: ClassVar[str]
    """Names the Dagster step, together with the subject."""
    judges_recent_days: ClassVar[bool] = False

    def __init__(self, run: Run, subject: str, period: Period) -> None:
        self.run, self.subject, self.period = run, subject, period
        self.project, self.config, self.calendar = run.project, run.project.config, run.calendar
        self.minimum_sample = self.config.window.minimum_sample

    @classmethod
    @abstractmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        """Keys of tools or outputs, or the empty string for the project as a whole."""

    @classmethod
    def tools_read(cls, config: Config, subject: str) -> Sequence[str]:
        """The tools whose stored days this evidence is made from."""
        return ()

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence["Query[Any]"]:
        """Every query that this evidence reads, beside its tools' stored days."""
        return ()

    @classmethod  # noqa: B027
    def validate(cls, project: Project) -> None:
        """Raises InputError for mistakes in the input files, before any warehouse is read."""

    def charts(self) -> Sequence[Chart]:
        return ()

    @cached_property
    def _asked(self) -> dict[str, object]:
        return {}

    def piece(self, name: str) -> object:
        """A rule's argument. It is remembered for `faults`."""
        self._asked[name] = getattr(self, name)
        return self._asked[name]

    def faults(self) -> list[Missing]:
        """Among the pieces that rules asked for, and the queries."""
        pieces = [piece for piece in self._asked.values() if isinstance(piece, Missing) and piece.is_fault]
        queries = self.queries(self.project, self.subject)
        unread = [fault for query in queries for fault in query.faults_in(query.read(self.run))]
        return list(dict.fromkeys([*pieces, *unread]))


def or_missing(gather: Callable[[], T]) -> T | Missing:
    try:
        return gather()
    except SourceError as error:
        return Missing(error.reason, error.remedy, is_fault=True)
