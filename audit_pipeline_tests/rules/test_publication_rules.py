"""OPS-04, SRC-03, SRC-04 and SRC-07, from audit.yaml and the state to findings."""

import shutil
from datetime import UTC, datetime

import pytest

from audit_pipeline.outputs.evidence import PublicationEvidence
from audit_pipeline.outputs.profile import Profile
from audit_pipeline.outputs.records import Drill, DrillCase, Send
from audit_pipeline.outputs.settings import gate_digest
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.runner import run_rule
from audit_pipeline_tests.support import dbt
from audit_pipeline_tests.support.outputs import READ, Upload, shell
from audit_pipeline_tests.support.vendors import Vendor

NOW = datetime.now(UTC)


@pytest.fixture
def upload(tmp_path):
    return Upload(tmp_path)


def findings(upload, code):
    with upload.run(NOW) as run:
        return run_rule(all_rules()[code], PublicationEvidence(run, "upload", run.calendar.window))


def severities(upload, code="OPS-04"):
    return [finding.severity for finding in findings(upload, code)]


def drill(upload, observed="refused"):
    cases = (DrillCase("a stale table", "refused", observed, ("run",)),)
    digest = gate_digest(upload.project, "upload")
    upload.records.add_drill(Drill("Ada", "a copy", digest, NOW, datetime.now(UTC), cases[0].passed, cases))


@pytest.mark.parametrize(
    ("load", "read", "severity", "words"),
    [
        ({"hours_ago": 24}, {}, "PASS", "24 hours ago, which is within"),
        ({"hours_ago": 24.5}, {}, "FAIL", "24 hours 30 minutes ago, which is past"),
        ({"hours_ago": -48}, {}, "FAIL", "2 rows with a load time in the future"),
        ({"hours_ago": 99}, {"loaded_at": None}, "PASS", "last changed"),
        ({}, {"sla": None}, "NOT CHECKED", "no SLA"),
        ({}, {"files": "gone.csv"}, "NOT CHECKED", "No file matches"),
        ({"ids": ()}, {}, "FAIL", "no rows"),
    ],
)
def test_freshness(upload, load, read, severity, words):
    upload.configure(reads=[READ | read]).load(now=NOW, **load)
    [finding] = findings(upload, "SRC-03")
    assert finding.severity == severity
    assert words in finding.message


def test_one_row_from_the_future_neither_hides_a_stale_table_nor_fails_a_fresh_one(upload):
    for hours, severity in ((1, "WARN"), (30, "FAIL")):
        upload.load(hours)
        with (upload.folder / "orders.csv").open("a") as table:
            table.write("3,2999-01-01T00:00:00+00:00\n")
        assert severities(upload, "SRC-03") == [severity]


@pytest.mark.parametrize(
    ("ids", "read", "severity", "affected"),
    [
        ((1, 2, 3), {}, "PASS", 0),
        ((1, 1, 1, 2), {}, "FAIL", 2),
        ((1, "", ""), {}, "FAIL", 2),
        ((), {}, "NOT CHECKED", None),
        ((1, 1), {"grain": None}, "NOT CHECKED", None),
    ],
)
def test_grain(upload, ids, read, severity, affected):
    upload.configure(reads=[READ | read]).load(ids=ids)
    assert [(f.severity, f.affected) for f in findings(upload, "SRC-04")] == [(severity, affected)]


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


def test_no_pass_claims_the_age_of_a_table_that_is_meant_to_be_old(upload):
    drill(upload.configure(reads=READ | {"sla": "none"}))
    [finding] = findings(upload, "OPS-04")
    assert (finding.severity, "age is not checked" in finding.message) == ("PASS", True)
    assert severities(upload, "SRC-03") == ["N/A"]


def test_a_profile_passes_only_against_an_earlier_send(upload):
    assert severities(upload, "SRC-07") == ["NOT CHECKED"]
    upload.records.finish_send(Send("build", 1, "run", NOW, "sent", NOW, tables={"orders.csv": Profile(100)}))
    assert severities(upload, "SRC-07") == ["FAIL"]
    upload.load(ids=range(90))
    assert severities(upload, "SRC-07") == ["PASS"]
