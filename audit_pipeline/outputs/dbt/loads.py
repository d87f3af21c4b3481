"""Whether a build read its sources while they were fresh.

dbt keeps only a source's latest load. When that came after the build, the loads that the gate saw
earlier distinguish a source that keeps loading from one that was stale and has since caught up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from audit_pipeline.outputs.dbt.artifacts import Artifacts
from audit_pipeline.outputs.dbt.manifest import Node
from audit_pipeline.storage.state.store import State
from audit_pipeline.wording import moment

SAME_JOB = timedelta(hours=1)
"""With nothing else known, a load this soon after a build is assumed to be a routine one."""
CONTINUOUS = timedelta(minutes=15)
"""A source loads continuously when checks before and after a build both find a load this recent."""
_LOADS_KEPT = 50
_HISTORY = "outputs/{}/dbt_loads.json"


@dataclass(frozen=True)
class SourceLoad:
    loaded_at: datetime
    """dbt's `max_loaded_at`."""
    arrived_at: datetime
    """The same, unless the checks show that the rows came at another time than they say."""
    checked_at: datetime
    """The last check that found no later load."""

    @property
    def age(self) -> timedelta:
        return self.checked_at - self.loaded_at


@dataclass(frozen=True)
class LoadHistory:
    build_id: str
    build_seen_at: datetime
    """When the gate first saw that build."""
    loads: dict[str, tuple[SourceLoad, ...]] = field(default_factory=dict)
    """By the source's unique ID, oldest first."""


def updated_loads(
    state: State, output: str, artifacts: Artifacts, build_id: str, now: datetime
) -> LoadHistory:
    """The loads that the output's gate has seen, with the present freshness results added."""
    before = state.load(_HISTORY.format(output), LoadHistory) or LoadHistory(build_id, now)
    loads = dict(before.loads)
    if freshness := artifacts.freshness:
        checked_at = freshness.metadata.generated_at
        for result in freshness.results:
            if loaded_at := result.max_loaded_at:
                loads[result.unique_id] = _with_check(loads.get(result.unique_id, ()), loaded_at, checked_at)
    return LoadHistory(build_id, before.build_seen_at if before.build_id == build_id else now, loads)


def record_loads(
    state: State, output: str, artifacts: Artifacts, build_id: str, now: datetime
) -> LoadHistory:
    with state.lock(f"dbt_loads-{output}"):
        history = updated_loads(state, output, artifacts, build_id, now)
        if history != state.load(_HISTORY.format(output), LoadHistory):
            state.save(_HISTORY.format(output), history, backup=True)
    return history


def read_times(artifacts: Artifacts, lineage: Sequence[Node]) -> dict[str, datetime]:
    """When each node was first read into a table. A view has no such time: it reads when it is queried."""
    tables = [
        (outcome.started_at, node)
        for node in lineage
        if (outcome := artifacts.outcomes.get(node.unique_id)) and node.config.materialized != "view"
    ]
    times: dict[str, datetime] = {}
    for started_at, table in sorted(tables, key=lambda pair: pair[0]):
        for node in artifacts.manifest.lineage([table]):
            times.setdefault(node.unique_id, started_at)
    return times


def missed_loads(
    artifacts: Artifacts, history: LoadHistory, read_at: dict[str, datetime], now: datetime
) -> Iterator[str]:
    """A sentence for each source that is fresh now, and is not shown to be so in the build."""
    for result in artifacts.freshness.results if artifacts.freshness else ():
        key = result.unique_id
        source, built_at = artifacts.manifest.sources.get(key), read_at.get(key)
        limit = result.criteria.error_limit if result.criteria else None
        if not (source and built_at and limit and result.max_loaded_at) or result.status == "error":
            continue
        if cause := _stale_cause(history.loads[key], built_at, limit, now):
            build = f"The build of {moment(built_at)}"
            yield f"{build} came before the latest load of the dbt source {source}, {cause}."


def _with_check(known: tuple[SourceLoad, ...], loaded_at: datetime, at: datetime) -> tuple[SourceLoad, ...]:
    if known and known[-1].loaded_at == loaded_at:
        return (*known[:-1], replace(known[-1], checked_at=max(at, known[-1].checked_at)))
    # Rows that the last check did not find came after it, whatever their load time says.
    is_backdated = known and loaded_at <= known[-1].checked_at
    load = SourceLoad(loaded_at, at if is_backdated else min(loaded_at, at), at)
    return (*known, load)[-_LOADS_KEPT:]


def _stale_cause(loads: Sequence[SourceLoad], built_at: datetime, limit: timedelta, now: datetime) -> str:
    latest = loads[-1]
    if latest.arrived_at <= built_at:
        return ""
    if now - built_at > limit:
        return "and is itself older than that source's freshness limit"
    if earlier := next((load for load in reversed(loads) if load.arrived_at <= built_at), None):
        if built_at - earlier.loaded_at <= limit:
            return ""
        if earlier.age > limit or built_at - earlier.checked_at <= limit:
            return f"and the load before it, at {moment(earlier.loaded_at)}, was past its freshness limit"
        if max(earlier.age, latest.age) <= CONTINUOUS:
            return ""
    if min(load.arrived_at for load in loads if load.arrived_at > built_at) - built_at <= SAME_JOB:
        return ""
    return "and nothing shows that the source was fresh then"
