"""What opens and closes a gate, apart from its required rules."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.gate import verdict as gate
from audit_pipeline.gate.override import draft_override, grant_override
from audit_pipeline.gate.summary import gate_summaries
from audit_pipeline.gate.text import verdict_text
from audit_pipeline.gate.verdict import judge_on_record
from audit_pipeline.outputs.build import run_build, without_dagster
from audit_pipeline_tests.support import dbt
from audit_pipeline_tests.support.outputs import READ, shell

HOUR = timedelta(hours=1)


def build(upload):
    return run_build(upload.project, "upload", "a-run", datetime.now(UTC))


def verdict(upload, later=timedelta()):
    with upload.run(datetime.now(UTC) + later) as run:
        return gate.judge(run, "upload")


def waive(upload, until="2h"):
    draft = draft_override("Ada", "the feed is late", until, datetime.now(UTC))
    return grant_override(upload.project, "upload", "a-run", without_dagster, draft)[0]


def test_a_verdict_is_recorded_with_its_build_cutoffs_and_reasons(upload):
    now = datetime.now(UTC)
    upload.load(25, now=now)
    built = build(upload)
    judge_on_record(upload.project, "upload", "another-run", without_dagster)
    [kept] = upload.records.verdicts()
    assert (kept.is_open, kept.run_id, kept.build_id) == (False, "another-run", built.id)
    assert kept.cutoffs == {"orders.csv": now - 25 * HOUR}
    assert "past its SLA of 24 hours" in kept.reasons[0].message


@pytest.mark.parametrize(
    ("settings", "load", "words"),
    [
        ({}, {"ids": (1, 1)}, "1 row with a key seen before"),
        ({}, {"ids": ()}, "has no rows"),
        ({"reads": [READ, {"files": "gone.csv"}]}, {}, "No file matches"),
        ({"reads": [READ | {"grain": "sku"}]}, {}, "has no column sku"),
        ({"build": shell("exit 7")}, {}, "exited with status 7"),
        ({"build": shell("kill -9 $$")}, {}, "killed by signal 9"),
        ({"build": shell("sleep 60") | {"timeout": "0.05s"}}, {}, "stopped at its timeout"),
        ({"build": {"command": ["./no-such-program"]}}, {}, "could not be started"),
        ({"build": shell("true") | {"log": "orders.csv/log"}}, {}, "cannot be written"),
        ({"build": shell("true") | {"dbt": "target"}}, {}, "manifest.json"),
    ],
)
def test_after_a_good_build_each_fault_closes_it(upload, settings, load, words):
    build(upload)
    assert verdict(upload).label == "open"
    upload.configure(**settings).load(**load)
    build(upload)
    found = verdict(upload)
    assert not found.is_open
    assert words in verdict_text(found)


@pytest.mark.parametrize(
    ("model", "test", "source", "kinds"),
    [
        ("success", "pass", "warn", []),
        ("error", "skipped", "pass", ["build"]),
        ("success", "fail", "pass", ["build"]),
        ("success", "pass", "error", ["data"]),
    ],
)
def test_dbt_artifacts_as_the_build(upload, model, test, source, kinds):
    raw = dbt.source("orders", dbt.DAY_LIMIT)
    orders = dbt.model("orders", raw)
    unique = dbt.generic("unique", orders, "id")
    dbt.write_manifest(upload.folder, raw, orders, unique)
    dbt.write_results(upload.folder, (orders, model), (unique, test))
    dbt.write_freshness(upload.folder, (raw, source, 2))
    with upload.configure(build={"dbt": "target"}, models="orders", reads=None).run(dbt.NOW) as run:
        found = gate.judge(run, "upload")
    assert [reason.kind for reason in found.reasons if reason.message.startswith("The dbt")] == kinds
    assert (found.is_open, found.build_id) == (not kinds, "run_results.json")


def test_a_table_that_exists_is_no_build(upload):
    assert [reason.message for reason in verdict(upload).reasons] == ["No build is on record."]


def test_an_open_gate_closes_as_its_table_ages(upload):
    upload.load(20)
    build(upload)
    found = verdict(upload)
    assert found.expires_at == found.cutoffs["orders.csv"] + 24 * HOUR
    assert [verdict(upload, hours * HOUR).is_open for hours in (3, 5)] == [True, False]


@pytest.mark.parametrize("content", ["", '{"id": "a-run#2", "pro', "{}", "null", '{"id": "a-run#2"}'])
def test_a_damaged_build_record_neither_opens_it_nor_yields_to_an_older_one(upload, content):
    build(upload)
    build(upload)
    (upload.folder / ".audit/outputs/upload/builds/00000002.json").write_text(content)
    assert not verdict(upload).is_open
    build(upload)
    assert verdict(upload).is_open


def test_an_unforeseen_error_closes_it_and_is_not_quoted(upload, monkeypatch):
    def fail(*_):
        raise RuntimeError("ada@example.com")

    build(upload)
    monkeypatch.setattr("audit_pipeline.gate.check_tables.read_table", fail)
    [reason] = verdict(upload).reasons
    line = fail.__code__.co_firstlineno + 1
    assert reason.message == f"The gate met an unexpected RuntimeError in test_verdict.py, line {line}."
    assert not waive(upload).waives


@pytest.mark.parametrize(
    ("settings", "is_open", "label"),
    [
        ({}, False, "closed"),
        ({"mode": "observe"}, True, "observing"),
        ({"mode": "observe", "build": {"dbt": "gone"}}, True, "observing"),
        ({"mode": "observe", "build": shell("false")}, False, "closed"),
        ({"kind": "dashboard"}, True, "stale"),
        ({"kind": "dashboard", "build": shell("false")}, False, "stale"),
    ],
)
def test_what_a_stale_table_does_to_each_kind_of_output(upload, settings, is_open, label):
    upload.configure(**{"build": None} | settings).load(30)
    if "command" in settings.get("build", {}):
        build(upload)
    found = verdict(upload)
    assert (found.is_open, found.label) == (is_open, label)
    with upload.run() as run:
        assert [summary.label for summary in gate_summaries(run)] == [label]
    assert upload.records.verdicts() == []


def test_a_dashboard_label_follows_each_verdict(upload):
    upload.configure(kind="dashboard", build=None, label_file="site/label.json")
    for hours, is_stale in ((30, True), (1, False)):
        upload.load(hours)
        judge_on_record(upload.project, "upload", "a-run", without_dagster)
        label = json.loads((upload.folder / "site/label.json").read_text())
        assert (label["is_stale"], len(label["reasons"])) == (is_stale, is_stale)


def test_an_override_waives_the_present_finding_until_it_expires(upload):
    upload.configure(build=None).load(30)
    waive(upload)
    assert [verdict(upload, hours * HOUR).label for hours in (1, 3)] == ["overridden", "closed"]
    assert "Waived by Ada until" in verdict_text(upload.records.verdicts()[-1])
    upload.load(30, ids=(1, 1))
    assert [reason.message[:6] for reason in verdict(upload).standing] == ["SRC-04"]


def test_waiving_a_table_that_cannot_be_read_does_not_waive_its_age(upload):
    upload.configure(build=None)
    (upload.folder / "orders.csv").unlink()
    assert waive(upload).waives
    upload.load(30)
    assert not verdict(upload).is_open


def test_waiving_a_late_table_does_not_waive_an_empty_one(upload):
    upload.configure(build=None, reads=READ | {"grain": None}).load(30)
    assert waive(upload).waives
    upload.load(ids=())
    assert ["has no rows" in reason.message for reason in verdict(upload).standing] == [True]


def test_an_override_never_waives_a_failed_build(upload):
    upload.load(30)
    upload.break_("build")
    build(upload)
    assert len(waive(upload).waives) == 1
    assert [reason.kind for reason in verdict(upload).standing] == ["build"]
    assert not verdict(upload).is_open


def test_a_damaged_override_waives_nothing(upload):
    upload.configure(build=None).load(30)
    waive(upload)
    [record] = (upload.folder / ".audit/outputs/upload/overrides").iterdir()
    record.write_text(record.read_text()[:-9])
    assert not verdict(upload).is_open


NOON = datetime(2026, 11, 3, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("until", "hours"),
    [
        ("90m", 1.5),
        ("2026-11-03T18:00", 6),
        ("2026-11-03T18:00-05:00", 11),
        ("2026-11-03 18:00 UTC", 6),
        ("2026-11-03", 12),
        ("2026-11-03 UTC", 12),
    ],
)
def test_an_expiry_may_be_a_length_a_time_or_a_day(until, hours):
    assert (draft_override("Ada", "why", until, NOON).until - NOON) / HOUR == pytest.approx(hours)


@pytest.mark.parametrize("until", ["2026-11-02", "0h", "tomorrow", "", "9999-12-31T23:00-09:00"])
def test_an_override_needs_a_person_a_reason_and_a_future_expiry(until):
    with pytest.raises(InputError) as raised:
        draft_override(" ", "", until, NOON)
    assert [problem.place for problem in raised.value.problems] == ["--by", "--reason", "--until"]
