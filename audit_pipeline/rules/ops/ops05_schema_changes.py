"""OPS-05: new columns and new category values do not slip through."""

from collections.abc import Iterator, Mapping

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.outputs.controls.categories import CategoryCounts
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.grading import share
from audit_pipeline.rules.rule import Rule, Thresholds, not_checked
from audit_pipeline.runs.evidence import Missing, NotApplicable
from audit_pipeline.wording import counted, listed, percent


class Limits(Thresholds):
    unmapped_pct: Percent = 1
    """A category fails when more than this percentage of its rows is unmapped."""


def check(
    categories: list[tuple[str, CategoryCounts | Missing]],
    unmonitored: list[str],
    staging: dict[str, bool] | Missing,
    policies: dict[str, str | None],
    minimum_sample: int,
    thresholds: Limits,
) -> Iterator[Finding]:
    findings = [_category(column, counts, minimum_sample, thresholds) for column, counts in categories]
    sees_tests = isinstance(staging, dict | NotApplicable)
    findings += [_unmonitored(column, sees_tests=sees_tests) for column in unmonitored]
    findings += [*_staging(staging), *_policies(policies)]
    yield from findings
    if all(finding.severity is PASS for finding in findings):
        looked_at = [f"A schema-change policy is recorded for {listed(policies)}."]
        if isinstance(staging, dict) and staging:
            looked_at.append(f"No `select *` was found in {listed(staging)}.")
        else:
            looked_at.append("It has no staging model to check.")
        columns = listed(dict.fromkeys(column for column, _ in categories))
        looked_at.append(
            f"Unmapped values were counted in {columns}." if columns else "No category was counted."
        )
        yield Finding(PASS, " ".join(looked_at))


def _category(column: str, counts: CategoryCounts | Missing, minimum_sample: int, limits: Limits) -> Finding:
    if isinstance(counts, Missing):
        return Finding(NOT_CHECKED, counts.reason, property=column, disposition=counts.remedy)
    since = f" since {counts.since}" if counts.since else ""
    if not counts.rows:
        message = f"{counts.table} has no rows to map into {column}{since}."
        return Finding(NOT_CHECKED, message, property=column, aspect=counts.table)
    message = (
        f"{counts.unmapped_rows:,} of {counted(counts.rows, 'row')} in {counts.table}{since} "
        f"({percent(counts.unmapped_rows, counts.rows)}) have a {column} that is not mapped."
    )
    if counts.values:
        named = (f'"{value}" ({rows:,})' if value else f"blank ({rows:,})" for value, rows in counts.values)
        message += f" Among them: {listed(named)}."
    severity = PASS
    if share(counts.unmapped_rows, counts.rows) > limits.unmapped_pct:
        severity = FAIL if counts.rows >= minimum_sample else WARN
    return Finding(
        severity,
        message,
        property=column,
        aspect=counts.table,
        affected=counts.unmapped_rows,
        unit="rows",
        denominator=counts.rows,
    )


def _unmonitored(column: str, *, sees_tests: bool) -> Finding:
    watcher = "Nothing" if sees_tests else "No test that the audit can see"
    return Finding(
        WARN if sees_tests else NOT_CHECKED,
        f"{watcher} watches {column} for values that its mapping does not know.",
        property=column,
        disposition="List it under the output's `categories`, or give it an accepted_values test.",
    )


def _staging(staging: dict[str, bool] | Missing) -> Iterator[Finding]:
    if isinstance(staging, NotApplicable):
        return
    if isinstance(staging, Missing):
        yield not_checked(staging, "staging")
    elif models := [model for model, passes_every_column in staging.items() if passes_every_column]:
        yield Finding(
            WARN,
            f"Any column that a connector adds passes straight through {listed(models)}.",
            aspect="staging",
            affected=len(models),
            unit="models",
            disposition="Name the columns in staging models, in place of `select *`.",
        )


def _policies(policies: Mapping[str, str | None]) -> Iterator[Finding]:
    unrecorded = [source for source, policy in policies.items() if not policy]
    if unrecorded or not policies:
        sources = listed(unrecorded) or "this output's sources"
        yield Finding(
            NOT_CHECKED,
            f"No schema-change policy is recorded for {sources}.",
            aspect="policy",
            disposition="Look up each connector's setting, and record it under `schema_changes`.",
        )


RULE = Rule(
    code="OPS-05",
    name="Schema changes and new values handled",
    evidence=ControlEvidence,
    check=check,
    summary="Connectors have a recorded schema policy, staging names its columns, and mappings are watched.",
    why="A new deal stage that falls into `other` leaves the funnel report without any error being raised.",
    verdicts=(
        "FAIL when too many rows of a category are unmapped (WARN on a small sample). WARN for a category "
        "that nothing watches, or a staging model that selects every column. NOT CHECKED without a recorded "
        "policy, a manifest or rows."
    ),
    bad_example='Sales added the stage "pilot", and the mart labels those deals "other".',
    good_example="Every stage in the CRM has a label, and the column is listed under `categories`.",
    disposition="Add the new values to the mapping, and rebuild the rows that were mislabelled.",
)
