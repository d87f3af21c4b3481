"""The disk fills up partway through a run, and is cleared before the next."""

import json
from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.storage.state.store import State
from audit_pipeline_tests.support.disk import filling_at, no_space
from audit_pipeline_tests.support.exports import by_day
from audit_pipeline_tests.support.json_exports import write_export
from audit_pipeline_tests.support.nights import (
    AS_OF,
    SHOP_FIGURES,
    figures,
    files_in,
    night,
    publish,
    purchases,
    remember_answers,
    restore,
    shop,
)
from audit_pipeline_tests.support.outputs import Upload
from audit_pipeline_tests.support.projects import audit


def test_an_audit_says_so_loses_nothing_and_is_mended_by_the_next(tmp_path, inbox, monkeypatch):
    remember_answers(monkeypatch)
    first_day, second_day = by_day(purchases()).values()
    tool, state = write_export("amplitude", tmp_path / "export", first_day), tmp_path / ".audit"
    path = shop(tmp_path, tool, alerts={"routes": {"all": {"webhook": inbox.url}}})
    night(path, AS_OF - timedelta(days=1))
    write_export("amplitude", tmp_path / "export", second_day, "later")
    before = files_in(state)

    for full_at in ("days/app", "history/findings", ".audit/history/cases.json", "report.html", "receipts"):
        restore(state, before)
        inbox.take()
        with filling_at(lambda file, full_at=full_at: full_at in str(file)):
            outcome = night(path)
        assert "No space left" in " ".join([*outcome.result.errors, *outcome.warnings]), full_at
        assert "No space left" in json.dumps(inbox.take()), full_at
        assert (outcome.result.errors == ()) == (full_at == "receipts")
        assert json.loads(outcome.files["findings.json"])["errors"] == list(outcome.result.errors)
        left = files_in(state)
        assert before.keys() <= left.keys()
        assert not [name for name in left if name.endswith(".draft")]

        outcome = night(path)
        assert (figures(outcome), outcome.result.errors, outcome.warnings) == (SHOP_FIGURES, (), ()), full_at
        statuses = {one.rule: one.status for one in outcome.result.findings if one.severity.is_defect}
        assert statuses == {"D07": "ongoing", "D12": "new"}, full_at
        assert "D12" in json.dumps(inbox.take()), full_at


def test_the_command_exits_3_and_still_gives_its_report(tmp_path):
    path = shop(tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("audit_pipeline.storage.state.store.write_file", no_space)
        done = audit(path, AS_OF)
    assert done.status == 3
    assert "No space left on device. Check its free space" in done.output
    assert "PASS" not in {row["severity"] for row in done.rows() if row["rule"].startswith("D")}


def test_a_full_temporary_folder_is_named(tmp_path, monkeypatch):
    path = shop(tmp_path)
    monkeypatch.setattr(Path, "write_bytes", no_space)
    assert "set TMPDIR" in night(path).result.errors[0]


def test_a_lock_that_cannot_be_made_is_a_fault_of_the_state(tmp_path):
    (tmp_path / "locks").write_text("a file in the way")
    with (
        pytest.raises(SourceError, match=r"cannot be used at .*history\.lock"),
        State(str(tmp_path)).lock("history"),
    ):
        pass


def test_nothing_is_sent_off_the_record(tmp_path):
    upload, state, arrived = Upload(tmp_path).configure(build=None), tmp_path / ".audit", []
    for full_at in count():
        restore(state, {})
        arrived.clear()
        writes = count()
        with filling_at(lambda file, at=full_at, writes=writes: next(writes) == at) as refused:
            try:
                publish(upload.path, arrived)
            except SourceError:
                assert refused
        if not refused:
            break
        assert len(arrived) <= len(list(state.glob("outputs/upload/sends/*/*.json"))), refused[0]
        publish(upload.path, arrived)
        assert len(arrived) == 1, refused[0]
    assert full_at == 13
