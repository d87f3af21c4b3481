"""SRC-04: a table that an output reads has more than one row for a key, or rows with no key."""

from collections.abc import Iterator
from dataclasses import replace

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, Finding
from audit_pipeline.outputs.evidence import PublicationEvidence
from audit_pipeline.outputs.read_tables import ReadTable
from audit_pipeline.rules.rule import Rule, not_checked
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, listed


def check(tables: list[ReadTable]) -> Iterator[Finding]:
    for table in tables:
        yield replace(grain(table), property=table.name)


def grain(table: ReadTable) -> Finding:
    name, load, key = table.name, table.load, listed(table.settings.grain)
    if not key:
        return Finding(NOT_CHECKED, f"{name} has no grain.", disposition="Set its `grain` in audit.yaml.")
    if isinstance(load, Missing):
        return not_checked(load)
    rows = counted(load.rows, "active row" if load.is_history else "row")
    rows += f" since {load.since}" if load.since else ""
    if not load.rows:
        return Finding(NOT_CHECKED, f"{name} has {rows}.", disposition="Load it.")
    defects = {"with a key seen before": load.repeated_rows, "with an empty key": load.keyless_rows}
    found = [f"{counted(number, 'row')} {defect}" for defect, number in defects.items() if number]
    message = f"{name} has one row per {key}, over {rows}."
    if found:
        message = f"{name} should have one row per {key}. Among its {rows}, it has {listed(found)}."
    affected = sum(defects.values())
    return Finding(FAIL if found else PASS, message, affected=affected, unit="rows", denominator=load.rows)


RULE = Rule(
    code="SRC-04",
    name="Table grain",
    evidence=PublicationEvidence,
    check=check,
    summary="Each table that an output reads has exactly one row per key.",
    why="A join that multiplies rows uploads a conversion twice, and an ad platform bids on both.",
    verdicts=(
        "FAIL on any row that repeats a key or has a null in it. NOT CHECKED when no grain is declared, "
        "or the table is empty or cannot be read. In Fivetran's history mode, only active rows count."
    ),
    bad_example="Order 1042 has two rows, one for each version of its campaign.",
    good_example="Every order has one row.",
    disposition="Find the join or the reload that repeats rows or loses keys, fix it, and build again.",
)
