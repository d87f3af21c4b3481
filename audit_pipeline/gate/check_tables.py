"""The gate's checks of the tables that an output reads."""

from dataclasses import replace

from audit_pipeline.evidence.base import Missing
from audit_pipeline.evidence.publication.loads import Load, read_table
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED
from audit_pipeline.gate.case import Case
from audit_pipeline.rules.runner import not_checked
from audit_pipeline.rules.sources import src03_load_freshness, src04_table_grain


def check_tables(case: Case) -> None:
    """Decisions do not reach these: only an override, with its own expiry, lets a stale table through."""
    for read in case.output.reads:
        table = read_table(case.run, read)
        found = []
        if isinstance(table.load, Missing):
            found.append((src03_load_freshness.RULE, not_checked(table.load)))
        else:
            if cutoff := table.load.cutoff:
                case.cutoffs[table.name] = cutoff
            if read.sla:
                found.append((src03_load_freshness.RULE, src03_load_freshness.freshness(table, case.run.now)))
                case.expires_at = min(case.expires_at, (cutoff or case.run.now) + read.sla)
            if read.grain:
                found.append((src04_table_grain.RULE, src04_table_grain.grain(table)))
        # To waive a late table is not to waive an empty one, which can wipe an audience.
        is_empty = isinstance(table.load, Load) and not table.load.rows
        aspect = f"{table.name}, empty" if is_empty else table.name
        for rule, finding in found:
            if finding.severity in (FAIL, NOT_CHECKED):
                remedy = finding.disposition or rule.disposition
                case.close(replace(finding, rule=rule.code, aspect=aspect, disposition=remedy))
