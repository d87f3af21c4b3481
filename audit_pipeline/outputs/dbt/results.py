"""run_results.json, and the freshness results in sources.json or freshness.json."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, ClassVar

from pydantic import AliasPath, BeforeValidator, Field

from audit_pipeline.outputs.dbt.files import Artifact, DbtRecord, Instant, Lowered
from audit_pipeline.outputs.dbt.manifest import Criteria

# These report "success" for every model and test that they compile, and run none.
_ONLY_COMPILE = ("generate", "compile", "show", "list", "parse")
# "reused" is dbt v2's word for a node whose code and inputs have not changed.
_SUCCESSES = ("success", "pass", "warn", "no-op", "reused")
_FAILURES = ("error", "fail", "runtime error", "partial success")
# What `--empty` compiles each ref() and source() to.
_EMPTY_INPUT = re.compile(r"\(select \* from \S+ where false limit 0\)")


class Timing(DbtRecord):
    started_at: Instant | None = None


class NodeResult(DbtRecord):
    unique_id: str
    status: Lowered
    failures: int | None = None
    timing: tuple[Timing, ...] | None = None
    has_empty_input: Annotated[bool, BeforeValidator(lambda sql: bool(_EMPTY_INPUT.search(str(sql))))] = (
        Field(False, validation_alias="compiled_code")
    )


class RunResults(Artifact):
    schemas: ClassVar[Mapping[str, range]] = {"run-results": range(4, 7)}
    written_by: ClassVar[str] = "dbt build"

    results: tuple[NodeResult, ...]
    command: str | None = Field(None, validation_alias=AliasPath("args", "which"))
    is_empty: bool | None = Field(None, validation_alias=AliasPath("args", "empty"))
    is_sample: Annotated[bool, BeforeValidator(bool)] = Field(
        False, validation_alias=AliasPath("args", "sample")
    )
    stores_failures: bool | None = Field(None, validation_alias=AliasPath("args", "store_failures"))

    @property
    def only_compiled(self) -> bool:
        if self.command:
            return self.command in _ONLY_COMPILE
        return any(r.unique_id.startswith("test.") and r.status == "success" for r in self.results)

    @property
    def command_line(self) -> str:
        command = "docs generate" if self.command == "generate" else self.command or ""
        flag = "--empty" if self.is_empty else "--sample" if self.is_sample else ""
        return " ".join(filter(None, ("dbt", command, flag)))

    def status_of(self, result: NodeResult) -> str:
        """A run on no rows or some proves nothing. dbt v2 leaves `--empty` out of `args`, so its SQL is checked."""
        if self.is_empty or (self.is_empty is None and result.has_empty_input):
            return "empty"
        return "sample" if self.is_sample else result.status


@dataclass(frozen=True)
class LatestResult:
    """The result of one model or test in one invocation."""

    status: str
    failures: int | None
    invocation_id: str
    at: datetime
    failures_stored: bool
    started_at: datetime

    @property
    def succeeded(self) -> bool:
        return self.status in _SUCCESSES

    @property
    def failed(self) -> bool:
        """A node that was skipped has neither failed nor succeeded."""
        return self.status in _FAILURES


def latest_outcomes(runs: Iterable[RunResults]) -> dict[str, LatestResult]:
    """By unique ID. `runs` come oldest first."""
    outcomes = {}
    for run in runs:
        if run.only_compiled:
            continue
        for result in run.results:
            starts = [step.started_at for step in result.timing or () if step.started_at]
            outcomes[result.unique_id] = LatestResult(
                run.status_of(result),
                result.failures,
                run.metadata.invocation_id or "",
                run.metadata.generated_at,
                bool(run.stores_failures),
                max(starts, default=run.metadata.generated_at),
            )
    return outcomes


class SourceResult(DbtRecord):
    unique_id: str
    status: Lowered
    max_loaded_at: Instant | None = None
    criteria: Criteria | None = None


class Freshness(Artifact):
    schemas: ClassVar[Mapping[str, range]] = {"sources": range(2, 4), "freshness": range(1)}
    written_by: ClassVar[str] = "dbt source freshness"

    results: tuple[SourceResult, ...]
