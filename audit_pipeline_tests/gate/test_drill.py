"""The drill passes on a gate that holds, and fails on one that does not."""

from dataclasses import replace

import pytest

from audit_pipeline.findings.size import Size
from audit_pipeline.gate import send
from audit_pipeline.orchestration.publication.drill import run_drill
from audit_pipeline_tests.support.outputs import READ

BYPASSES = {
    "the sync alone",
    "the check deselected",
    "the check only warns",
    "the sync's step re-executed",
    "an older failed run re-executed",
    "the check on an external asset",
    "requested by eager automation",
}


def failed_cases(upload):
    drill = run_drill(upload.project, "upload", "Ada")
    assert upload.records.drills() == [drill]
    assert (upload.builds, upload.sends, upload.records.verdicts()) == (0, 0, [])
    assert all(case.run_ids for case in drill.cases)
    failed = {case.name: case.observed for case in drill.cases if not case.passed}
    assert drill.passed == (not failed)
    return failed


def test_without_the_guard_in_the_sync_every_bypass_is_sent(upload, monkeypatch):
    judge = send.record_verdict
    monkeypatch.setattr(send, "record_verdict", lambda *args: replace(judge(*args), is_open=True))
    assert failed_cases(upload) == dict.fromkeys(BYPASSES, "sent")


@pytest.mark.system
def test_a_gate_that_refuses_everything_fails_the_controls(upload, monkeypatch):
    judge = send.record_verdict
    monkeypatch.setattr(send, "record_verdict", lambda *args: replace(judge(*args), is_open=False))
    assert failed_cases(upload).keys() >= {"control: a good build", "control: fixed"}


@pytest.mark.system
@pytest.mark.parametrize(
    "settings",
    [
        {"build": None},
        {"build": None, "reads": [READ | {"sla": "none"}]},
        {"build": None, "reads": [READ | {"loaded_at": None, "sla": "30m"}]},
        {"build": {"asset": "marts/orders"}, "sync": None},
        {"build": {"dbt": "target"}, "reads": None},
        {"build": {"command": ["dbt", "build"], "dbt": "target"}, "models": "orders"},
        {"kind": "dashboard", "sync": None},
    ],
)
def test_each_kind_of_sound_gate_passes(upload, settings):
    assert failed_cases(upload.configure(**settings)) == {}


@pytest.mark.system
def test_a_policy_that_lets_a_stale_table_through_fails(upload):
    assert failed_cases(upload.configure(mode="observe"))["a stale table or source"] == "sent"


@pytest.mark.system
def test_a_gate_with_no_check_of_freshness_refuses_even_the_control(upload):
    assert failed_cases(upload.configure(reads=[READ | {"sla": None}]))["control: a good build"] == "refused"


@pytest.mark.system
def test_an_override_that_lets_any_size_through_fails(upload, monkeypatch):
    upload.sections = {"tools": {"ga4": {"files": "events_*.json"}}}
    monkeypatch.setattr(Size, "has_outgrown", lambda *args, **keys: False)
    assert failed_cases(upload.configure(requires={"rules": "D13"})) == {
        "a defect outgrows its override": "sent"
    }
