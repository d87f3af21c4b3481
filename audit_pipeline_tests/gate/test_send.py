"""A build is sent at most once, whatever happens to the runs that send it."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.gate.override import draft_override, grant_override
from audit_pipeline.gate.send import send_once
from audit_pipeline.gate.text import send_text
from audit_pipeline.outputs.build import latest_attempt, run_build, without_dagster
from audit_pipeline.outputs.destinations.syncs import deliver
from audit_pipeline.outputs.profile import Profile
from audit_pipeline.outputs.records import BuildAttempt, Delivery, Records, Send
from audit_pipeline_tests.support.outputs import READ, shell


def build(upload, asked_at=None):
    return run_build(upload.project, "upload", str(uuid.uuid4()), asked_at or datetime.now(UTC))


def send(upload, builds=without_dagster, to=None, **how):
    project = upload.project
    sync = project.config.outputs["upload"].sync
    to = to or (lambda verdict: deliver(sync, upload.folder, verdict))
    return send_once(project, "upload", str(uuid.uuid4()), builds, to, **how)


def test_a_failed_sync_is_tried_again_and_a_sent_build_is_not(upload):
    built = build(upload)
    upload.break_("sync")
    assert send(upload).send.status == "failed"
    upload.mend("sync")
    assert send(upload).send.status == "sent"
    assert "is not sent again" in send_text(send(upload))
    assert upload.sends == 1
    assert [record.status for record in upload.records.sends(built.id)] == ["failed", "sent"]
    upload.load()
    build(upload)
    send(upload)
    assert upload.sends == 2


def test_without_a_build_each_load_is_sent_once(upload):
    upload.configure(build=None)
    for loads in (1, 2):
        upload.load()
        send(upload)
        send(upload)
        assert upload.sends == loads


def test_runs_asked_for_together_share_one_build_and_send_it_once(upload):
    asked_at = datetime.now(UTC)
    with ThreadPoolExecutor(4) as pool:
        passages = list(pool.map(lambda _: build(upload, asked_at) and send(upload), range(4)))
    assert (upload.builds, upload.sends) == (1, 1)
    assert all(passage.verdict.is_open for passage in passages)


def test_a_failed_build_is_not_shared(upload):
    asked_at = datetime.now(UTC)
    upload.break_("build")
    build(upload, asked_at)
    upload.mend("build")
    assert not build(upload, asked_at).problems


def test_the_claim_holds_where_the_lock_does_not(upload, monkeypatch):
    build(upload)
    both_judged, claim = threading.Barrier(2, timeout=60), Records.claim_send

    def claim_together(records, record):
        both_judged.wait()
        return claim(records, record)

    monkeypatch.setattr(Records, "lock", lambda records: nullcontext())
    monkeypatch.setattr(Records, "claim_send", claim_together)
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(send, upload) for _ in range(2)]
    assert upload.sends == 1
    assert {type(run.exception()) for run in runs} == {SourceError, type(None)}


def killed_in(upload, function):
    """Runs one of this module's functions in a process that its own command kills."""
    code = (
        f"import pathlib, types; from audit_pipeline_tests.gate.test_send import {function}; "
        "from audit_pipeline.project.project import load_project; "
        f"folder = pathlib.Path({str(upload.folder)!r}); "
        f"{function}(types.SimpleNamespace(folder=folder, project=load_project(folder / 'audit.yaml')))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == -signal.SIGKILL


def test_a_killed_build_closes_the_gate_over_a_good_one(upload):
    build(upload)
    killed_in(upload.configure(build=shell("kill -9 $PPID")), "build")
    assert "or was killed" in send_text(send(upload))
    assert upload.sends == 0


def test_after_a_killed_sync_only_a_person_sends_that_build_again(upload):
    build(upload)
    killed_in(upload.configure(sync=shell("printf x >> sent; kill -9 $PPID")), "send")
    assert "may have sent this build" in send_text(send(upload.configure(mode="observe")))
    assert upload.sends == 1
    draft = draft_override("Ada", "nothing arrived", "1h", datetime.now(UTC))
    grant_override(upload.project, "upload", "a-run", without_dagster, draft)
    send(upload)
    send(upload)
    assert upload.sends == 2


def test_a_damaged_send_record_is_not_taken_for_no_send(upload):
    build(upload)
    send(upload)
    [record] = (upload.folder / ".audit/outputs/upload/sends").glob("*/*.json")
    record.write_text("")
    assert "is damaged" in send_text(send(upload))
    assert upload.sends == 1


def test_nothing_is_sent_when_the_verdict_cannot_be_recorded(upload):
    build(upload)
    (upload.folder / ".audit/outputs/upload/verdicts").touch()
    with pytest.raises(SourceError):
        send(upload)
    assert upload.sends == 0


def test_a_rebuild_stops_a_sync_that_has_not_begun_and_marks_one_that_has(upload):
    upload.configure(build={"asset": "orders"})
    good, running = BuildAttempt("first", ()), BuildAttempt("second", ("It is still running.",))
    attempts = iter([good, running])
    with pytest.raises(SourceError, match="A rebuild began"):
        send(upload, lambda asset: next(attempts))
    assert upload.sends == 0
    attempts = iter([good, good, running])
    assert send(upload, lambda asset: next(attempts), lambda verdict: Delivery("sent")).send.rebuilt_meanwhile


def waive(upload, until="1h"):
    draft = draft_override("Ada", "it is meant", until, datetime.now(UTC))
    grant_override(upload.project, "upload", "a-run", without_dagster, draft)


def test_a_build_that_changed_nothing_is_sent_only_when_asked_again(upload):
    for again, sends in ((False, 1), (False, 1), (True, 2), (False, 2)):
        build(upload)
        assert send(upload, again=again).verdict.is_open
        assert upload.sends == sends


def test_content_that_returns_to_an_earlier_state_is_sent_as_a_new_build(upload):
    now, ids = datetime.now(UTC), set()
    upload.configure(build=None)
    for content in ((1, 2), (1, 3), (1, 2)):
        upload.load(ids=content, now=now)
        ids.add(send(upload).send.build_id)
    assert (upload.sends, len(ids)) == (3, 3)


def test_a_build_keeps_its_identity_as_the_clock_passes_its_load_times(upload):
    now = datetime.now(UTC)
    rows = "".join(f"{hours},{(now + timedelta(hours=hours)).isoformat()}\n" for hours in (-1, 2, 4))
    (upload.folder / "orders.csv").write_text(f"id,loaded_at\n{rows}")
    sent = send(upload.configure(build=None)).send
    for hours in (2, 4, 30):
        with upload.run(now + timedelta(hours=hours)) as run:
            assert latest_attempt(run, "upload", without_dagster).id == sent.build_id


def forget_profiles(upload):
    """Leaves the records that format 1 began with."""
    for name in ("outputs", "spare/outputs"):
        (upload.folder / ".audit" / name / "upload/latest_sends.json").unlink()
    for path in (upload.folder / ".audit/outputs/upload/sends").glob("*/*.json"):
        path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "tables"}))


