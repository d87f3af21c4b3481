"""OPS-08: raw personal data is not open to broad roles, in marts or in failure tables."""

from collections.abc import Iterator, Sequence

from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.outputs.controls.personal_data import Search, Searched
from audit_pipeline.outputs.controls.registers import Grant
from audit_pipeline.project.config.outputs import Output
from audit_pipeline.rules.rule import Rule, not_checked
from audit_pipeline.wording import counted, listed

_ASK = "Ask an administrator who can read it, and put the answer in the table named by `access_lists`."


def check(personal_data: Search, grants: list[Grant], output: Output) -> Iterator[Finding]:
    tables = personal_data.tables
    readers = [(table, [grant for grant in grants if grant.covers(table.path)]) for table in tables]
    findings = [not_checked(missing, missing.reason) for missing in dict.fromkeys(personal_data.unread)]
    for table, its_grants in readers:
        findings += [_raw_column(table, column, its_grants) for column in table.raw]
        findings += _other_columns(table, output)
    findings += _access([(table, its_grants) for table, its_grants in readers if not table.raw])
    yield from findings
    if not tables and not findings:
        yield Finding(
            NOT_CHECKED, "This output names no table to search.", disposition="Add `reads` or `marts`."
        )
    elif all(finding.severity is PASS for finding in findings):
        names = counted(sum(table.columns for table in tables), "column")
        message = f"Of {names} in {listed(tables, most=3)}, "
        if read := sorted({column for table in tables for column in table.counted}):
            message += f"the values of {listed(read)} were read, and no broad role can read a raw one."
        else:
            message += "none is named like personal data. No values were read."
        if dated := [table for table in tables if table.since]:
            message += f" Rows before {dated[0].since} were not read in {listed(dated, most=3)}."
        yield Finding(PASS, message)


def _raw_column(table: Searched, column: str, grants: Sequence[Grant]) -> Finding:
    broad = sorted({grant.role for grant in grants if grant.is_broad})
    undocumented = sorted({g.role for g in grants} - {g.role for g in grants if g.is_documented})
    if not grants:
        severity, access, next_step = NOT_CHECKED, "No access list says who can read it", _ASK
    elif broad:
        severity, access, next_step = FAIL, f"It is open to {listed(broad)}", ""
    elif undocumented:
        severity = WARN
        access = f"Only named roles can read it, with no documentation for {listed(undocumented)}"
        next_step = "Record why each role needs it, under `documentation` in the access lists."
    else:
        severity, access, next_step = PASS, "Only named roles can read it, as documented", ""
    where = f"the failure table {table}" if table.is_failure_table else str(table)
    since = f" since {table.since}" if table.since else ""
    return Finding(
        severity,
        f"The column {column} of {where} holds raw personal data in {table.raw[column]:,} of "
        f"{counted(table.rows, 'row')}{since}. {access}.",
        property=column,
        aspect=str(table),
        affected=table.raw[column],
        unit="rows",
        denominator=table.rows,
        disposition=next_step,
    )


def _other_columns(table: Searched, output: Output) -> Iterator[Finding]:
    if table.uncounted:
        cause = "it is nested, or has no rows" + (f" since {table.since}" if table.since else "")
        yield Finding(
            NOT_CHECKED,
            f"In {table}, {listed(table.uncounted)} may be personal and was not counted: {cause}.",
            aspect=f"uncounted in {table}",
            disposition="Ask the table's owner what it holds.",
        )
    if table.hashed and output.kind == "dashboard":
        yield Finding(
            INFO,
            f"{table} holds hashed identifiers in {listed(table.hashed)}, which a dashboard does not need.",
            aspect=f"hashed in {table}",
            disposition="Drop them, unless an activation reads the same table.",
        )


def _access(clean: Sequence[tuple[Searched, Sequence[Grant]]]) -> Iterator[Finding]:
    """For tables with no raw personal data today. A later failing row may still hold some."""
    failures = [(table, grants) for table, grants in clean if table.is_failure_table]
    if opened := [table for table, grants in failures if any(grant.is_broad for grant in grants)]:
        schemas = sorted({".".join(table.path[-2:-1]) for table in opened})
        yield Finding(
            WARN,
            f"Broad roles can read {counted(len(opened), 'failure table')} in {listed(schemas)}. "
            "No raw personal data was found there today.",
            aspect="failure tables",
            affected=len(opened),
            unit="tables",
            disposition="Limit the failure schema to the people who fix tests.",
        )
    if unlisted := [table for table, grants in clean if not grants]:
        yield Finding(
            NOT_CHECKED,
            f"No raw personal data was found in {listed(unlisted, most=3)}, and no access list says who can "
            f"read {'it' if len(unlisted) == 1 else 'them'}.",
            aspect="access",
            disposition=_ASK,
        )


RULE = Rule(
    code="OPS-08",
    name="Restricted data kept out of shared marts and failure tables",
    evidence=ControlEvidence,
    check=check,
    summary="No raw email, phone number or name is open to a broad role, in a mart or a dbt failure table.",
    why="A failed uniqueness test on email copies addresses into a schema that nobody thought to restrict.",
    verdicts=(
        "FAIL when a broad role can read raw personal data. WARN when named roles can, with no "
        "documentation, or when failure tables are open to broad roles. NOT CHECKED without an access list."
    ),
    bad_example="marts.leads has an email column, and the whole company's BI role can read marts.",
    good_example="The upload table holds only a SHA-256 of each email, and the failure schema is restricted.",
    disposition="Hash or drop the column, or take the broad role's access away.",
)
