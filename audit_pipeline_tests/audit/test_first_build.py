"""An audit of an output whose build command has not run yet."""

import json
from datetime import UTC, datetime

import pytest

from audit_pipeline.audit.conclusion import conclude
from audit_pipeline.findings.finding import PASS, Finding
from audit_pipeline.findings.result import AuditResult, GateSummary
from audit_pipeline.gate.summary import gate_summaries
from audit_pipeline.outputs.build import run_build
from audit_pipeline.report.verdict import verdict_of
from audit_pipeline_tests.support.outputs import Upload


def audit(upload):
    with upload.run() as run:
        return conclude(run, gate_summaries(run))


def test_a_missing_table_is_a_fault_only_once_the_output_has_been_built(tmp_path):
    upload = Upload(tmp_path).configure(categories=[{"column": "channel"}])
    (tmp_path / "orders.csv").unlink()
    result = audit(upload)
    assert (result.errors, [gate.label for gate in result.gates]) == ((), ["not built yet"])
    [freshness] = [finding for finding in result.findings if finding.rule == "SRC-03"]
    assert (freshness.severity, freshness.message[:24]) == ("NOT CHECKED", "upload is not built yet.")

    run_build(upload.project, "upload", "a-run", datetime.now(UTC))
    result = audit(upload)
    assert "orders.csv" in json.dumps(result.errors)
    assert [gate.label for gate in result.gates] == ["closed"]


def test_a_missing_table_that_no_command_builds_is_a_fault(tmp_path):
    upload = Upload(tmp_path).configure(build=None)
    (tmp_path / "orders.csv").unlink()
    assert audit(upload).errors


@pytest.mark.parametrize(
    ("label", "state"),
    [("open", "pass"), ("not built yet", "partial"), ("observing", "warn"), ("closed", "fail")],
)
def test_the_report_is_all_clear_only_with_open_gates(tmp_path, label, state):
    gate = GateSummary("upload", "activation", label in ("open", "observing"), label)
    findings = (Finding(PASS, "Fresh.", rule="SRC-03", tool="upload"),)
    calendar = Upload(tmp_path).run().calendar
    result = AuditResult("a-run", "", datetime.now(UTC), calendar, findings, gates=(gate,))
    assert (verdict_of(result).state, result.scope) == (state, "The audit looked at upload.")
