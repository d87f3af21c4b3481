"""Q21: the tables in which dbt keeps the rows that failed a test. It reads metadata alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Self

from audit_pipeline.outputs.dbt.manifest import Manifest, Node
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import Table, Warehouse

DEFAULT_SUFFIX = "dbt_test__audit"

Place = tuple[str, str]
"""A schema and a table, in lower case."""


@dataclass(frozen=True)
class FailureTests:
    """Where the manifest's tests would store their rows, as one output sees them."""

    own: frozenset[Place] = frozenset()
    foreign: frozenset[Place] = frozenset()
    """Only other outputs depend on these tests, and report them."""
    unclaimed: frozenset[Place] = frozenset()
    are_stored: bool = False
    """One of the output's own tests is set to store its rows."""

    @classmethod
    def of(cls, manifest: Manifest, lineage: Iterable[Node], every_lineage: Iterable[Node]) -> Self:
        own = [test for node in lineage for test in manifest.tests_on(node)]
        claimed = _places(test for node in every_lineage for test in manifest.tests_on(node))
        return cls(
            own=_places(own),
            foreign=claimed - _places(own),
            unclaimed=_places(n for n in manifest.nodes.values() if n.resource_type == "test") - claimed,
            are_stored=any(test.stores_failures(by_default=False) for test in own),
        )


def failure_tables(run: Run, warehouse: Warehouse, tests: FailureTests) -> list[Table]:
    """The output's own come first. dbt never drops the table of a deleted test, so those count too."""
    settings = run.project.config.dbt
    named = {name.lower() for name in settings.failure_schemas} if settings else set()
    known = tests.own | tests.unclaimed
    known_schemas = {schema for schema, _ in known}
    found = {}
    for dataset in run.once(("datasets", warehouse.name), warehouse.datasets):
        schema = dataset.lower().rpartition(".")[2]
        holds_only_failures = schema.endswith(DEFAULT_SUFFIX) or schema in named
        if holds_only_failures or schema in known_schemas:
            for table in run.once(("tables", warehouse.name, dataset), partial(warehouse.tables, dataset)):
                place = (schema, table.name.lower())
                if place in known or (holds_only_failures and place not in tests.foreign):
                    found[table] = place
    return sorted(found, key=lambda table: found[table] not in tests.own)


def _places(tests: Iterable[Node]) -> frozenset[Place]:
    return frozenset(((test.dataset or "").lower(), (test.table or test.name).lower()) for test in tests)
