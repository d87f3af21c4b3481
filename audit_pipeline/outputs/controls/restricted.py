"""Q22a and Q22b: columns named like personal data, and counts of what they hold. No value is selected."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Literal

from audit_pipeline.errors import SourceError
from audit_pipeline.outputs.controls.failure_tables import FailureTests, failure_tables
from audit_pipeline.outputs.controls.scans import Scan, scan_at, scan_of
from audit_pipeline.project.config.controls import Mart
from audit_pipeline.project.config.outputs import Output, Read
from audit_pipeline.project.plan.personal import holds_peoples_names, is_personal_name
from audit_pipeline.runs.evidence import Missing, or_missing
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import Column, Columns, Table, Warehouse
from audit_pipeline.wording import counted

MOST_TABLES = 500
"""Of one dataset, or of one warehouse's failure tables. Each costs a look at its metadata."""

# dbt's own tests store the offending value under these names, whichever column it came from.
_FAILURE_COLUMNS = ("unique_field", "value_field", "from_field")
_HASH_WORD = re.compile(r"_?(hashed|hash|sha256|sha1|md5)_?")


@dataclass(frozen=True)
class Suspect:
    column: Column
    test: Literal["pattern", "digits", "filled"]
    """What makes a value raw: matching one of D13's patterns, seven digits, or being there."""


@dataclass(frozen=True)
class Searched:
    """One table. Columns with nothing to tell are left out."""

    path: tuple[str, ...]
    """A file has only its name."""
    is_failure_table: bool = False
    rows: int = 0
    raw: dict[str, int] = field(default_factory=dict)
    hashed: tuple[str, ...] = ()
    uncounted: tuple[str, ...] = ()
    """Named like personal data, but nested, or with no rows to count."""
    since: date | None = None
    columns: int = 0
    """How many had their names looked at."""
    counted: tuple[str, ...] = ()
    """Those whose values were looked at too."""

    def __str__(self) -> str:
        return ".".join(self.path[-2:])


@dataclass
class Search:
    tables: list[Searched] = field(default_factory=list)
    unread: list[Missing] = field(default_factory=list)


def search(run: Run, output: Output, tests: FailureTests) -> Search:
    """What the output reads, its marts, and the failure tables in the same warehouses."""
    found = Search()
    locations: list[Read | Mart] = [*output.reads, *output.marts]
    for location in locations:
        if location.table or isinstance(location, Read):
            _add(found, run, partial(scan_at, run, location))
        else:
            _add_all(found, run, partial(_dataset, run, location), location.dated_by)
    warehouses = dict.fromkeys(location.warehouse for location in locations if location.warehouse)
    for name in warehouses:
        _add_all(found, run, partial(_failures, run, name, tests), are_failures=True)
    if not warehouses and tests.are_stored:
        reason = "dbt stores failing rows in a warehouse, and this output names none to search."
        found.unread.append(Missing(reason, "Add a dataset of that warehouse under `marts`."))
    return found


def suspects_in(table: str, columns: Columns, *, is_failure_table: bool) -> list[Suspect]:
    """Q22a. A column whose name says that it is hashed is searched too, since hashing gets forgotten."""
    suspects = []
    for key, column in columns.items():
        is_named = is_personal_name(column.name.replace(".", "_"))
        is_named |= column.type == "text" and holds_peoples_names(column.name, table, columns)
        may_hold = "mail" in key or is_personal_name(_HASH_WORD.sub("_", key).strip("_"))
        may_hold |= is_failure_table and key in _FAILURE_COLUMNS
        if column.type in ("boolean", "record"):
            continue
        if is_named and "mail" not in key:
            suspects.append(Suspect(column, "digits" if column.type in ("integer", "number") else "filled"))
        elif (may_hold and column.type == "text") or (is_named and column.type in ("json", "array")):
            suspects.append(Suspect(column, "pattern"))
    return suspects


def _dataset(run: Run, mart: Mart) -> tuple[Warehouse, list[Table]]:
    dataset = run.connections.dataset(mart)
    if not dataset.tables:
        raise SourceError(f"{dataset} has no tables.", "Check its name, and that the audit may read it.")
    return dataset.warehouse, list(dataset.tables.values())


def _failures(run: Run, name: str, tests: FailureTests) -> tuple[Warehouse, list[Table]]:
    warehouse = run.connections.warehouse(name)
    return warehouse, failure_tables(run, warehouse, tests)


def _add_all(
    found: Search,
    run: Run,
    listing: Callable[[], tuple[Warehouse, list[Table]]],
    dated_by: str | None = None,
    *,
    are_failures: bool = False,
) -> None:
    if isinstance(listed := or_missing(listing), Missing):
        found.unread.append(_excused(listed) if are_failures else listed)
        return
    warehouse, tables = listed
    for table in tables[:MOST_TABLES]:
        _add(found, run, partial(scan_of, run, warehouse, table, dated_by), is_failure_table=are_failures)
    if rest := tables[MOST_TABLES:]:
        reason = f"{counted(len(rest), 'table')} from {rest[0]} on lie past the limit of {MOST_TABLES}."
        found.unread.append(Missing(reason, "List the tables that matter under `marts`, or drop old ones."))


def _add(found: Search, run: Run, opening: Callable[[], Scan], *, is_failure_table: bool = False) -> None:
    def gather() -> Searched:
        scan = opening()
        key = ("q22b", scan.warehouse.name, scan.table, scan.dated_by, is_failure_table)
        return run.once(key, lambda: _count(scan, is_failure_table=is_failure_table))

    if isinstance(table := or_missing(gather), Missing):
        found.unread.append(_excused(table) if is_failure_table else table)
    elif table not in found.tables:
        found.tables.append(table)


def _excused(missing: Missing) -> Missing:
    """Failure tables are found, not configured, and a well-kept one is closed to the audit as well."""
    return Missing(f"Failure tables could not be searched. {missing.reason}", missing.remedy)


def _count(scan: Scan, *, is_failure_table: bool) -> Searched:
    path = scan.table.path or (scan.table.name,)
    if is_failure_table and scan.table.size == 0 and not scan.table.is_view:
        return Searched(path, is_failure_table)  # most tests pass, and their empty tables need no query
    suspects = suspects_in(scan.table.name, scan.columns, is_failure_table=is_failure_table)
    nested = tuple(s.column.name for s in suspects if _is_nested(s.column, scan.columns))
    plain = [suspect for suspect in suspects if suspect.column.name not in nested]
    if not plain:
        return Searched(path, is_failure_table, uncounted=nested, columns=len(scan.columns))
    [counts] = scan.rows("checks/q22b_personal_values.sql", suspects=plain)
    names = {number: suspect.column.name for number, suspect in enumerate(plain, 1)}
    saw_nothing = not counts["row_count"] and (scan.since or not is_failure_table)
    return Searched(
        path,
        is_failure_table,
        rows=int(counts["row_count"]),
        raw={name: int(counts[f"raw_{n}"]) for n, name in names.items() if counts[f"raw_{n}"]},
        hashed=tuple(name for n, name in names.items() if counts[f"hashed_{n}"]),
        uncounted=(*nested, *names.values()) if saw_nothing else nested,
        since=scan.since,
        columns=len(scan.columns),
        counted=tuple(names.values()) if counts["row_count"] else (),
    )


def _is_nested(column: Column, columns: Columns) -> bool:
    parts = column.name.lower().split(".")
    chain = (columns.get(".".join(parts[:end])) for end in range(1, len(parts) + 1))
    return any(link and link.type in ("array", "json") for link in chain)
