"""Q19: how much of a mapped category falls outside its mapping, and which categories nothing watches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from audit_pipeline.errors import SourceError
from audit_pipeline.outputs.controls.model_tests import CATEGORY_NAME, columns_with, proofs
from audit_pipeline.outputs.controls.scans import Scan, scan_at
from audit_pipeline.outputs.dbt.manifest import Manifest, Node
from audit_pipeline.project.config.controls import Category, Dbt
from audit_pipeline.project.config.outputs import Output
from audit_pipeline.runs.evidence import Missing, or_missing
from audit_pipeline.runs.run import Run

MOST_VALUES_NAMED = 10
LONGEST_VALUE = 100
# A column with many values may hold names or free text, which no pattern finds.
FEW_VALUES = 50
COMMON_ROWS = 25


@dataclass(frozen=True)
class CategoryCounts:
    table: str
    rows: int
    unmapped_rows: int = 0
    values: tuple[tuple[str, int], ...] = ()
    """The commonest unmapped values, redacted. A null or blank is the empty string."""
    since: date | None = None


def count_categories(run: Run, output: Output) -> list[tuple[str, CategoryCounts | Missing]]:
    """Each with the name of its column."""
    return [(category.column, _counted(run, output, category)) for category in output.categories]


def category_columns(run: Run, output: Output, models: Iterable[Node]) -> set[str]:
    """Columns named like a mapped category, in the models' documentation or the tables that are read."""
    names = {name for model in models for name in model.columns or ()}
    for read in output.reads:
        try:
            names.update(name for name, c in scan_at(run, read).columns.items() if c.type == "text")
        except SourceError:
            continue  # OPS-08 and the gate tell of a table that cannot be read
    return set(filter(CATEGORY_NAME.fullmatch, names))


def monitored_columns(manifest: Manifest, lineage: Sequence[Node], settings: Dbt) -> set[str]:
    """Those with a test of their values, or with Elementary's test of their mix."""
    found = columns_with((p for node in lineage for p in proofs(manifest, node, settings)), "accepted_values")
    tests = (test.generic for node in lineage for test in manifest.tests_on(node) if test.generic)
    return found.union(*(test.columns for test in tests if test.name == "dimension_anomalies"))


def _counted(run: Run, output: Output, category: Category) -> CategoryCounts | Missing:
    key = ("q19", category, () if category.has_location else output.reads)
    return run.once(key, lambda: or_missing(lambda: _count(run, _scan(run, output, category), category)))


def _scan(run: Run, output: Output, category: Category) -> Scan:
    needed = [name for name in (category.column, category.raw_column) if name]
    dating = {"dated_by": category.dated_by} if category.dated_by else {}
    reads = [read.model_copy(update=dating) for read in output.reads]
    for location in [category] if category.has_location else reads:
        scan = scan_at(run, location)
        if all(name.lower() in scan.columns for name in needed):
            return scan
    reason = f"No table of this category has the column {' and '.join(needed)}."
    raise SourceError(reason, "Correct `categories` in audit.yaml, or give the category its own `table`.")


def _count(run: Run, scan: Scan, category: Category) -> CategoryCounts:
    proper = [str(value).strip().lower() for value in category.values]
    rows = scan.rows(
        "checks/q19_unmapped_categories.sql",
        mapped=scan.columns[category.column.lower()],
        raw=scan.columns[category.raw_column.lower()] if category.raw_column else None,
        proper=proper,
        catch_alls=[label.strip().lower() for label in category.unmapped],
        most_values=0 if run.project.config.privacy.withhold_values else MOST_VALUES_NAMED,
        few_values=FEW_VALUES,
        common_rows=COMMON_ROWS,
        longest_value=LONGEST_VALUE,
    )
    unmapped = [(row["shown"], int(row["row_count"])) for row in rows if row["is_unmapped"]]
    named = [(value, count) for value, count in unmapped if value is not None]
    return CategoryCounts(
        table=str(scan.table),
        rows=sum(int(row["row_count"]) for row in rows),
        unmapped_rows=sum(count for _, count in unmapped),
        values=tuple(sorted(named, key=lambda pair: (-pair[1], pair[0]))),
        since=scan.since,
    )