@pytest.mark.parametrize("is_old_state", [False, True])
def test_an_unknown_outcome_holds_every_later_build_until_an_override(upload, is_old_state):
    send(upload.configure(build=None), to=lambda verdict: Delivery("unknown"))
    if is_old_state:
        forget_profiles(upload)
    upload.load()
    for sender in ("", "another step"):
        assert "may have sent an earlier build" in send_text(send(upload, sender=sender, again=True))
    waive(upload)
    assert send(upload, sender="another step").send.status == "sent"
    assert send(upload).verdict.label == "open"


def test_an_idempotent_sync_is_tried_again_after_an_unknown_outcome(upload):
    upload.configure(build=None, sync=shell("printf x >> sent") | {"idempotent": True})
    send(upload, to=lambda verdict: Delivery("unknown"))
    assert send(upload).send.status == "sent"


def test_a_load_that_was_sent_without_a_profile_is_not_sent_again(upload):
    now = datetime.now(UTC)
    upload.configure(build=None).load(0, now=now)
    old = Send(f"load-{hashlib.sha256(f'{now} 2'.encode()).hexdigest()[:12]}", 1, "run", now, "sent", now)
    upload.records.finish_send(old)
    assert send(upload).send is None
    upload.load()
    assert send(upload).send


@pytest.mark.parametrize(("error", "status"), [(TimeoutError, "unknown"), (ConnectionRefusedError, "failed")])
def test_a_timeout_in_the_users_own_step_may_have_arrived(upload, error, status):
    def fail(verdict):
        raise error

    with pytest.raises(error):
        send(upload.configure(build=None), to=fail, sender="ads")
    assert upload.records.latest_sends()["ads"].status == status


@pytest.mark.parametrize(
    ("script", "is_changed"), [("echo 9, >> orders.csv", True), ("touch orders.csv", False)]
)
def test_a_table_that_changes_during_the_sync_is_told(upload, script, is_changed):
    build(upload.configure(sync=shell(script)))
    assert ("The content of orders.csv changed during" in send_text(send(upload))) is is_changed
    assert bool(upload.records.last_sent().overlap) is is_changed


def test_a_collapse_is_held_until_it_is_overridden_and_is_then_the_usual(upload):
    upload.configure(build=None).load(ids=range(10_000))
    send(upload)
    upload.load(ids=range(500))
    assert "orders.csv has 500 rows, and usually has 10,000" in send_text(send(upload))
    waive(upload)
    upload.load(ids=range(50))
    assert not send(upload).verdict.is_open, "a larger collapse than was waived"
    for rows, label in ((500, "overridden"), (450, "open"), (40, "closed")):
        upload.load(ids=range(rows))
        assert send(upload).verdict.label == label
    assert upload.sends == 3


def test_the_send_of_a_week_ago_is_kept_in_the_usual_of_an_hourly_output(upload):
    now = datetime.now(UTC)
    for hours in (400, 200, 168, 100, *range(13, 0, -1)):
        at = now - timedelta(hours=hours)
        tables = {"orders.csv": Profile(hours)}
        upload.records.finish_send(Send(str(hours), 1, "run", at, "sent", at, tables=tables))
    kept = upload.records.sent_profiles(now)["orders.csv"]
    assert [sent.profile.rows for sent in kept] == [168, 13, *range(12, 0, -1)]


@pytest.mark.parametrize(
    ("settings", "ids", "words"),
    [
        ({"reads": None}, (1,), "Add `reads: {files: FILE, sla: 24h}`"),
        ({"reads": READ | {"sla": None}}, (1,), "Add `sla: 24h`"),
        ({"reads": [READ | {"sla": None}, READ | {"sla": "none"}]}, (1,), "Add `sla: 24h`"),
        ({"reads": READ | {"sla": "none", "grain": None}}, (), "orders.csv has no rows"),
        ({"reads": READ | {"sla": "none"}}, (1,), "Sent."),
        ({"reads": READ | {"sla": None}, "kind": "dashboard"}, (1,), "Sent."),
    ],
)
def test_an_activation_needs_a_check_of_freshness_or_to_say_that_it_has_none(upload, settings, ids, words):
    upload.configure(build=None, **settings).load(9000, ids)
    assert words in send_text(send(upload))
    assert upload.sends == (words == "Sent.")
