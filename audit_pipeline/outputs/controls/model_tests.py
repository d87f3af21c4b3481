"""The dbt models that an output reads, and what their tests and constraints prove."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from audit_pipeline.outputs.dbt.manifest import Constraint, Manifest, Node
from audit_pipeline.project.config.controls import Dbt, TestKind
from audit_pipeline.project.config.outputs import Output
from audit_pipeline.wording import did_you_mean

KNOWN_TESTS: Mapping[TestKind, tuple[str, ...]] = {
    "key": ("primary_key",),
    "unique": (
        "unique",
        "unique_where",
        "unique_key",
        "unique_combination_of_columns",
        "expect_column_values_to_be_unique",
        "expect_compound_columns_to_be_unique",
    ),
    "not_null": ("not_null", "not_null_where", "expect_column_values_to_not_be_null"),
    "accepted_values": (
        "accepted_values",
        "expect_column_values_to_be_in_set",
        "expect_column_distinct_values_to_be_in_set",
        "expect_column_distinct_values_to_equal_set",
    ),
    "relationships": ("relationships", "relationships_where", "foreign_key"),
    "reconciliation": (
        "equal_rowcount",
        "equality",
        "expect_table_row_count_to_equal_other_table",
        "expect_table_row_count_to_equal_other_table_times_factor",
        "expect_table_aggregation_to_equal_other_table",
        "expect_row_values_to_have_data_for_every_n_datepart",
        "volume_anomalies",
    ),
}
CATEGORY_NAME = re.compile(r"(\w+_)?(lifecycle_?stage|deal_?stage|channel(_group(ing)?)?)")
_MONEY_NAME = re.compile(
    r"(?<![a-z])(revenue|order|payment|purchase|conversion|transaction|invoice|refund|charge|sale|spend"
    r"|cost|booking|subscription|mrr|arr|ltv|roas)s?(?![a-z])"
)
# BigQuery, Snowflake, Redshift and Databricks accept a key constraint, and never check it.
_ENFORCE_KEYS = ("duckdb", "postgres")
_COLUMN_IN_EXPRESSION = re.compile(r"'[^']*'|(?:\bas\s+|::)\w+|\w+\s*\(|\b([a-z_]\w*)")

Proof = tuple[TestKind, tuple[str, ...]]
"""What is proven, and of which columns."""


@dataclass(frozen=True)
class CriticalModels:
    models: tuple[Node, ...]
    raw: tuple[Node, ...] = ()
    """Those that dbt knows as sources."""
    absent: tuple[tuple[str, str], ...] = ()
    """Those that the manifest lacks, each with a suggestion."""


@dataclass(frozen=True)
class ModelTests:
    model: str
    is_money: bool = False
    tests: int = 0
    grain: tuple[str, ...] | None = None
    """The columns that are tested as unique together, or None when there is no such test."""
    nullable: tuple[str, ...] = ()
    """The grain's columns that have no not_null test."""
    has_unenforced_key: bool = False
    tested_categories: tuple[str, ...] = ()
    untested_categories: tuple[str, ...] = ()
    has_relationships: bool = False
    has_untested_joins: bool = False
    is_reconciled: bool = False


def critical_models(manifest: Manifest, output: Output) -> CriticalModels:
    """Those that the output names, or else those that build the tables it reads."""
    found = {name: manifest.find(name) for name in output.models}
    for read in output.reads:
        if read.warehouse and read.table and not output.models:
            found[read.table] = _builder_of(manifest, read.table, read.dataset)
    found |= {name: manifest.find(name) for name in output.money_models or ()}
    nodes = {node.unique_id: node for node in found.values() if node}.values()
    known = [str(node) for node in manifest.relations.values()]
    return CriticalModels(
        models=tuple(node for node in nodes if not node.source_name),
        raw=tuple(node for node in nodes if node.source_name),
        absent=tuple((name, did_you_mean(name, known)) for name, node in found.items() if not node),
    )


