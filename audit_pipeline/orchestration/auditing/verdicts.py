"""The rule steps as assets, with a check for each rule."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import dagster as dg

from audit_pipeline.audit.judging import RuleStep
from audit_pipeline.audit.steps import Key
from audit_pipeline.errors import SourceError
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, WARN, Finding
from audit_pipeline.orchestration.auditing.resource import AuditResource
from audit_pipeline.orchestration.owners import owners
from audit_pipeline.project.config.root import Config
from audit_pipeline.rules.catalog import rules_for
from audit_pipeline.runs.decisions import decided
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted

MOST_ROWS_SHOWN = 50
_COLUMNS = ("severity", "rule", "tool", "event", "property", "source", "affected", "message")


def verdicts_asset(config: Config, step: RuleStep, inputs: Sequence[Key]) -> dg.AssetsDefinition:
    rules = rules_for(step.kind, step.subject, config)
    # A check's name may not hold a hyphen, and OPS_04 is the gate's blocking check.
    names = {rule.code: rule.code.replace("-", "_").replace("OPS_04", "OPS_04_audit") for rule in rules}
    subject = (config.outputs if step.is_about_an_output else config.tools).get(step.subject)
    lines = "".join(f"\n- {rule.code}: {rule.name}" for rule in rules)

    @dg.asset(
        key=step.key,
        deps=list(map(dg.AssetKey, inputs)),
        check_specs=[
            dg.AssetCheckSpec(names[rule.code], asset=step.key, description=f"{rule.name}. {rule.summary}")
            for rule in rules
        ],
        group_name=step.subject or "audit",
        kinds={"python"},
        owners=owners(subject.owner if subject else ""),
        description=f"{counted(len(rules), 'rule')} on {step.subject or 'the project'}, each a check.\n{lines}",
    )
    def verdicts(audit_pipeline: AuditResource) -> Iterator[dg.MaterializeResult[None]]:
        results = audit_pipeline.execute(step.key)
        findings = [] if isinstance(results, Missing) else results.findings
        with suppress(SourceError):  # the report names a state that cannot be read
            findings = decided(audit_pipeline.run, findings, applier=None)
        checks = [_check(name, [one for one in findings if one.rule == code]) for code, name in names.items()]
        yield dg.MaterializeResult(metadata=findings_metadata(findings), check_results=checks)

    return verdicts


def findings_metadata(findings: Sequence[Finding]) -> dict[str, Any]:
    counts = Counter(finding.severity for finding in findings)
    shown = sorted(findings, key=lambda finding: (finding.severity.rank, -(finding.affected or 0)))
    records = [
        dg.TableRecord({name: str(getattr(finding, name) or "") for name in _COLUMNS})
        for finding in shown[:MOST_ROWS_SHOWN]
    ]
    table = dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in _COLUMNS]))
    return {str(severity): counts[severity] for severity in (FAIL, WARN, NOT_CHECKED)} | {"findings": table}


def _check(name: str, findings: list[Finding]) -> dg.AssetCheckResult:
    worst = min(findings, key=lambda finding: finding.severity.rank, default=None)
    severity = worst.severity if worst else NOT_CHECKED
    return dg.AssetCheckResult(
        check_name=name,
        passed=severity not in (FAIL, WARN, NOT_CHECKED),
        severity=dg.AssetCheckSeverity.ERROR if severity is FAIL else dg.AssetCheckSeverity.WARN,
        description=f"{severity}: {worst.message}" if worst else None,
        metadata=findings_metadata(findings),
    )
