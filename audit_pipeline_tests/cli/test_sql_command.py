"""`audit-pipeline sql` prints what a run sends, in a form that a console takes."""

import json

import pyarrow as pa
import pytest
from click.testing import CliRunner

from audit_pipeline.cli.main import main
from audit_pipeline.warehouses.statement import Statement
from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import deal, load_ga4, write_ga4
from audit_pipeline_tests.support.fixture import AS_OF, FIRST

SALT = "pepper-and-more-pepper-0123456789"
AWKWARD = "it's \\ 100% ? $1 @x; -- é"


def sql(path, *arguments):
    return CliRunner().invoke(main, ["sql", "-c", str(path), "--as-of", str(AS_OF), *arguments])


def test_a_printed_statement_runs_as_it_is_and_holds_no_salt(tmp_path, loader, monkeypatch):
    monkeypatch.setenv("AUDIT_PIPELINE_SALT", SALT)
    rows = deal(3, "purchase", FIRST, order_id="A1", plan=[AWKWARD, AWKWARD, "other"].__getitem__)
    planned = [{"event": "purchase", "property": "plan", "allowed_values": AWKWARD}]
    result = sql(fixture.write_project(tmp_path, load_ga4(loader, rows), loader, properties=planned))

    assert result.exit_code == 0
    assert SALT not in result.output
    assert not any("part_events" in sent for sent in loader.statements)
    assert ("It would read" in result.output) == (loader.dialect == "bigquery")
    printed = result.output[result.output.index("-- ga4 on prod") :].strip().removesuffix(";")
    parts = loader.warehouse.query(Statement("pasted.sql", loader.dialect, printed, {})).to_pylist()
    assert {
        (part["value_status"], part["value"], part["row_count"]) for part in parts if part["part"] == "values"
    } == {
        ("allowed", AWKWARD, 2),
        ("outside", "other", 1),
    }


def test_pending_leaves_out_the_stored_days(tmp_path):
    path = fixture.write_project(tmp_path, write_ga4(tmp_path / "ga4", deal(1, "purchase", FIRST)))
    assert "events_20260308.json" in sql(path, "--pending").output
    with fixture.merged(path):
        assert "ga4 has no unread days" in sql(path, "--pending").output
    assert "events_20260308.json" in sql(path, "ga4").output


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [(["ga5"], 2, 'no tool is named "ga5"'), ([], 3, "ga4: No file matches")],
)
def test_what_cannot_be_printed_is_told(tmp_path, arguments, status, message):
    result = sql(fixture.write_project(tmp_path, {"files": "absent/*.json"}), *arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr


def test_an_outputs_table_has_its_statement_printed_and_a_missing_one_is_told(tmp_path, loader):
    loader.load("orders", pa.table({"id": [1, 1, 2]}))
    reads = [
        {"warehouse": "prod", "table": f"{loader.dataset}.{name}", "grain": "id"}
        for name in ("orders", "gone")
    ]
    config = {
        "warehouses": {"prod": loader.config},
        "outputs": {"board": {"kind": "dashboard", "reads": reads}},
    }
    (tmp_path / "audit.yaml").write_text(json.dumps(config))
    result = sql(tmp_path / "audit.yaml")

    assert result.exit_code == 3
    assert result.stderr.count("The table gone is not in") == 1
    assert not any("repeated_rows" in sent for sent in loader.statements)
    printed = result.stdout[result.stdout.index("-- sql/checks/q20") :].strip().removesuffix(";")
    [counts] = loader.warehouse.query(Statement("pasted.sql", loader.dialect, printed, {})).to_pylist()
    assert (counts["row_count"], counts["repeated_rows"]) == (3, 1)
