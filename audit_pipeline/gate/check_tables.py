"""The gate's checks of the tables that an output reads."""

from dataclasses import replace
from datetime import timedelta

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED
from audit_pipeline.findings.size import HOURS, Size
from audit_pipeline.gate.verdict_draft import VerdictDraft
from audit_pipeline.outputs.freshness import freshness_checks, freshness_remedy
from audit_pipeline.outputs.read_tables import Load, read_table
from audit_pipeline.outputs.records import Reason
from audit_pipeline.rules.loads import src03_load_freshness as src03
from audit_pipeline.rules.loads import src04_table_grain as src04
from audit_pipeline.rules.loads import src07_table_profile as src07
from audit_pipeline.rules.loads.src07_columns import broken_columns, kept_columns
from audit_pipeline.rules.rule import not_checked
from audit_pipeline.runs.evidence import Missing


def check_freshness_is_set(draft: VerdictDraft) -> None:
    """No override waives this: the fix is one line."""
    config, output = draft.run.project.config, draft.output
    if output.kind == "activation" and not (
        output.is_static or output.sla or freshness_checks(config, draft.key)
    ):
        message = "Nothing checks how old this output's data is."
        draft.reasons.append(Reason("data", message, freshness_remedy(config, draft.key)))


def check_tables(draft: VerdictDraft) -> None:
    """Decisions do not apply to these: only an override, with its own expiry, lets a stale table through."""
    for read in draft.output.reads:
        table = read_table(draft.run, read)
        found = []
        if isinstance(table.load, Missing):
            found.append((src03.RULE, not_checked(table.load)))
        else:
            if cutoff := table.load.cutoff:
                draft.cutoffs[table.name] = cutoff
            if read.sla:
                found.append((src03.RULE, src03.freshness(table, draft.run.now)))
                draft.expires_at = min(draft.expires_at, (cutoff or draft.run.now) + read.sla)
            if read.grain:
                found.append((src04.RULE, src04.grain(table)))
        # An override for a late table must not cover an empty one, which can wipe an audience.
        is_empty = isinstance(table.load, Load) and not table.load.rows
        aspect = f"{table.name}, empty" if is_empty else table.name
        for rule, finding in found:
            if finding.severity in (FAIL, NOT_CHECKED):
                remedy = finding.disposition or rule.disposition
                cutoff = draft.cutoffs.get(table.name) if rule is src03.RULE else None
                age = [Size((draft.run.now - cutoff) / timedelta(hours=1), unit=HOURS)] if cutoff else None
                draft.close(replace(finding, rule=rule.code, aspect=aspect, disposition=remedy), sizes=age)


def check_profiles(draft: VerdictDraft) -> None:
    """A first build has nothing to be compared with, and need only have rows that keep its `columns`."""
    rule, run = src07.RULE, draft.run
    limits = src07.Limits.model_validate(run.project.config.thresholds.get(rule.code, {}))
    earlier = draft.records.sent_profiles(run.now)
    for read in draft.output.reads:
        table = read_table(run, read)
        # SRC-03 has closed the gate on these.
        if isinstance(table.load, Missing) or (read.sla and not table.load.rows):
            continue
        sends = earlier.get(table.name, [])
        found = src07.Comparison(table.name, table.load.profile, sends, run.now, limits)
        draft.compared.append(found.summary + kept_columns(table.load))
        for finding in broken_columns(table.name, table.load):
            draft.close(
                replace(finding, rule=rule.code, property="", aspect=f"{table.name}, {finding.aspect}")
            )
        # The last send is part of the finding's ID, so an override does not cover a later change.
        usual = found.sends[-1].at.isoformat() if found.sends else ""
        for finding, size in found.defects:
            aspect = f"{table.name}, {finding.aspect}, {usual}"
            finding = replace(
                finding, rule=rule.code, property="", aspect=aspect, disposition=rule.disposition
            )
            draft.close(finding, sizes=[size] if size else None)
