"""A state of format 1 opens, and one from a newer version is refused. Never regenerate format_1/."""

import csv
import json
import re
import shutil
from datetime import UTC, date, datetime
from fnmatch import fnmatch
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from audit_pipeline import build_definitions
from audit_pipeline.errors import InputError
from audit_pipeline.events.inventory.day_store import DayStore
from audit_pipeline.findings.history_store import load_history
from audit_pipeline.gate.send import send_once
from audit_pipeline.outputs.build import without_dagster
from audit_pipeline.outputs.records import Records
from audit_pipeline.project.project import load_project
from audit_pipeline.storage.state.store import FORMAT, State
from audit_pipeline.warehouses.budget import Budget
from audit_pipeline_tests.support.nights import AS_OF, SHOP_FIGURES, WINDOW, figures, files_in, night
from audit_pipeline_tests.support.projects import call

FORMAT_1 = Path(__file__).parent / "format_1"
FORMATS_PAGE = Path(__file__).parents[2] / "docs" / "stored-formats.md"


@pytest.fixture
def path(tmp_path, inbox, monkeypatch):
    monkeypatch.setenv("HOOK", f"{inbox.url}/")
    return shutil.copytree(FORMAT_1, tmp_path / "shop") / "audit.yaml"


def test_every_record_of_format_1_opens(path, monkeypatch):
    state = load_project(path).state
    state.check_format()
    assert state.salt == (b"a1" * 32).hex()
    assert [DayStore(state, "app").read(day)[0].rows for day in WINDOW] == [10, 10]
    history = load_history(state)
    statuses = {case.finding.rule: case.status(AS_OF) for case in history.cases.values()}
    assert (statuses["D07"], statuses["D12"]) == ("ongoing", "new")

    records = Records(state, "upload")
    assert [verdict.label for verdict in records.verdicts()] == ["closed", *["overridden"] * 3]
    assert (records.latest_build().problems, records.next_build_number()) == ((), 3)
    assert records.sends(records.latest_build().id) == [records.last_sent()]
    assert [(one.by, one.reason) for one in records.overrides(datetime.now(UTC))] == [
        ("Ana", "The load is late.")
    ]
    assert [(drill.approved_by, drill.passed) for drill in records.drills()] == [("Ana", True)]

    monkeypatch.setattr("audit_pipeline.warehouses.budget._today", lambda: AS_OF)
    assert Budget("prod", state, per_statement=1, per_day=1).this_month() == 10 * 2**20
    assert list(state.load("controls/dbt_warnings.json", dict[str, date]).values()) == [date(2026, 3, 1)]
    assert files_in(path.parent) == files_in(FORMAT_1), "nothing was taken for damaged"


def test_its_override_still_holds_and_its_sent_build_is_not_sent_again(path):
    passage = send_once(load_project(path), "upload", "a-run", without_dagster, pytest.fail)
    assert (passage.verdict.label, passage.send) == ("overridden", None)


def test_the_next_audit_goes_on_from_it(path, inbox):
    state = path.parent / "state"
    [old_run] = (state / "runs").iterdir()
    old_columns = pq.read_schema(state / f"history/findings/{AS_OF}.parquet")
    outcome = night(path)
    assert (outcome.result.errors, outcome.warnings) == ((), ())
    assert SHOP_FIGURES.items() <= figures(outcome).items()
    statuses = {(one.rule, one.status) for one in outcome.result.findings}
    assert {("D07", "ongoing"), ("D12", "new")} <= statuses

    [alert] = inbox.take()  # the one that was waiting
    told = {finding["rule"] for block in alert["blocks"] for finding in block["findings"]}
    assert ("D12" in told, "D07" in told) == (True, False)

    # What scripts read has only grown.
    night(path, date(2026, 3, 15))
    assert set(old_columns) <= set(pq.read_schema(state / "history/findings/2026-03-15.parquet"))
    query = f"SELECT count(DISTINCT as_of) FROM '{state}/history/findings/*.parquet' WHERE rule = 'D07'"
    assert duckdb.connect().sql(query).fetchall() == [(3,)]
    old, new = (
        next(csv.reader(content.decode().splitlines()))
        for content in ((old_run / "findings.csv").read_bytes(), outcome.files["findings.csv"])
    )
    assert new[: len(old)] == old
    old, new = json.loads((old_run / "findings.json").read_text()), json.loads(outcome.files["findings.json"])
    assert (old.keys() - new.keys(), old["findings"][0].keys() - new["findings"][0].keys()) == (set(), set())

    # The page describes every file, old or new.
    described = re.findall(r"^\| `([^`]+)` \|", FORMATS_PAGE.read_text(), re.MULTILINE)
    patterns = [re.sub(r"[A-Z][A-Z_-]*", "*", name) for name in described if name[0].islower()]
    assert [name for name in files_in(state) if not any(fnmatch(name, one) for one in patterns)] == []


@pytest.mark.parametrize(
    "command",
    [
        "run",
        "publish upload",
        "publish upload --dry-run",
        "override upload --by Ana --reason Late --until 1h",
        "drill upload --approved-by Ana",
        "doctor",
        "sql",
        "plan draft --out draft",
        "init export --force",
    ],
)
def test_a_newer_state_is_refused_by_name_and_left_alone(path, monkeypatch, command):
    monkeypatch.chdir(path.parent)
    path.write_text(path.read_text().replace("state: state\n", ""))
    state = Path("state").rename(".audit")
    (state / "format.json").write_text(json.dumps({"format": FORMAT + 1, "written_by": "9.0"}))
    before = files_in(path.parent)
    done = call(*command.split())
    assert (done.status, files_in(path.parent)) == (2, before)
    assert f".audit: has format {FORMAT + 1}, and this version reads up to {FORMAT}. Upgrade" in done.output


def test_dagster_and_every_write_refuse_it_too(path):
    folder = path.parent / "state"
    (folder / "format.json").write_text(json.dumps({"format": FORMAT + 1}))
    state = State(str(folder))
    for use in (lambda: build_definitions(path), lambda: state.write("a", b""), lambda: state.delete("salt")):
        with pytest.raises(InputError, match="Upgrade audit-pipeline"):
            use()
