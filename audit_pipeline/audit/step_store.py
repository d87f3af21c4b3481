"""The results of an audit's steps, in the state, since steps may share neither memory nor disk."""

from contextlib import suppress
from dataclasses import astuple, dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, Generic, TypeVar
from urllib.parse import quote, unquote

from pydantic import ConfigDict, TypeAdapter

from audit_pipeline.audit.conclusion import has_report
from audit_pipeline.findings.result import WarehouseUse
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.runs.run import Run

T = TypeVar("T")
FOLDER = "steps"
LONGEST_RUN = timedelta(hours=6)
_TIME = "%Y%m%dT%H%M%S%f%z"
_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")


@dataclass(frozen=True)
class StepRecord(Generic[T]):
    __pydantic_config__ = _JSON

    settings: str
    """A digest of the settings that the result depends on."""
    warehouses: list[WarehouseUse]
    """What the step's process had used when the step ended."""
    result: T | None = None
    missing: Missing | None = None
    is_not_applicable: bool = False


@dataclass(frozen=True)
class StepFile:
    """All of this is in the file's name, so that choosing and pruning read no file."""

    step: str
    saved_at: str
    as_of: str
    first_day: str
    last_day: str
    run_id: str

    @property
    def name(self) -> str:
        return f"{FOLDER}/{','.join(quote(part, safe='') for part in astuple(self))}.json"

    def is_for(self, calendar: Calendar) -> bool:
        return (self.as_of, self.first_day, self.last_day) == _dates(calendar)


def save(run: Run, step: str, kind: Any, record: StepRecord[Any]) -> None:
    file = StepFile(step, datetime.now(UTC).strftime(_TIME), *_dates(run.calendar), run.id)
    # A warning, as about a set where a frozenset is declared, would print the value.
    content = _adapter(kind).dump_json(record, exclude_defaults=True, warnings=False)
    run.project.state.write(file.name, content)


def load(run: Run, file: StepFile, kind: Any) -> StepRecord[Any] | None:
    """None when it is gone or damaged, or has another version's shape. The step can make it again."""
    with suppress(ValueError):
        return _adapter(kind).validate_json(run.project.state.read(file.name) or b"")
    return None


def stored_files(run: Run) -> list[StepFile]:
    """Newest first."""
    files = []
    for name in run.project.state.names(FOLDER):
        parts = name.removeprefix(f"{FOLDER}/").removesuffix(".json").split(",")
        with suppress(TypeError):  # not a step's file
            files.append(StepFile(*map(unquote, parts)))
    return sorted(files, key=lambda file: file.saved_at, reverse=True)


def prune(run: Run) -> None:
    """Keeps the results of runs that are under way, and each step's latest while it is in the lookback."""
    files = stored_files(run)
    latest = {file.step: file for file in reversed(files)}
    since = (datetime.now(UTC) - LONGEST_RUN).strftime(_TIME)
    recent = {file.run_id for file in files if file.saved_at > since}
    live = {run.id, *(run_id for run_id in recent if not has_report(run.project, run_id))}
    for file in files:
        is_current = latest[file.step] == file and file.first_day >= str(run.calendar.lookback_start)
        if not is_current and file.run_id not in live:
            run.project.state.delete(file.name)


def _dates(calendar: Calendar) -> tuple[str, str, str]:
    return str(calendar.as_of), str(calendar.window.start), str(calendar.window.end)


@cache
def _adapter(kind: Any) -> TypeAdapter[StepRecord[Any]]:
    return TypeAdapter(StepRecord[kind])
