"""OPS-04: publication gate."""

import shutil

import pytest

from audit_pipeline.outputs.records import Send
from audit_pipeline_tests.support import dbt
from audit_pipeline_tests.support.outputs import READ, Upload, shell
from audit_pipeline_tests.support.publication_rules import NOW, drill, findings, severities
from audit_pipeline_tests.support.vendors import Vendor


@pytest.mark.parametrize(
    ("settings", "observed", "wanted"),
    [
        ({}, "refused", ["PASS"]),
        ({}, None, ["NOT CHECKED"]),
        ({}, "sent", ["FAIL"]),
        ({"own_schedule": "hourly, in Airflow"}, "refused", ["FAIL"]),
        ({"reads": None}, "refused", ["FAIL"]),
        ({"mode": "observe"}, None, ["FAIL", "NOT CHECKED"]),
        ({"sync": None}, "refused", ["NOT CHECKED"]),
        ({"kind": "dashboard"}, "refused", ["WARN"]),
        ({"kind": "dashboard", "label_file": "label.json"}, "refused", ["PASS"]),
        ({"kind": "dashboard", "label_file": "label.json"}, "sent", ["WARN"]),
        ({"kind": "dashboard", "label_file": "label.json", "reads": None}, "refused", ["WARN"]),
    ],
)
def test_the_publication_gate(upload, settings, observed, wanted):
    upload.configure(**settings)
    if observed:
        drill(upload, observed)
    assert severities(upload) == wanted
    assert all("pausing" in f.disposition for f in findings(upload, "OPS-04") if f.severity == "FAIL")


def test_a_drill_vouches_for_the_settings_that_it_ran_on(upload, tmp_path_factory):
    drill(upload)
    moved = Upload(shutil.copytree(upload.folder, tmp_path_factory.mktemp("a[1]") / "elsewhere"))
    assert severities(moved.configure(owner="grace@example.com")) == ["PASS"]
    for change in ({"reads": [READ | {"sla": "9d"}]}, {"build": None}, {"sync": shell("true")}):
        [finding] = findings(upload.configure(**change), "OPS-04")
        assert finding.severity == "NOT CHECKED"
        assert "changed since its last drill" in finding.message


def test_the_latest_drill_counts_and_a_damaged_one_is_no_pass(upload):
    drill(upload)
    drill(upload, "sent")
    assert severities(upload) == ["FAIL"]
    max((upload.folder / ".audit/outputs/upload/drills").iterdir()).write_text("{")
    assert severities(upload) == ["FAIL"]  # from its spare copy
    max((upload.folder / ".audit/spare/outputs/upload/drills").iterdir()).write_text("{")
    assert severities(upload) == ["NOT CHECKED"]


def test_a_rebuild_during_the_last_sync_is_a_warning(upload):
    drill(upload)
    upload.records.finish_send(Send("build", 1, "run", NOW, "sent", NOW, rebuilt_meanwhile=True))
    assert severities(upload) == ["WARN"]


def census(**sync):
    return {"data": {"paused": False} | sync}


def triggered(**triggers):
    return census(mode={"type": "triggered", "triggers": triggers})


@pytest.mark.parametrize(
    ("vendor", "answer", "severity"),
    [
        ("hightouch", {"disabled": False, "schedule": None}, "PASS"),
        ("hightouch", {"disabled": False, "schedule": {"type": "interval"}}, "FAIL"),
        ("hightouch", {"disabled": True, "schedule": {"type": "cron"}}, "PASS"),
        ("hightouch", 401, "NOT CHECKED"),
        ("census", census(schedule_frequency="never"), "PASS"),
        ("census", census(schedule_frequency="hourly"), "FAIL"),
        ("census", census(schedule_frequency="hourly", paused=True), "PASS"),
        ("census", census(schedule_frequency="never", trigger_on_dbt_cloud_rebuild=True), "FAIL"),
        ("census", triggered(schedule={"frequency": "never"}, dbt_cloud={}), "PASS"),
        ("census", triggered(schedule={"frequency": "daily"}), "FAIL"),
        ("census", triggered(fivetran={"job_id": "a"}), "FAIL"),
        ("census", census(mode={"type": "live"}), "FAIL"),
        ("census", census(), "NOT CHECKED"),
    ],
)
def test_a_trigger_at_the_vendor_is_found_and_left_alone(upload, vendor, answer, severity):
    with Vendor() as server:
        server.answer("GET /syncs/7", answer)
        server.answer(
            "GET /syncs/7/runs" if vendor == "hightouch" else "GET /syncs/7/sync_runs", {"data": []}
        )
        drill(upload.configure(sync=server.sync(vendor)))
        assert severities(upload) == [severity]
    assert all(request.line.startswith("GET /syncs/7") for request in server.requests)


@pytest.mark.parametrize(
    ("run_id", "severity", "words"),
    [("91", "PASS", "has had 1 run, and none outside"), ("92", "FAIL", "outside the gate in 1 of its 1 run")],
)
def test_a_sync_with_no_schedule_is_judged_by_its_runs(upload, run_id, severity, words):
    with Vendor() as server:
        server.answer("GET /syncs/7", {"disabled": False, "schedule": None})
        server.answer("GET /syncs/7/runs", {"data": [{"id": run_id, "createdAt": NOW.isoformat()}]})
        drill(upload.configure(sync=server.sync("hightouch")))
        upload.records.finish_send(Send("build", 1, "run", NOW, "sent", NOW, vendor_run_id="91"))
        [finding] = findings(upload, "OPS-04")
    assert finding.severity == severity
    assert words in finding.message


@pytest.mark.parametrize(("limit", "severity"), [(dbt.DAY_LIMIT, "PASS"), (None, "FAIL")])
def test_dbt_checks_freshness_only_where_a_source_has_a_limit(upload, limit, severity):
    raw = dbt.source("orders", limit)
    dbt.write_manifest(upload.folder, raw, dbt.model("orders", raw))
    drill(upload.configure(build={"dbt": "target"}, models="orders", reads=None))
    assert severities(upload) == [severity]
