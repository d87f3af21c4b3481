"""SRC-03: the latest load of a table that an output reads is older than its SLA."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from audit_pipeline.findings.finding import FAIL, NOT_APPLICABLE, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.outputs.evidence import PublicationEvidence
from audit_pipeline.outputs.read_tables import ReadTable
from audit_pipeline.rules.rule import Rule, not_checked
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, length, moment


def check(tables: list[ReadTable], now: datetime) -> Iterator[Finding]:
    for table in tables:
        yield replace(freshness(table, now), property=table.name)


def freshness(table: ReadTable, now: datetime) -> Finding:
    name, load, sla, column = table.name, table.load, table.settings.sla, table.settings.loaded_at
    if isinstance(load, Missing):
        return not_checked(load)
    if table.settings.is_static:
        return Finding(NOT_APPLICABLE, f"{name} is meant to be old: it has `sla: none`.")
    if sla is None:
        return Finding(NOT_CHECKED, f"{name} has no SLA.", disposition="Set its `sla` in audit.yaml.")
    if not load.rows:
        return Finding(FAIL, f"{name} has no rows{f' since {load.since}' if load.since else ''}.")
    future = ""
    if load.future_rows:
        future = f" Not counted: {counted(load.future_rows, 'row')} with a load time in the future."
    if load.cutoff is None and column:
        next_step = f"Check that {column} holds a time, and that a time with no zone is in UTC."
        return Finding(FAIL, f"No row of {name} has a usable load time.{future}", disposition=next_step)
    if load.cutoff is None:
        return Finding(NOT_CHECKED, f"Nothing tells when {name} was loaded.", disposition="Set `loaded_at`.")
    age = now - load.cutoff
    is_late = age > sla
    message = (
        f"{name} was last {'loaded' if column else 'changed'} at {moment(load.cutoff)}, {length(age)} ago, "
        f"which is {'past' if is_late else 'within'} its SLA of {length(sla)}.{future}"
    )
    return Finding(FAIL if is_late else WARN if future else PASS, message, last_seen=load.cutoff.date())


RULE = Rule(
    code="SRC-03",
    name="Load freshness",
    evidence=PublicationEvidence,
    check=check,
    summary="Each table that an output reads was loaded within its SLA.",
    why="A table that exists can still hold old rows, and a sync would send them as if they were new.",
    verdicts=(
        "FAIL when the latest load is older than the SLA, or the table is empty or has no usable load time. "
        "WARN when some load times lie in the future. NOT CHECKED without an SLA, or when the table "
        "cannot be read. N/A with `sla: none`."
    ),
    bad_example="A table has a one-day SLA, and its newest row was loaded on Monday. It is Friday.",
    good_example="Its newest row was loaded this morning.",
    disposition="Find out why the table's load or build has not run, and run it.",
)
