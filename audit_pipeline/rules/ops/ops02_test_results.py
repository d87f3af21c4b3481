"""OPS-02: the tests ran lately, and someone acts on what they find."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from pydantic import NonNegativeInt

from audit_pipeline.findings.finding import FAIL, INFO, NOT_APPLICABLE, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.outputs.controls.dbt_tests import DbtTest, DbtTests
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.outputs.controls.model_tests import CriticalModels
from audit_pipeline.outputs.dbt.readiness import FreshnessDoubt
from audit_pipeline.rules.rule import Rule, Thresholds, not_checked
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, length, listed, moment, sentences


class Limits(Thresholds):
    unowned_warning_days: NonNegativeInt = 14
    """A warning with no owner is a WARN once it is older than this."""
    grace_minutes: NonNegativeInt = 60
    """How much longer than the interval may pass between two runs."""


def check(
    critical: CriticalModels,
    results: DbtTests,
    freshness: list[FreshnessDoubt] | Missing,
    expected_interval: timedelta | Missing,
    now: datetime,
    thresholds: Limits,
) -> Iterator[Finding]:
    own = [test for test in results.tests if not test.is_upstream]
    if critical.absent:
        names = listed(name for name, _ in critical.absent)
        yield Finding(NOT_CHECKED, f"The dbt manifest lacks {names}.", aspect="absent models")
    sources = list(_sources(freshness))
    if not own:
        yield from sources
        if not critical.absent:
            yield Finding(NOT_APPLICABLE, "What this output reads has no dbt tests, so there are no results.")
        return
    findings = [*_unrun(own, results.last_command), *_lateness(own, expected_interval, now, thresholds)]
    findings += [_failed_or_warned(t, now, thresholds) for t in results.tests if t.failed or t.warned]
    findings += [*_replaced_rows(results), *sources]
    yield from findings
    if not critical.absent and all(finding.severity is PASS for finding in findings):
        models = listed(dict.fromkeys(test.model for test in own))
        oldest = min(test.outcome.at for test in own if test.outcome)
        tests = f"{counted(len(own), 'dbt test')} on {models}"
        yield Finding(PASS, f"{tests} ran on time, at {moment(oldest)} or later, and none failed.")


def _unrun(tests: Sequence[DbtTest], last_command: str) -> Iterator[Finding]:
    if unrun := [test for test in tests if not test.ran]:
        were_skipped = any(test.outcome and test.outcome.status == "skipped" for test in unrun)
        yield Finding(
            NOT_CHECKED,
            f"`{last_command}` left no result for {len(unrun):,} of {counted(len(tests), 'test')}: "
            f"{listed((f'{test.name} on {test.model}' for test in unrun), most=4)}.",
            aspect="no result",
            affected=len(unrun),
            unit="tests",
            denominator=len(tests),
            disposition="dbt skips a test when something before it fails. Fix that first."
            if were_skipped
            else "Each dbt command overwrites run_results.json. Save a copy after the step that runs the "
            "tests, and name it in `dbt.run_results`.",
        )


def _lateness(
    tests: Sequence[DbtTest], interval: timedelta | Missing, now: datetime, limits: Limits
) -> Iterator[Finding]:
    if not (times := [test.outcome.at for test in tests if test.outcome and test.ran]):
        return
    if isinstance(interval, Missing):
        yield not_checked(interval, "schedule")
    elif (age := now - min(times)) > interval + timedelta(minutes=limits.grace_minutes):
        yield Finding(
            FAIL,
            f"The dbt tests last ran {length(age)} ago, and are due every {length(interval)}.",
            aspect="schedule",
            last_seen=min(times).astimezone(UTC).date(),
            disposition="Find out why the job did not run, or why its artifacts did not reach the audit.",
        )


def _failed_or_warned(test: DbtTest, now: datetime, limits: Limits) -> Finding:
    step = ""
    if test.failed:
        verb = "could not run" if test.outcome and test.outcome.status != "fail" else "fails"
        severity, remark = (
            (WARN, "This output's models are built from it.") if test.is_upstream else (FAIL, "")
        )
    else:
        verb, severity = "warns", PASS
        remark = f"{test.owner or 'Nobody'} owns it, and it began on {test.since}."
        if not test.owner:
            days = (now.date() - (test.since or now.date())).days
            severity = WARN if days > limits.unowned_warning_days else INFO
            step = "Name an owner in the test's or the model's `meta.owner`, or fix the rows."
    failures = test.outcome.failures if test.outcome and not test.is_unit else None
    rows = f" on {counted(failures, 'row')}" if failures else ""
    return Finding(
        severity,
        sentences(
            f"The dbt {'unit ' if test.is_unit else ''}test {test.name} on {test.model} {verb}{rows}.", remark
        ),
        property=test.model,
        aspect=test.key,
        affected=failures,
        unit="rows" if failures else "",
        since=test.since,
        disposition=step,
    )


def _sources(freshness: Sequence[FreshnessDoubt] | Missing) -> Iterator[Finding]:
    if isinstance(freshness, Missing):
        yield not_checked(freshness, "freshness")
        return
    for doubt in freshness:
        severity, step = WARN, "Find out why its load is late."
        if not doubt.is_stale:
            severity = NOT_CHECKED
            step = "`dbt build` checks no freshness. Give the job a `dbt source freshness` step of its own."
        yield Finding(severity, doubt.sentence, property=doubt.source, aspect="freshness", disposition=step)


def _replaced_rows(results: DbtTests) -> Iterator[Finding]:
    stored = [
        test
        for test in results.tests
        if test.stores_failures and not test.is_unit and test.outcome and test.outcome.failures
    ]
    if stored and not results.failure_archive:
        yield Finding(
            WARN,
            f"The failing rows of {counted(len(stored), 'test')} are kept only in store_failures tables, "
            "which the next run replaces.",
            aspect="failure rows",
            affected=len(stored),
            unit="tests",
            disposition="Copy them to a dated, restricted place, and name it in `dbt.failure_archive`.",
        )


RULE = Rule(
    code="OPS-02",
    name="Test results acted on",
    evidence=ControlEvidence,
    check=check,
    summary="The dbt tests behind an output ran within their interval, none fails, and warnings have owners.",
    why="A test that no longer runs, or whose warning everyone has learnt to ignore, protects nothing.",
    verdicts=(
        "FAIL when a test on one of the output's models fails, or the tests are overdue. WARN for an old "
        "warning with no owner, a failure or a stale source upstream, or failing rows that only "
        "store_failures keeps. N/A when there are no tests. NOT CHECKED for a source with no current "
        "freshness result, or a test with no result, as after `dbt docs generate`."
    ),
    bad_example="unique(order_id) on fct_conversions fails on 12 rows, and the table is still published.",
    good_example="Every test ran this morning, and the one warning has an owner.",
    disposition="Fix the rows or the model, and run the tests again before the output is published.",
)
