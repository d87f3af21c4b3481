"""Runs an OPS rule on a project with one output, `upload`."""

from contextlib import contextmanager

import yaml

from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import load_project
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.dbt import NOW


def read(sla="24h"):
    return [{"files": "conversions.csv", "sla": sla}]


@contextmanager
def controls(folder, output=None, *, now=NOW, as_of=None, history=None, **sections):
    path = folder / "audit.yaml"
    path.write_text(yaml.safe_dump({"outputs": {"upload": output or {}}} | sections))
    project = load_project(path)
    ControlEvidence.validate(project)
    calendar = Calendar.of(project.config.window, as_of or now.date())
    with Run(project, calendar, "run", now=now, scheduled_runs=(history or {}).get) as run:
        yield ControlEvidence(run, "upload", calendar.window)


def judge(code, folder, output=None, **settings):
    with controls(folder, output, **settings) as evidence:
        findings = run_rule(all_rules()[code], evidence)
    assert len({finding.id for finding in findings}) == len(findings)
    return findings


def severities(findings):
    return sorted(str(finding.severity) for finding in findings)


def said(findings):
    return " ".join(f"{finding.message} {finding.disposition}" for finding in findings)
