"""Each kind of destination, on loopback."""

import base64
import fcntl
import json
from datetime import UTC, datetime

import pytest

from audit_pipeline.config.steps import Sync
from audit_pipeline.evidence.publication.records import Verdict
from audit_pipeline.gate.syncs import deliver
from audit_pipeline_tests.support.outputs import shell
from audit_pipeline_tests.support.vendors import HANG_UP, Vendor

NOW = datetime(2026, 11, 3, tzinfo=UTC)
VERDICT = Verdict("upload", "run-1", NOW, NOW, "open", True, "build-1", {"orders": NOW})


@pytest.fixture
def server():
    with Vendor() as vendor:
        yield vendor


@pytest.fixture
def sync(tmp_path):
    def run(settings):
        delivery = deliver(Sync.model_validate(settings), tmp_path, VERDICT)
        assert "s3cret" not in delivery.detail
        assert "ada@" not in delivery.detail
        return delivery

    return run


def test_a_command_gets_its_arguments_as_text_and_the_build_id(sync, tmp_path):
    script = 'echo "$0 $AUDIT_PIPELINE_OUTPUT $AUDIT_PIPELINE_BUILD_ID" > seen'
    assert sync({"command": ["sh", "-c", script, "$(id); *"]}).status == "sent"
    assert (tmp_path / "seen").read_text() == "$(id); * upload build-1\n"


def test_what_a_command_prints_goes_only_to_its_log(sync, tmp_path, capfd):
    failing = shell("echo s3cret; echo ada@example.com >&2; exit 1")
    assert sync(failing).status == sync(failing | {"log": tmp_path / "log"}).status == "failed"
    assert (tmp_path / "log").read_text() == "s3cret\nada@example.com\n"
    assert capfd.readouterr() == ("", "")


def test_a_timeout_ends_the_command_and_its_children(sync, tmp_path):
    assert sync(shell("flock held sleep 600 & wait") | {"timeout": "0.3s"}).status == "unknown"
    with (tmp_path / "held").open("a") as held:
        fcntl.flock(held, fcntl.LOCK_EX)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (200, "sent"),
        (302, "failed"),
        (401, "failed"),
        (500, "failed"),
        (504, "unknown"),
        (HANG_UP, "unknown"),
    ],
)
def test_a_webhook(sync, server, answer, status):
    server.answer("POST /s3cret", answer)
    webhook = {"url": f"{server.url}/s3cret", "headers": {"Authorization": "s3cret\n"}}
    assert sync({"webhook": webhook}).status == status
    [request] = server.requests
    assert request.headers["Authorization"] == "s3cret"
    assert json.loads(request.body)["build_id"] == "build-1"


def test_a_webhooks_address_reaches_no_log(sync, server, caplog):
    server.answer("POST /s3cret", 200)
    with caplog.at_level("DEBUG"):
        assert sync({"webhook": f"{server.url}/s3cret"}).status == "sent"
    assert "s3cret" not in caplog.text


def test_a_webhook_that_was_never_reached_has_failed(sync):
    with Vendor() as stopped:
        pass
    assert sync({"webhook": f"{stopped.url}/s3cret"}).status == "failed"


def start_run(server, vendor, *statuses):
    def answers(shape):
        return [shape(status) if isinstance(status, str) else status for status in statuses]

    if vendor == "hightouch":
        server.answer("POST /syncs/7/trigger", {"id": "91"})
        server.answer("GET /syncs/7/runs?runId=91", *answers(lambda status: {"data": [{"status": status}]}))
    else:
        server.answer("POST /syncs/7/trigger", {"data": {"sync_run_id": 91}})
        server.answer("GET /sync_runs/91", *answers(lambda status: {"data": {"status": status}}))


@pytest.mark.parametrize(
    ("vendor", "statuses", "status"),
    [
        ("hightouch", ["queued", "processing", "success"], "sent"),
        ("hightouch", [{"data": []}, 429, HANG_UP, "warning"], "sent"),
        ("hightouch", ["querying", "failed"], "failed"),
        ("hightouch", ["cancelled"], "failed"),
        ("hightouch", ["interrupted"], "failed"),
        ("census", ["queued", 503, "working", "completed"], "sent"),
        ("census", ["working", "failed"], "failed"),
        ("census", ["skipped"], "failed"),
    ],
)
def test_a_vendors_run_is_triggered_once_and_followed_to_its_end(sync, server, vendor, statuses, status):
    start_run(server, vendor, *statuses)
    assert sync(server.sync(vendor)).status == status
    assert [request.line[:3] for request in server.requests] == ["POS", *["GET"] * len(statuses)]
    key = "Bearer s3cret" if vendor == "hightouch" else f"Basic {base64.b64encode(b'bearer:s3cret').decode()}"
    assert {request.headers["Authorization"] for request in server.requests} == {key}


@pytest.mark.parametrize("vendor", ["hightouch", "census"])
def test_a_run_that_outlasts_the_timeout_is_unknown(sync, server, vendor):
    start_run(server, vendor, "queued")
    delivery = sync(server.sync(vendor) | {"timeout": "0.05s"})
    assert delivery.status == "unknown"
    assert "Run 91" in delivery.detail


@pytest.mark.parametrize(("answer", "status"), [(401, "failed"), ({"odd": "ada@example.com"}, "unknown")])
def test_a_trigger_that_gives_no_run(sync, server, answer, status):
    server.answer("POST /syncs/7/trigger", answer)
    assert sync(server.sync("hightouch")).status == status
    assert len(server.requests) == 1
