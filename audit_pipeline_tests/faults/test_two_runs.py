"""Runs that share a state at the same time."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.budget import Budget
from audit_pipeline_tests.support.nights import SHOP_FIGURES, figures, night, shop


def together(work, runs):
    start = threading.Barrier(runs, timeout=60)

    def run(number):
        start.wait()
        return work(number)

    with ThreadPoolExecutor(runs) as pool:
        return list(pool.map(run, range(runs)))


def test_audits_at_once_pay_for_each_day_once_and_alert_once(tmp_path, inbox):
    path = shop(tmp_path, alerts={"routes": {"all": {"webhook": inbox.url}}})
    outcomes = together(lambda _: night(path), 3)
    assert [(figures(one), one.result.errors) for one in outcomes] == [(SHOP_FIGURES, ())] * 3
    assert sorted(one.result.tools[0].days_read for one in outcomes) == [0, 0, 2]
    assert len(inbox.take()) == 1
    for outcome in outcomes:
        assert outcome.result.run_id in Path(outcome.folder, "findings.json").read_text()


def test_first_runs_agree_on_one_salt(tmp_path):
    assert len(set(together(lambda _: State(str(tmp_path)).salt, 8))) == 1


def test_runs_at_once_cannot_overspend_the_day(tmp_path):
    def spend(_):
        try:
            with Budget("prod", State(str(tmp_path)), per_statement=30, per_day=100).charge(30):
                return 30
        except SourceError:
            return 0

    assert sum(together(spend, 8)) == 90


def test_a_reader_never_sees_half_of_a_write(tmp_path):
    state, versions = State(str(tmp_path)), [b"a" * 300_000, b"b" * 100_000]
    state.write("file", versions[0])

    def write_or_read(number):
        if number < 2:
            return all(state.write("file", versions[number]) is None for _ in range(20))
        return all(state.read("file") in versions for _ in range(200))

    assert all(together(write_or_read, 3))


def test_a_run_does_not_wait_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr("audit_pipeline.storage.state.locks.WAIT_SECONDS", 0.05)

    def enter():
        with State(str(tmp_path)).lock("history"):
            pass

    with State(str(tmp_path)).lock("history"), pytest.raises(SourceError, match="Another run has held"):
        together(lambda _: enter(), 1)
