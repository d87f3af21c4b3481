"""What the commands read, report and record."""

from datetime import UTC, datetime

from audit_pipeline.audit import opening
from audit_pipeline.orchestration.publication import launch
from audit_pipeline_tests.support import dbt


def publish(upload):
    return launch.publish(upload.path, "upload", datetime.now(UTC))


def test_a_publish_reads_the_project_once(upload, monkeypatch):
    loads, load = [], opening.load_config
    monkeypatch.setattr(opening, "load_config", lambda path: loads.append(path) or load(path))
    result = publish(upload)
    assert (result.succeeded, result.text.splitlines()[-1], upload.sends, len(loads)) == (True, "Sent.", 1, 1)


def test_a_failed_sync_is_told_from_a_closed_gate(upload):
    upload.break_("sync")
    failed = publish(upload)
    upload.load(hours_ago=30)
    closed = publish(upload)
    assert [(one.succeeded, one.sync_failed) for one in (failed, closed)] == [(False, True), (False, False)]
    assert "The sync failed" in failed.text
    assert closed.text.endswith("Nothing was sent.")


def test_a_dry_run_writes_no_record(upload):
    source = dbt.source("orders", dbt.DAY_LIMIT)
    model = dbt.model("orders", source)
    dbt.write_manifest(upload.folder, source, model)
    dbt.write_results(upload.folder, (model, "success"), hours_ago=1)
    dbt.write_freshness(upload.folder, (source, "pass", 3), hours_ago=2)
    upload.configure(build={"dbt": "target"}, models="orders")
    assert "orders.csv has 2 rows" in launch.preview(upload.path, "upload").text
    assert not upload.project.state.root.exists()


def test_a_mistake_in_a_file_stops_only_the_gate_that_requires_it(upload):
    (upload.folder / "apis.csv").write_text("job,sunset\nupload,next spring\n")
    upload.sections = {"api_calendar": "apis.csv"}
    closed = publish(upload.configure(requires={"rules": "OPS-07"}))
    assert (closed.succeeded, "apis.csv" in closed.text, upload.sends) == (False, True, 0)
    assert (publish(upload.configure()).succeeded, upload.sends) == (True, 1)
