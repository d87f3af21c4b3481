"""Claims, locks and sends on a real S3-compatible store."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from threading import Barrier

import pytest
from s3fs import S3FileSystem

from audit_pipeline.errors import SourceError
from audit_pipeline.gate import send
from audit_pipeline.outputs.build import without_dagster
from audit_pipeline.outputs.records import Records
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.root import Window
from audit_pipeline.report.records import findings_json
from audit_pipeline.storage.state import locks
from audit_pipeline.storage.state.store import State
from audit_pipeline_tests.support.outputs import Upload
from audit_pipeline_tests.support.projects import call
from audit_pipeline_tests.support.results import result
from audit_pipeline_tests.support.servers import BUCKET

pytestmark = pytest.mark.system
RUNS = 6


@pytest.fixture
def url(store, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "POLL_SECONDS", 0.02)
    return f"s3://{BUCKET}/{tmp_path.name}"


@pytest.fixture
def upload(url, tmp_path):
    upload = Upload(tmp_path)
    upload.sections["state"] = url
    return upload.configure(build=None)


def at_once(act):
    with ThreadPoolExecutor(RUNS) as pool:
        return list(pool.map(act, range(RUNS)))


def test_of_claims_made_at_once_exactly_one_holds(url):
    for name in "abcde":
        won = at_once(lambda run, name=name: State(url).claim(name, run))
        assert won.count(True) == 1
        assert State(url).read(name) == b"%d" % won.index(True)


def test_what_another_machine_wrote_is_seen_at_once(url):
    state, other = State(url), S3FileSystem(skip_instance_cache=True)
    state.write("sends/1", b"unknown")
    assert state.names("sends") == ["sends/1"]
    other.pipe({f"{url}/sends/1": b"sent", f"{url}/sends/2": b"failed"})
    assert (state.read("sends/1"), state.read("sends/2")) == (b"sent", b"failed")


@pytest.mark.parametrize("holder_died", [False, True])
def test_a_lock_has_one_holder_at_a_time(url, holder_died):
    if holder_died:
        State(url).write("locks/turn.lock", str(time.time() - locks.LEASE_SECONDS - 1).encode())
    steps = []

    def take_turn(run):
        with State(url).lock("turn"):
            steps.append("in")
            time.sleep(0.1)
            steps.append("out")

    at_once(take_turn)
    assert steps == ["in", "out"] * RUNS


def test_a_living_holder_keeps_its_lock_past_the_lease(url, monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 3)
    monkeypatch.setattr(locks, "WAIT_SECONDS", 4)
    with State(url).lock("turn"), pytest.raises(SourceError, match="Another run"), State(url).lock("turn"):
        pass


@pytest.mark.parametrize("has_lock", [True, False])
def test_runs_at_once_send_a_build_once_even_without_the_lock(upload, monkeypatch, has_lock):
    deliveries = []
    if not has_lock:
        claim, all_judged = Records.claim_send, Barrier(RUNS, timeout=120)
        monkeypatch.setattr(Records, "lock", lambda records: nullcontext())
        monkeypatch.setattr(Records, "claim_send", lambda *args: (all_judged.wait(), claim(*args))[1])

    def deliver(verdict):
        deliveries.append(verdict.run_id)
        return send.Delivery("sent")

    def publish(run):
        try:
            passage = send.send_once(upload.project, "upload", str(run), without_dagster, deliver)
        except SourceError:
            return "beaten to it"
        return "sent" if passage.send else "sent before"

    assert sorted(at_once(publish)) == sorted(
        ["sent", *["sent before" if has_lock else "beaten to it"] * (RUNS - 1)]
    )
    assert deliveries == [upload.records.last_sent().run_id]


def test_a_store_that_ignores_conditional_writes_sends_nothing(upload, monkeypatch):
    put = S3FileSystem._call_s3

    async def careless(self, *args, IfNoneMatch=None, **kwargs):
        return await put(self, *args, **kwargs)

    monkeypatch.setattr(S3FileSystem, "_call_s3", careless)
    done = call("publish", "upload", "-c", upload.path)
    assert (done.status, upload.sends) == (1, 0)
    assert "ignores conditional writes" in done.output


def test_half_a_credential_is_told_in_a_sentence(url, monkeypatch):
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setattr(S3FileSystem, "cachable", False)
    with pytest.raises(SourceError, match=r"missing: AWS_SECRET_ACCESS_KEY\. Check the store"):
        State(url).read("format.json")


def test_prune_removes_old_reports_and_leaves_one_that_is_being_written(upload, url):
    state = State(url)
    for run, month in (("old", 1), ("latest", 2)):
        finished = datetime(2020, month, 1, tzinfo=UTC)
        content = findings_json(
            replace(result(calendar=Calendar.of(Window(), finished.date())), finished_at=finished)
        )
        for name in ("findings.csv", "findings.json", "summary.md"):
            state.write(f"runs/{run}/{name}", content)
    state.write("runs/running/findings.csv", b"id")
    assert "Removed 1 report (" in call("prune", "-c", upload.path, "--older-than", "1d").output
    assert {name.split("/")[1] for name in state.sizes("runs")} == {"latest", "running"}
