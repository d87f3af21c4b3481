"""The rule steps as assets, with a check for each rule."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import dagster as dg

from audit_pipeline.audit.judging import Step, judged
from audit_pipeline.errors import SourceError
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, WARN, Finding, worst
from audit_pipeline.marketing.evidence import AttributionEvidence, CrmEvidence, MetaEvidence
from audit_pipeline.orchestration.auditing.resource import RESOURCE, run_of
from audit_pipeline.orchestration.auditing.sources import ads_key, crm_key
from audit_pipeline.orchestration.auditing.tools import inventory_key
from audit_pipeline.orchestration.owners import owners
from audit_pipeline.orchestration.publication.assets import OUTPUTS
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.outputs.evidence import PublicationEvidence
from audit_pipeline.project.config.root import Config
from audit_pipeline.rules.catalog import rules_for
from audit_pipeline.runs.decisions import decided
from audit_pipeline.wording import counted

MOST_ROWS_SHOWN = 50
_COLUMNS = ("severity", "rule", "tool", "event", "property", "source", "affected", "message")


def verdicts_key(step: Step) -> dg.AssetKey:
    prefix = [OUTPUTS, step.subject] if _is_about_an_output(step) else [step.subject or "audit"]
    return dg.AssetKey([*prefix, f"{step.kind.name}_rules"])


def verdicts_asset(config: Config, step: Step) -> dg.AssetsDefinition:
    rules = rules_for(step.kind, step.subject, config)
    # A check's name may not hold a hyphen.
    names = {rule.code: rule.code.replace("-", "_") for rule in rules}
    subject = (config.outputs if _is_about_an_output(step) else config.tools).get(step.subject)
    lines = "".join(f"\n- {rule.code}: {rule.name}" for rule in rules)

    @dg.asset(
        key=verdicts_key(step),
        deps=_read_by(config, step),
        check_specs=[
            dg.AssetCheckSpec(
                names[rule.code], asset=verdicts_key(step), description=f"{rule.name}. {rule.summary}"
            )
            for rule in rules
        ],
        required_resource_keys={RESOURCE},
        group_name=step.subject or "audit",
        kinds={"python"},
        owners=owners(subject.owner if subject else ""),
        description=f"{counted(len(rules), 'rule')} on {step.subject or 'the project'}, each a check.\n{lines}",
    )
    def verdicts(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
        run = run_of(context)
        findings = judged(run, step).findings
        with suppress(SourceError):  # the report tells of a state that cannot be read
            findings = decided(run, findings, applier=None)
        checks = [_check(name, [one for one in findings if one.rule == code]) for code, name in names.items()]
        yield dg.MaterializeResult(metadata=findings_metadata(findings), check_results=checks)

    return verdicts


def _is_about_an_output(step: Step) -> bool:
    return step.kind in (ControlEvidence, PublicationEvidence)


def _read_by(config: Config, step: Step) -> list[dg.AssetKey]:
    """Never an output's build: its blocking check would stop the report."""
    keys = [inventory_key(tool) for tool in step.kind.tools_read(config, step.subject)]
    if step.kind is AttributionEvidence:
        keys += map(ads_key, config.ads)
    if step.kind is MetaEvidence:
        keys.append(ads_key(step.subject))
    if step.kind is CrmEvidence and step.subject in config.crm:
        keys.append(crm_key(step.subject))
    return keys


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
    severity = worst(findings)
    return dg.AssetCheckResult(
        check_name=name,
        passed=severity not in (FAIL, WARN, NOT_CHECKED),
        severity=dg.AssetCheckSeverity.ERROR if severity is FAIL else dg.AssetCheckSeverity.WARN,
        description=next(
            (f"{severity}: {one.message}" for one in findings if one.severity is severity), None
        ),
        metadata=findings_metadata(findings),
    )
