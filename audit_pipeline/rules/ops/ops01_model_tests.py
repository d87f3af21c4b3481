"""OPS-01: tests on the models that an output reads."""

from collections.abc import Iterator

from audit_pipeline.findings.finding import FAIL, NOT_APPLICABLE, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.outputs.controls.model_tests import CriticalModels, ModelTests
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import listed


def check(critical: CriticalModels, coverage: list[ModelTests]) -> Iterator[Finding]:
    for name, suggestion in critical.absent:
        yield Finding(
            NOT_CHECKED,
            f"{name} is not in the dbt manifest, so it has no dbt tests to count.",
            property=name,
            disposition=f"Correct `models`, or declare it as a dbt source if it is a raw table.{suggestion}",
        )
    for name in map(str, critical.raw):
        yield Finding(NOT_APPLICABLE, f"{name} is a raw table, with no model to test.", property=name)
    nothing_tested = not any(model.tests for model in coverage)
    for model in coverage:
        yield _judge(model, nothing_tested=nothing_tested)


def _judge(model: ModelTests, *, nothing_tested: bool) -> Finding:
    subject = f"The {'money or conversion ' if model.is_money else ''}model {model.model}"
    if not (gaps := list(_gaps(model))):
        return Finding(PASS, f"{subject} tests {listed(_tested(model))}.", property=model.model)
    fails = nothing_tested or (model.is_money and model.grain is None)
    opening = f"{subject} has no test at all. It" if not model.tests else subject
    message = f"{opening} lacks {listed(gaps)}."
    if model.has_unenforced_key:
        message += " Its key constraint is only declared: the warehouse does not enforce it."
    return Finding(FAIL if fails else WARN, message, property=model.model, affected=len(gaps), unit="tests")


def _tested(model: ModelTests) -> Iterator[str]:
    yield f"its grain ({listed(model.grain)})" if model.grain else "its grain"
    if model.tested_categories:
        yield f"the values of {listed(model.tested_categories)}"
    if model.has_relationships:
        yield "a relationship"
    if model.is_reconciled:
        yield "its completeness"


def _gaps(model: ModelTests) -> Iterator[str]:
    if model.grain is None:
        yield "a test that its rows are unique"
    for column in model.nullable:
        yield f"a not_null test on {column}"
    for column in model.untested_categories:
        yield f"an accepted_values test on {column}"
    if model.has_untested_joins:
        yield "a relationships test on what it joins"
    if model.is_money and not model.is_reconciled:
        yield "a completeness or reconciliation test"


RULE = Rule(
    code="OPS-01",
    name="Tests on critical models",
    evidence=ControlEvidence,
    check=check,
    summary="Each dbt model that an output reads tests its grain, its mapped categories and its joins.",
    why="A join that doubles rows doubles the reported revenue, and only a test on the grain sees it.",
    verdicts=(
        "FAIL when a money or conversion model has no grain test, or when none of the output's models has "
        "any test. WARN for any other gap. N/A for raw tables. NOT CHECKED without a manifest, or for a "
        "model that it lacks."
    ),
    bad_example="fct_conversions has not_null on order_id, and nothing tests that order_id is unique.",
    good_example="It has unique and not_null on order_id, and equal_rowcount against its staging model.",
    disposition="Add the missing tests. If a test of your own proves it, list that under `dbt.counts_as`.",
)
