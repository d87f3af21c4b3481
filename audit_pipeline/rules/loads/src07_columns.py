"""The rules of a table's `columns`, which hold from its first send on."""

from collections.abc import Iterator

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, Finding
from audit_pipeline.outputs.read_tables import Load
from audit_pipeline.wording import counted, out_of


def broken_columns(table: str, load: Load) -> Iterator[Finding]:
    """No finding quotes a value of the table."""
    for found in load.violations:
        aspect = f"{found.column}, breaks {found.rule}"
        if found.rows is None:
            message = f"In {table}, {found.column} cannot be checked: {found.words}"
            yield Finding(
                FAIL if found.rule == "column" else NOT_CHECKED,
                message if message.endswith("?") else f"{message}.",
                property=table,
                aspect=aspect,
                disposition="Correct the build, or `columns` in audit.yaml.",
            )
        elif found.rows:
            yield Finding(
                FAIL,
                f"In {table}, {found.column} {found.words} in {out_of(found.rows, load.tested_rows, 'row')}.",
                property=table,
                aspect=aspect,
                affected=found.rows,
                denominator=load.tested_rows,
                unit="rows",
                disposition="Correct those rows in the build, or leave them out of it.",
            )


def kept_columns(load: Load) -> str:
    """A sentence to add to the table's summary, when it has rules and breaks none."""
    if not load.violations or any(found.rows != 0 for found in load.violations):
        return ""
    columns = counted(len({found.column for found in load.violations}), "column")
    return f" The rules on {columns} hold in {counted(load.tested_rows, 'row')}."
