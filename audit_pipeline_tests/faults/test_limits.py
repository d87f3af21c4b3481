"""Each input just inside and just past its limit, and docs/limits.md against the code."""

import csv
import json
import re
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from audit_pipeline.errors import InputError, SourceError
from audit_pipeline.findings.decision_file import load_decisions
from audit_pipeline.onboarding.importers.detect import import_plan
from audit_pipeline.outputs.controls.registers import read_owner_register
from audit_pipeline.outputs.dbt import files as dbt_files
from audit_pipeline.outputs.dbt.manifest import Manifest
from audit_pipeline.project.config import yaml_file
from audit_pipeline.project.config.root import load_config
from audit_pipeline.project.plan import columns, json_file
from audit_pipeline.project.plan import load as plan
from audit_pipeline.storage.tables import files as tables
from audit_pipeline_tests.support.nights import night, shop
from audit_pipeline_tests.support.projects import call

LIMITS_PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def stated():
    """The first table of the page: each limit's figure, by what it limits."""
    table = LIMITS_PAGE.read_text().split("\n## ")[1]
    rows = re.findall(r"^\| ([^|]+) \| ([^|]+) \| ([\d,]+) [^|]*\|$", table, re.MULTILINE)
    return {f"{kind}: {what}": int(figure.replace(",", "")) for kind, what, figure in rows}


def saved(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def hollow(path, size):
    """It takes no room on the disk."""
    with path.open("wb") as file:
        file.truncate(size)
    return path


def nested(levels):
    return "[" * levels + "]" * levels


def test_the_page_states_the_limits_in_the_code():
    in_code = {
        "YAML: Size": yaml_file.MOST_BYTES,
        "YAML: Keys and values, with aliases expanded": yaml_file.MOST_VALUES,
        "YAML: Nesting": yaml_file.MOST_DEPTH,
        "Table: Size, also once unpacked": tables.MOST_BYTES,
        "Table: Rows": tables.MOST_ROWS,
        "Table: Columns": tables.MOST_COLUMNS,
        "Table: One cell of a CSV file": csv.field_size_limit(),
        "Plan: Events": plan.MOST_EVENTS,
        "Plan: Properties, with `*` once for each event": plan.MOST_PROPERTIES,
        "Plan: One name": columns.LONGEST_NAME,
        "JSON: Size": tables.MOST_BYTES,
        "JSON: Nesting": json_file.MOST_DEPTH,
        "dbt artifact: Size": dbt_files.MOST_BYTES,
        "dbt artifact: Nesting": dbt_files.MOST_DEPTH,
    }
    # DuckDB sets the limits of exports, and the last test holds the page to those.
    assert {what: figure for what, figure in stated().items() if not what.startswith("Export")} == in_code


@pytest.mark.parametrize("load", [load_config, load_decisions])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("#" * 2_000_001, "limit of 2,000,000 bytes", id="size"),
        pytest.param("[" * 900, "limit of 30 levels", id="brackets"),
        pytest.param("a: &a [*a]", "limit of 30 levels", id="an alias of itself"),
        pytest.param(
            "project: {{ name }}", "line 1: has a list or braces where a key belongs", id="a template"
        ),
    ],
)
def test_yaml_past_a_limit(tmp_path, load, text, cause):
    with pytest.raises(InputError, match=rf"file\.yaml.*{cause}"):
        load(saved(tmp_path, "file.yaml", text))


def test_too_many_values_are_refused_before_any_is_built(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="limit of 200,000 values"):
        load_config(saved(tmp_path, "audit.yaml", LAUGHS))
    monkeypatch.delattr("yaml.SafeLoader")
    with pytest.raises(InputError, match="limit of 200,000 values"):
        load_decisions(saved(tmp_path, "decisions.yaml", "- a\n" * 200_000))


def test_yaml_at_its_limit_of_nesting_is_read(tmp_path):
    assert json.dumps(yaml_file.YamlFile(saved(tmp_path, "a.yaml", nested(30))).data) == nested(30)
    with pytest.raises(InputError, match="30 levels"):
        yaml_file.YamlFile(saved(tmp_path, "a.yaml", nested(31)))


@pytest.mark.parametrize("read", [lambda path: plan.load_plan(path, None), import_plan, read_owner_register])
def test_a_table_past_a_limit(tmp_path, read):
    header = "event,name,owner\n"
    for path, cause in (
        (hollow(tmp_path / "large.csv", 50_000_001), "limit of 50 MB"),
        (saved(tmp_path, "wide.csv", header + "a," * 2000 + "a"), "row 2: .* limit of 2,000 columns"),
        (saved(tmp_path, "cell.csv", header + "a" * 131_073), "row 2: .* limit of 131,072 characters"),
    ):
        with pytest.raises(InputError, match=f"{path.name}.*{cause}"):
            read(path)