def coverage_of(
    manifest: Manifest, models: Iterable[Node], output: Output, settings: Dbt
) -> list[ModelTests]:
    proven = {node.unique_id: list(proofs(manifest, node, settings)) for node in models}
    tested = {column for found in proven.values() for column in columns_with(found, "accepted_values")}
    configured = {category.column.lower() for category in output.categories}
    documented = {column for key in proven for column in manifest.nodes[key].columns or ()}
    # A column that no model documents is reported on the first model.
    unplaced = configured - documented - tested
    coverages = []
    for key, found in proven.items():
        node = manifest.nodes[key]
        mapped = {name for name in node.columns or () if name in configured or CATEGORY_NAME.fullmatch(name)}
        keys = [columns for kind, columns in found if kind in ("key", "unique")]
        not_null = columns_with(found, "key", "not_null")
        grain = min(keys, key=lambda columns: len(_nullable(columns, not_null)), default=None)
        kinds, accepted = {kind for kind, _ in found}, columns_with(found, "accepted_values")
        coverage = ModelTests(
            model=str(node),
            is_money=_is_money(node, output),
            tests=len(manifest.tests_on(node)) + len(list(_enforced(manifest, node))),
            grain=grain,
            nullable=_nullable(grain or (), not_null),
            has_unenforced_key=not keys and any(c.type in ("primary_key", "unique") for c in _declared(node)),
            tested_categories=tuple(sorted(accepted)),
            has_relationships="relationships" in kinds,
            untested_categories=tuple(sorted((mapped | unplaced) - accepted)),
            has_untested_joins="relationships" not in kinds and _joins_untested_parents(manifest, node),
            is_reconciled="reconciliation" in kinds,
        )
        coverages.append(coverage)
        unplaced = set()
    return coverages


def proofs(manifest: Manifest, node: Node, settings: Dbt) -> Iterator[Proof]:
    for test in manifest.tests_on(node):
        name = test.generic.name if test.generic else test.name
        names = {name, f"{test.generic.namespace}.{name}"} if test.generic else {name}
        for kind, known in KNOWN_TESTS.items():
            if names.intersection((*known, *settings.counts_as.get(kind, ()))):
                yield kind, test.generic.columns if test.generic else ()
        if not test.generic and len(set(test.parents)) > 1:
            yield "reconciliation", ()
    yield from _enforced(manifest, node)


def columns_with(found: Iterable[Proof], *kinds: TestKind) -> set[str]:
    return {column for kind, columns in found if kind in kinds for column in columns}


def _builder_of(manifest: Manifest, table: str, dataset: str | None) -> Node | None:
    schema, _, name = table.lower().rpartition(".")
    place = ((schema or dataset or "").lower().rpartition(".")[2], name)
    relations = manifest.relations.values()
    return next((n for n in relations if ((n.dataset or "").lower(), (n.table or "").lower()) == place), None)


def _joins_untested_parents(manifest: Manifest, node: Node) -> bool:
    """A relationships test from one parent to another is a test of the key that joins them."""
    parents = set(node.parents)
    relations = (manifest.relations[key] for key in parents & manifest.relations.keys())
    tests = (test for parent in relations for test in manifest.tests_on(parent))
    links = (test for test in tests if test.generic and test.generic.name in KNOWN_TESTS["relationships"])
    is_linked = any(len(parents.intersection(test.parents)) > 1 for test in links)
    return node.shape.joins and len(parents) > 1 and not is_linked


def _is_money(node: Node, output: Output) -> bool:
    if output.money_models is None:
        return bool(_MONEY_NAME.search(node.name.lower()))
    return any(name.lower() in node.names for name in output.money_models)


def _nullable(grain: Iterable[str], not_null: set[str]) -> tuple[str, ...]:
    """A key may be an expression, such as `order_id || '-' || line`."""
    parts = [
        name for key in grain if key not in not_null for name in _COLUMN_IN_EXPRESSION.findall(key) if name
    ]
    return tuple(name for name in dict.fromkeys(parts) if name not in not_null)


def _declared(node: Node) -> Iterator[Constraint]:
    yield from node.constraints or ()
    for name, column in (node.columns or {}).items():
        yield from (Constraint(type=each.type, columns=(name,)) for each in column.constraints or ())


def _enforced(manifest: Manifest, node: Node) -> Iterator[Proof]:
    """dbt applies constraints only to a table with an enforced contract."""
    if node.config.has_contract and node.config.materialized in ("table", "incremental"):
        for constraint in _declared(node):
            is_checked = constraint.type == "not_null" or manifest.metadata.adapter_type in _ENFORCE_KEYS
            for kind, known in KNOWN_TESTS.items():
                if is_checked and constraint.type in known:
                    yield kind, constraint.columns or ()
