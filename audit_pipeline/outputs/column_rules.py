"""Turns a table's `columns` into the tests that Q20 counts the failing rows of."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from audit_pipeline.project.config.columns import ColumnRules, limit_of
from audit_pipeline.project.plan.columns import condition
from audit_pipeline.warehouses import patterns
from audit_pipeline.warehouses.base import Column, Columns, Table
from audit_pipeline.wording import did_you_mean, listed

CLOCK_SLACK = timedelta(hours=1)
"""A load may end while the run is under way, and a loader's clock may be a little fast."""
_EPOCH = datetime.fromtimestamp(0, UTC)
_HAS_ONE_SPELLING = ("text", "integer", "boolean", "date")
_SCALARS = (*_HAS_ONE_SPELLING, "number", "timestamp")


@dataclass(frozen=True)
class Violations:
    """Of one rule by one column."""

    column: str
    rule: str
    words: str
    """They follow the column's name: what a failing row is, or why the rule cannot be tested."""
    rows: int | None = None
    """None when it cannot be tested."""


@dataclass(frozen=True)
class ColumnTest:
    about: Violations
    kind: str = ""
    """A branch of sql/checks/column_rules.sql. Empty when it cannot be tested."""
    column: Column | None = None
    """None, here and in `others`, is a key that no row of a JSON file has."""
    argument: object = None
    others: tuple[Column | None, ...] = ()


def as_written(table: Table, columns: Columns) -> tuple[Table, Columns]:
    """CSV and JSON files as text. A guessed type would respell a time or a number before its pattern sees it."""
    if table.format not in ("csv", "json"):
        return table, columns
    texts = {name: replace(column, type="text", path=(column.name,)) for name, column in columns.items()}
    return replace(table, json_columns={column.name: "VARCHAR" for column in texts.values()}), texts


def column_tests(
    name: str, rules: ColumnRules, table: Table, columns: Columns, dialect: str, now: datetime
) -> Iterator[ColumnTest]:
    when = condition(rules.required_if) if rules.required_if else None
    named = [name, *rules.required_unless, *([when.property] if when else [])]
    absent = [each for each in named if each.lower() not in columns]
    if absent and table.format != "json":
        cause = f"the table has no column {absent[0]}.{did_you_mean(absent[0], columns)}"
        yield ColumnTest(Violations(name, "column", cause.removesuffix(".")))
        return
    column, *others = (columns.get(each.lower()) for each in named)

    def test(kind: str, words: str, argument: object = None, *others: Column | None) -> ColumnTest:
        return ColumnTest(Violations(name, kind, words), kind, column, argument, others)

    def untestable(rule: str, cause: str) -> ColumnTest:
        return ColumnTest(Violations(name, rule, cause))

    if rules.required:
        yield test("required", "is null or blank")
    if when:
        yield test("required_if", f"is null or blank while {when}", when.values, others.pop())
    if others:
        words = f"is null or blank, as {'are' if others[1:] else 'is'} {listed(rules.required_unless)},"
        yield test("required_unless", words, None, *others)
    if not column:
        return
    if column.type not in _SCALARS and (rules.allowed_values or rules.pattern or rules.min or rules.max):
        yield untestable("type", f"its type is {column.type}, which can only be required")
        return
    if values := rules.allowed_values:
        yield test("allowed_values", f"is not {listed(values, conjunction='or')}", values)
    if pattern := rules.pattern:
        if column.type not in _HAS_ONE_SPELLING:
            yield untestable("pattern", f"it is a {column.type}, and only text has a form to match")
        elif fault := patterns.fault(pattern, dialect):
            yield untestable("pattern", f"its pattern {fault}")
        else:
            yield test("pattern", f"does not match {pattern}", patterns.translated(pattern, dialect))
    measure = ""
    for side, text in (("min", rules.min), ("max", rules.max)):
        if text is None:
            continue
        limit = limit_of(text, now + CLOCK_SLACK * (side == "max"), is_max=side == "max")
        if isinstance(limit, datetime):
            measure, micros = "time", (limit - _EPOCH) // timedelta(microseconds=1)
            yield test(f"{side}_time", f"is {'after' if side == 'max' else 'before'} {text}", micros)
        else:
            measure = "number"
            yield test(f"{side}_number", f"is {'above' if side == 'max' else 'below'} {text}", limit)
    if measure:
        yield test(measure, f"is not a {measure}")