def test_a_small_file_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    names = [f"{number}{'x' * 200}" for number in range(1000)]
    book = openpyxl.Workbook()
    for name in ["event", *names]:
        book.active.append([name])
    book.save(tmp_path / "plan.xlsx")
    pq.write_table(pa.table({"event": names}), tmp_path / "plan.parquet", compression="zstd")
    monkeypatch.setattr(tables, "MOST_BYTES", 100_000)
    for path in (tmp_path / "plan.xlsx", tmp_path / "plan.parquet"):
        assert path.stat().st_size < 100_000
        with pytest.raises(InputError, match="more than the limit"):
            plan.load_plan(path, None)


def test_formatting_may_reach_past_the_last_column_but_a_value_may_not(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "plan.xlsx"
    book.active["A1"], book.active["A2"], book.active["GR1"], book.active["GR2"] = "event", "buy", "tier", 1
    book.active["XFD2"].number_format = "0.00"
    book.save(path)
    assert [(event.name, event.tier) for event in plan.load_plan(path, None).events] == [("buy", 1)]
    book.active["XFD2"] = "x"
    book.save(path)
    with pytest.raises(InputError, match="limit of 2,000 columns"):
        plan.load_plan(path, None)


def test_a_plan_past_a_limit(tmp_path):
    def events(count):
        return saved(tmp_path, "events.csv", "event\n" + "".join(f"e{n}\n" for n in range(count)))

    with pytest.raises(InputError, match=r"events\.csv: .* limit of 20,000 events"):
        plan.load_plan(events(20_001), None)
    shared = saved(tmp_path, "properties.csv", "event,property\n" + "".join(f"*,p{n}\n" for n in range(1000)))
    assert len(plan.load_plan(events(500), shared).events) == 500
    with pytest.raises(InputError, match=r"properties\.csv: .* limit of 500,000 properties"):
        plan.load_plan(events(501), shared)
    with pytest.raises(InputError, match=r"row 2.*1,?024"):
        plan.load_plan(saved(tmp_path, "events.csv", "event\n" + "e" * 1025), None)


@pytest.mark.parametrize(("levels", "status"), [(100, 0), (101, 2), (100_000, 2)])
def test_an_imported_plan_at_and_past_its_limit_of_nesting(tmp_path, levels, status):
    text = (
        f'{{"rules": [{{"key": "buy", "type": "TRACK", "jsonSchema": {{}}}}], "more": {nested(levels - 1)}}}'
    )
    file, out = saved(tmp_path, "plan.json", text), tmp_path / "out"
    done = call("plan", "import", file, "--out", out, "-c", tmp_path / "audit.yaml")
    assert (done.status, "limit of 100 levels" in done.output) == (status, bool(status))
    assert out.exists() == (not status)


def test_a_dbt_artifact_past_a_limit(tmp_path):
    with pytest.raises(SourceError, match="limit of 500,000,000 bytes"):
        Manifest.read(hollow(tmp_path / "manifest.json", 500_000_001))
    for levels, cause in ((200, "is not as dbt writes it"), (202, "limit of 200 levels")):
        with pytest.raises(SourceError, match=cause):
            Manifest.read(saved(tmp_path, "manifest.json", f'{{"more": {nested(levels - 1)}}}'))


@pytest.mark.parametrize(
    ("what", "tool", "name", "text"),
    [
        ("One line of NDJSON", "amplitude", "e.json", '{"event_type": "buy", "event_properties": VALUE}\n'),
        (
            "One row of CSV",
            "amplitude",
            "e.csv",
            "event_type,event_time,event_properties\nbuy,,VALUE\nbuy,,\n",
        ),
        ("Nesting of NDJSON whose columns are inferred", "segment", "tracks.json", '{"id": VALUE}\n'),
    ],
)
def test_an_export_past_a_limit_is_named_and_not_checked(tmp_path, what, tool, name, text):
    limit = stated()[f"Export: {what}"]
    value = nested(2 * limit) if "Nesting" in what else f'"{"x" * (2 * limit + 1)}"'
    file = saved(tmp_path, name, text.replace("VALUE", value))
    result = night(shop(tmp_path, {"type": tool, "files": name})).result
    file.unlink()
    assert re.search(rf"{name} has .* the limit of {limit:,} ", result.errors[0])
    assert "PASS" not in {one.severity for one in result.findings if one.rule.startswith("D")}
