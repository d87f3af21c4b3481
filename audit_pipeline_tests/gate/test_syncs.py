"""Each kind of destination, on loopback."""

import base64
import fcntl
import json
import signal
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from audit_pipeline.outputs.destinations.syncs import deliver
from audit_pipeline.outputs.records import Verdict
from audit_pipeline.project.config.steps import Sync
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
    def run(settings, verdict=VERDICT):
        delivery = deliver(Sync.model_validate(settings), tmp_path, verdict)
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
    ("script", "status"),
    [
        ("sh -c 'kill -KILL $$'; exit $?", "unknown"),
        ("exit 143", "unknown"),
        ("exit 128", "failed"),
        ("exit 255", "failed"),
    ],
)
def test_a_signal_under_a_wrapper_leaves_the_outcome_unknown(sync, script, status):
    assert sync(shell(script)).status == status


def test_the_children_of_a_killed_command_are_ended(sync, tmp_path):
    assert sync(shell("exec 9> held; flock 9; sleep 600 & kill -KILL $$")).status == "unknown"
    with (tmp_path / "held").open("a") as held:
        fcntl.flock(held, fcntl.LOCK_EX)


PIPELINE = """
import pathlib, signal, sys
from audit_pipeline.project.config.steps import StepConfig
from audit_pipeline.outputs.commands import run_command
signal.signal(signal.SIGHUP, signal.SIG_DFL)
run_command(StepConfig(command=["sh", "-c", sys.argv[1]], log=pathlib.Path("/dev/stdout")), pathlib.Path(), {})
"""


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL])
def test_a_command_and_its_children_end_with_the_pipeline(number):
    # `timeout` moves its child to another process group.
    script = "sleep 60 & timeout 60 sh -c 'sleep 0.2; echo started; sleep 30; echo outlived'; true"
    with subprocess.Popen([sys.executable, "-c", PIPELINE, script], stdout=subprocess.PIPE) as pipeline:
        assert pipeline.stdout.readline() == b"started\n"
        pipeline.send_signal(number)
        # The pipe ends only when every process that holds it has.
        assert pipeline.stdout.read() == b""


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


def test_a_retry_keeps_its_idempotency_key_and_a_repeat_gets_another(sync, server):
    server.answer("POST /hook", 500, 200)
    for verdict in (VERDICT, replace(VERDICT, send_attempts=1), replace(VERDICT, times_sent=1)):
        sync({"webhook": f"{server.url}/hook"}, verdict)
    first, retry, repeat = (request.headers["Idempotency-Key"] for request in server.requests)
    assert first == retry != repeat


def test_a_webhooks_address_reaches_no_log(sync, server, caplog):
    server.answer("POST /s3cret", 200)
    with caplog.at_level("DEBUG"):
        assert sync({"webhook": f"{server.url}/s3cret"}).status == "sent"
    assert "s3cret" not in caplog.text


def test_a_webhook_that_was_never_reached_has_failed(sync):
    with Vendor() as stopped:
        pass
    assert sync({"webhook": f"{stopped.url}/s3cret"}).status == "failed"


@pytest.mark.parametrize("kind", ["webhook", "hightouch"])
def test_a_mistyped_address_fails_the_sync_and_is_not_quoted(sync, kind):
    vendor = {"sync_id": "7", "api_key": "key"} if kind == "hightouch" else {}
    delivery = sync({kind: {"url": "http://127.0.0.1:s3cret/hook", **vendor}})
    assert delivery.status == "failed"
    assert delivery.detail.endswith(", and its address is not valid.")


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
        ("hightouch", ["interrupted"], "unknown"),
        ("census", ["queued", 503, "working", "completed"], "sent"),
        ("census", ["working", "failed"], "failed"),
        ("census", ["skipped"], "failed"),
    ],
)
def test_a_vendors_run_is_triggered_once_and_followed_to_its_end(sync, server, vendor, statuses, status):
    start_run(server, vendor, *statuses)
    delivery = sync(server.sync(vendor))
    assert (delivery.status, delivery.vendor_run_id) == (status, "91")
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


def hightouch_run(accepted, rejected, status="warning"):
    counts = {
        "successfulRows": {"addedCount": accepted, "changedCount": 0, "removedCount": 0},
        "failedRows": {
            "addedCount": 0,
            "changedCount": rejected - rejected // 2,
            "removedCount": rejected // 2,
        },
    }
    return "hightouch", {"data": [{"status": status, "error": "ada@example.com"} | counts]}


def census_run(accepted, rejected, **fields):
    counts = {"records_updated": accepted, "records_failed": rejected, "canceled": False}
    return "census", {"data": {"status": "completed", "error_message": "ada@example.com"} | counts | fields}


@pytest.mark.parametrize(
    ("run", "settings", "status", "words"),
    [
        (hightouch_run(773, 0, "success"), {}, "sent", "took 773 rows."),
        (hightouch_run(0, 0, "success"), {}, "sent", 'ended as "success".'),
        (hightouch_run(4, 1), {}, "sent", "took 4 rows and rejected 1 of 5 rows (20%)."),
        (hightouch_run(79, 21), {}, "failed", "(21%). That is more than `max_rejected`, 20%."),
        (hightouch_run(0, 500), {}, "failed", "rejected 500 of 500 rows"),
        (hightouch_run(0, 500, "success"), {}, "failed", "rejected 500 of 500 rows"),
        (hightouch_run(50, 50), {"max_rejected": "50%"}, "sent", "50 of 100"),
        (hightouch_run(999, 1), {"max_rejected": 0}, "failed", "1 of 1,000"),
        (hightouch_run(30, 0, "interrupted"), {}, "unknown", "may resume. The destination took 30 rows."),
        (census_run(13, 1), {}, "sent", "rejected 1 of 14 rows"),
        (census_run(None, None), {}, "sent", 'ended as "completed".'),
        (census_run(0, 40), {}, "failed", "rejected 40 of 40 rows"),
        (census_run(13, 0, canceled=True), {}, "failed", '"canceled". The destination took 13 rows.'),
        (census_run(0, 0, records_invalid=40), {}, "failed", "40 of 40 source rows"),
        (census_run(5, 0, source_record_invalids=40, source_record_count=4000), {}, "sent", "40 of 4,000"),
    ],
)
def test_a_vendors_run_is_judged_by_its_rows(sync, server, run, settings, status, words):
    vendor, answer = run
    start_run(server, vendor, answer)
    delivery = sync({vendor: server.sync(vendor)[vendor] | settings})
    assert delivery.status == status
    assert words in delivery.detail
