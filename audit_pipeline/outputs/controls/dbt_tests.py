"""The latest result of each dbt test behind an output, and since when it has been finding rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from audit_pipeline.outputs.dbt.artifacts import Artifacts
from audit_pipeline.outputs.dbt.manifest import Node
from audit_pipeline.outputs.dbt.results import LatestResult
from audit_pipeline.outputs.digest import digest
from audit_pipeline.storage.state.store import State


@dataclass(frozen=True)
class DbtTest:
    key: str
    name: str
    model: str
    outcome: LatestResult | None
    is_upstream: bool = False
    """It is not on a model that the output reads, but on something which that is built from."""
    is_unit: bool = False
    owner: str = ""
    stores_failures: bool = False
    since: date | None = None
    """The first run that the audit saw of its current streak of warnings or failures."""

    @property
    def warned(self) -> bool:
        return bool(self.outcome and self.outcome.status == "warn")

    @property
    def failed(self) -> bool:
        return bool(self.outcome and self.outcome.failed)

    @property
    def ran(self) -> bool:
        return bool(self.outcome and (self.outcome.succeeded or self.outcome.failed))


@dataclass(frozen=True)
class DbtTests:
    tests: tuple[DbtTest, ...]
    last_command: str = "dbt build"
    failure_archive: str = ""


def dbt_tests(artifacts: Artifacts, models: Sequence[Node], state: State) -> DbtTests:
    manifest, critical = artifacts.manifest, {model.unique_id for model in models}
    tests: dict[str, DbtTest] = {}
    for node in manifest.lineage(models):
        for test in (*manifest.tests_on(node), *manifest.unit_tests_on(node)):
            outcome = artifacts.outcomes.get(test.unique_id)
            found = DbtTest(
                key=digest(test.unique_id, 16),
                name=str(test),
                model=str(node),
                outcome=outcome,
                is_upstream=node.unique_id not in critical,
                is_unit=test.resource_type == "unit_test",
                owner=test.owner or node.owner,
                stores_failures=test.stores_failures(by_default=bool(outcome and outcome.failures_stored)),
            )
            tests.setdefault(found.key, found)
    if not tests:
        return DbtTests(())
    since = _failing_since(state, list(tests.values()))
    # A unit test need not run in production, and its pass says nothing of the data.
    relevant = (test for test in tests.values() if test.failed or not test.is_unit)
    dated = tuple(replace(test, since=since.get(test.key)) for test in relevant)
    return DbtTests(dated, artifacts.runs[-1].command_line, artifacts.settings.failure_archive)


def _failing_since(state: State, tests: Sequence[DbtTest]) -> dict[str, date]:
    """dbt overwrites its results. A run that leaves a test out says nothing, and does not end its streak."""
    name = "controls/dbt_warnings.json"
    with state.lock("dbt_warnings"):
        before = state.load(name, dict[str, date]) or {}
        since = dict(before)
        for test in tests:
            if not (test.outcome and test.ran):
                continue
            day = test.outcome.at.date()
            if test.warned or test.failed:
                since.setdefault(test.key, day)
            elif day >= since.get(test.key, day):
                since.pop(test.key, None)
        if since != before:
            state.save(name, since, backup=True)
    return since
