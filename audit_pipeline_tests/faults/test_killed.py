"""A run is killed at each of its writes in turn, and the next run takes over.

A kill runs no clean-up, so it leaves exactly what a copy of the state holds at that moment.
"""

import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from audit_pipeline.audit.conclusion import has_report
from audit_pipeline.findings.history_store import load_history
from audit_pipeline.gate.verdict import judge
from audit_pipeline.project.project import load_project
from audit_pipeline.storage.state.store import State
from audit_pipeline_tests.support.disk import before_each_write
from audit_pipeline_tests.support.nights import (
    AS_OF,
    SHOP_FIGURES,
    figures,
    files_in,
    night,
    publish,
    remember_answers,
    restore,
    shop,
)
from audit_pipeline_tests.support.outputs import Upload


def test_the_next_audit_mends_a_killed_one(tmp_path, inbox, monkeypatch):
    # One salt, so that the runs send the same statement.
    monkeypatch.setattr(
        "audit_pipeline.storage.state.store.secrets", SimpleNamespace(token_hex=lambda size: "a1" * size)
    )
    remember_answers(monkeypatch)
    path, state = shop(tmp_path, alerts={"routes": {"all": {"webhook": inbox.url}}}), tmp_path / ".audit"
    moments = []
    with before_each_write(lambda file: moments.append((file, files_in(state), len(inbox.posts)))):
        first = night(path)
    kinds = {file.relative_to(state).parts[0] for file, _, _ in moments}
    assert kinds == {"format.json", "salt", "files", "days", "spare", "history", "runs", "alerts"}

    for file, left, told in moments:
        restore(state, left)
        inbox.take()
        project = load_project(path)
        assert has_report(project, first.result.run_id) == ("alerts" in file.parts), file
        if "runs" in file.parts and file.name != "summary.md":
            continue  # the next run reads none of these, so the last stands for all
        outcome = night(path)
        assert (figures(outcome), outcome.result.errors, outcome.warnings) == (SHOP_FIGURES, (), ()), file
        complete_days = [name for name in left if name.endswith(".parquet") and name.startswith("days/")]
        assert outcome.result.tools[0].days_reused == len(complete_days), file
        assert {case.finding.rule for case in load_history(project.state).cases.values()} == {"D07", "D12"}
        assert "D07" in pq.read_table(state / f"history/findings/{AS_OF}.parquet")["rule"].to_pylist()
        assert len(inbox.take()) == 1, file
        assert not told or file.name == "receipts.json", "only a lost receipt makes an alert come twice"


@pytest.mark.parametrize("fault", [None, "stale table", "failed build"])
def test_a_killed_publication_opens_no_gate_and_sends_no_build_twice(tmp_path, fault):
    upload, state, sent = Upload(tmp_path), tmp_path / ".audit", []
    publish(upload.path, sent)
    upload.load(hours_ago=30 if fault == "stale table" else 1)
    if fault == "failed build":
        upload.break_("build")
    moments = []
    with before_each_write(lambda file: moments.append((file, files_in(state), list(sent), upload.builds))):
        publish(upload.path, sent)
    assert len(moments) == (3 if fault else 13)

    for file, left, arrived, builds in moments:
        restore(state, left)
        with upload.run() as run:
            verdict = judge(run, "upload")
        if verdict.is_open and not verdict.sent_at:
            assert (fault, builds) == (None, 2), file
            assert verdict.build_id not in arrived, file
        again = publish(upload.path, arrived)
        is_in_doubt = any(reason.kind == "send" for reason in again.verdict.reasons)
        assert not (again.send and (fault or is_in_doubt)), file
        assert len(arrived) in ((1,) if fault else (1, 2) if is_in_doubt else (2,)), file


def test_a_real_kill_frees_the_lock_and_leaves_the_old_record_whole(tmp_path, monkeypatch):
    state = State(str(tmp_path))
    state.save("counts.json", {"rows": 1})
    code = (
        "import os, sys; from audit_pipeline.storage.state.store import State; state = State(sys.argv[1])\n"
        "os.fsync = lambda file: os.kill(os.getpid(), 9)\n"
        "with state.lock('history'): state.save('counts.json', {'rows': 2})"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == -signal.SIGKILL
    monkeypatch.setattr("audit_pipeline.storage.state.locks.WAIT_SECONDS", 0)
    with state.lock("history"):
        assert state.load("counts.json", dict) == {"rows": 1}

    [draft] = tmp_path.glob(".*.draft")
    state.sweep()
    assert draft.exists(), "it could be a live run's"
    os.utime(draft, (time.time() - 3700,) * 2)
    state.sweep()
    assert not draft.exists()
