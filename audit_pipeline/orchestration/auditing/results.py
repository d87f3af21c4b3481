"""The last two assets of an audit: its findings, and its report."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from audit_pipeline.alerts.deliver import report_address
from audit_pipeline.audit.conclusion import deliver
from audit_pipeline.audit.steps import FINDINGS
from audit_pipeline.findings.result import AuditResult
from audit_pipeline.orchestration.auditing.resource import AuditResource
from audit_pipeline.orchestration.auditing.verdicts import findings_metadata

REPORT = dg.AssetKey(["audit", "report"])


def findings_asset(verdicts: Sequence[dg.AssetKey]) -> dg.AssetsDefinition:
    @dg.asset(
        key=FINDINGS,
        deps=verdicts,
        group_name="audit",
        kinds={"python"},
        description="Every rule's findings, with decisions, causes and history.",
    )
    def findings(audit_pipeline: AuditResource) -> dg.MaterializeResult[None]:
        result = audit_pipeline.execute(FINDINGS)
        return dg.MaterializeResult(
            metadata=_dates(result) | {"changes": len(result.changes)} | findings_metadata(result.findings)
        )

    return findings


def report_asset() -> dg.AssetsDefinition:
    @dg.asset(
        key=REPORT,
        deps=[dg.AssetKey(FINDINGS)],
        group_name="audit",
        kinds={"html", "csv"},
        description="report.html, findings.csv and findings.json, kept in the state; and the alerts.",
    )
    def report(
        context: dg.AssetExecutionContext, audit_pipeline: AuditResource
    ) -> Iterator[dg.MaterializeResult[None]]:
        run = audit_pipeline.run
        outcome = deliver(run, audit_pipeline.findings())
        if caller := audit_pipeline.origin.caller:
            caller.receive(outcome)
        for warning in outcome.warnings:
            context.log.warning(warning)
        if outcome.folder:
            link = dg.MetadataValue.url if run.project.config.alerts.report_url else dg.MetadataValue.path
            yield dg.MaterializeResult(
                metadata={
                    **_dates(outcome.result),
                    "report": link(report_address(run.project, outcome.result)),
                    "summary": dg.MetadataValue.md(outcome.files["summary.md"].decode()),
                    "bytes_billed": sum(use.bytes_billed or 0 for use in outcome.result.warehouses),
                }
            )
        if outcome.result.errors:
            raise dg.Failure("\n".join(outcome.result.errors), allow_retries=False)

    return report


def _dates(result: AuditResult) -> dict[str, Any]:
    return {"as_of": str(result.calendar.as_of), "window": str(result.calendar.window)}
