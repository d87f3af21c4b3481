import json
import re
from datetime import date
from pathlib import Path

import jsonschema
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from audit_pipeline.onboarding.setup import start
from audit_pipeline.onboarding.setup.in_warehouse import survey_warehouse
from audit_pipeline.onboarding.setup.recognize import Survey
from audit_pipeline.onboarding.setup.schema import config_schema
from audit_pipeline.project.config.root import load_config
from audit_pipeline_tests.support.exports import deal, load_ga4, write_ga4
from audit_pipeline_tests.support.fixture import FIRST
from audit_pipeline_tests.support.json_exports import inventory_of, load_export, write_export
from audit_pipeline_tests.support.marketing import load
from audit_pipeline_tests.support.projects import output_of
from audit_pipeline_tests.support.segment_tables import load_segment, write_segment

DAY = date(2025, 3, 7)
ROWS = deal(2, "paid", DAY, how="card")
DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(section="tools"):
    entries = yaml.safe_load(Path("audit.yaml").read_text(encoding="utf-8"))[section]
    return {key: (entry.get("type", key), entry["files"]) for key, entry in entries.items()}


def save(names, text="id\n1\n"):
    for path in map(Path, names.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def test_every_kind_of_export_is_told_by_its_content():
    write_ga4(Path("a"), ROWS)
    write_export("amplitude", Path("b/2025-03-07"), ROWS, name="4242_2025-03-07_6#0")
    write_export("mixpanel", Path("c"), ROWS)
    write_export("posthog", Path("c"), ROWS, name="batch-1")
    write_segment(Path("d"), ROWS)
    write_segment(Path("e"), ROWS, "rudderstack", suffix="csv")
    save("f/campaign_stats.csv f/campaign_history.csv g/sf_lead_data.csv g/opportunity.csv notes.csv old.zip")
    save("a/manifest.json", "{ cut short")
    write_ga4(Path(".hidden"), ROWS)

    output = output_of("init")

    assert written() == {
        "ga4": ("ga4", "a/events_*.json"),
        "amplitude": ("amplitude", "b/[0-9]*/[0-9]*.json.gz"),
        "mixpanel": ("mixpanel", "c/export.json.gz"),
        "posthog": ("posthog", "c/batch-*.json.gz"),
        "segment": ("segment", "d/*.parquet"),
        "rudderstack": ("rudderstack", "e/*.csv"),
    }
    assert written("ads") == {"google_ads": ("google_ads", "f/*.csv")}
    assert written("crm") == {"salesforce": ("salesforce", "g/*.csv")}
    assert output.count(f"(1 day, {DAY})") == 6
    assert "old.zip: archives are not opened" in output
    assert "notes.csv: the columns are not those of a known export" in output
    assert "a/manifest.json: it is not in the expected format, or is cut short, at line 1" in output
    assert "ads.google_ads: campaign_stats has no column date" in output
    assert "audit-pipeline run --as-of 2025-03-11" in output


@pytest.mark.parametrize(("codec", "ending"), [("lz4", "lz4"), ("snappy", "sz"), ("brotli", "br")])
def test_posthogs_parquet_files_end_in_their_codec(codec, ending):
    row = {"uuid": "m1", "event": "paid", "distinct_id": "u-1234", "timestamp": f"{DAY} 10:00:00"}
    table = pa.Table.from_pylist([row | {"properties": "{}"}])
    pq.write_table(table, f"batch-1.parquet.{ending}", compression=codec)
    assert f"(1 day, {DAY})" in output_of("init")
    assert written() == {"posthog": ("posthog", f"batch-*.parquet.{ending}")}


@pytest.mark.parametrize("tool", ["ga4", "amplitude", "mixpanel", "posthog"])
def test_one_key_in_two_cases_is_found_and_kept_apart(tool):
    rows = deal(2, "paid", FIRST, plan="pro") + deal(1, "paid", FIRST, Plan="pro")
    write_ga4(Path("x"), rows) if tool == "ga4" else write_export(tool, Path("x"), rows)
    output_of("init")
    seen = inventory_of(Path.cwd(), dict(zip(("type", "files"), written()[tool], strict=True))).events["paid"]
    assert [seen.properties["event", key].present for key in ("plan", "Plan")] == [2, 1]


def test_segments_key_in_two_cases_is_one_column_as_in_its_warehouse():
    row = {"event": "paid", "event_text": "paid", "user_id": "u-1234", "timestamp": f"{FIRST} 10:00:00"}
    rows = [row | {"id": key, key: "pro", "cart": {key: 1}} for key in ("plan", "Plan")]
    save("x/paid.json", "\n".join(map(json.dumps, rows)))
    output_of("init")
    assert written() == {"segment": ("segment", "x/*.json")}
    seen = inventory_of(Path.cwd(), {"type": "segment", "files": "x/*.json"}).events["paid"]
    assert {key: stats.present for (_, key), stats in seen.properties.items()} == {"plan": 2, "cart": 2}


@pytest.mark.parametrize("table", ["pages", "screens"])
@pytest.mark.parametrize(("tool", "column"), [("segment", "name"), ("rudderstack", "context_destination_id")])
def test_page_or_screen_calls_alone(table, tool, column):
    save(f"x/{table}.csv", f"id,anonymous_id,received_at,timestamp,{column}\nm1,a-1234,{DAY},{DAY},b\n")
    assert f"(1 day, {DAY})" in output_of("init")
    assert written() == {tool: (tool, "x/*.csv")}


def test_each_file_that_is_passed_over_is_named_with_its_reason():
    save("march.csv", '{"event": "paid", "properties": {"time": 1}}\n')
    save("cut.csv", "event,time\npaid,1\npa")
    save("none.json", "")
    save("plan.xlsx " + " ".join(f"notes/{letter}.txt" for letter in "abcdefgh"))
    output = output_of("init", exits=2)
    for told in (
        "march.csv: it holds JSON, not CSV",
        "cut.csv: it is cut short",
        "none.json: empty",
        "plan.xlsx, notes/a.txt",
        "and 4 more: not named like",
    ):
        assert told in output


def test_two_properties_in_folders_with_awkward_names():
    for folder in ("shop [eu]: #1", "blog"):
        write_ga4(Path(folder), ROWS)
    output = output_of("init", "--timezone", "europe/berlin")
    assert written().keys() == {"ga4_blog", "ga4_shop_eu_1"}
    assert output.count("(1 day") == 2
    assert {tool.timezone for tool in load_config(Path("audit.yaml")).tools.values()} == {"Europe/Berlin"}


def test_a_glob_never_takes_in_the_projects_own_files():
    write_ga4(Path(), ROWS)
    Path("events_20250307.json").rename("fe0123456789abcdef.json")
    output_of("init")
    assert "Ready to run" in output_of("doctor", "--as-of", "2025-03-11")


def test_a_draft_is_named_in_the_file_and_the_comments_stay():
    write_ga4(Path("ga4"), ROWS)
    output_of("init")
    before = Path("audit.yaml").read_text().splitlines()
    output_of("plan", "draft", "--out", "my plan")
    changed = [line for line in Path("audit.yaml").read_text().splitlines() if line not in before]
    assert changed == ["plan: {events: my plan/events.csv, properties: my plan/properties.csv}"]
    assert "1 event and 1 property for ga4" in output_of("plan", "check")


def test_the_commented_settings_are_valid():
    write_ga4(Path("ga4"), ROWS)
    output_of("init")
    path = Path("audit.yaml")
    path.write_text(re.sub(r"(?m)^( *)# (?= *[a-z_0-9]+:)", r"\1", path.read_text()))
    config = load_config(path)
    assert (
        config.plan and config.outputs and config.channels.registry and config.tools["ga4"].exclude.hostnames
    )
    jsonschema.validate(yaml.safe_load(path.read_text()), json.loads(Path(".audit.schema.json").read_text()))


def test_refusals_write_nothing():
    save("notes.csv")
    assert "holds no export" in output_of("init", exits=2)
    assert "not an IANA time zone" in output_of("init", "--timezone", "Berlin", exits=2)
    assert "goes with" in output_of("init", "--dataset", "x", exits=2)
    assert "cannot be read" in output_of("init", "--duckdb", "nowhere.duckdb", exits=3)
    assert [path.name for path in Path().iterdir()] == ["notes.csv"]
    save("audit.yaml", "mine")
    assert "--force" in output_of("init", exits=2)
    output_of("init", "--schema-only")
    assert Path("audit.yaml").read_text() == "mine"
    assert Path(".audit.schema.json").exists()


def test_the_questions_are_asked_again_after_a_wrong_answer(monkeypatch):
    Path("exports").mkdir()
    answers = iter(["", "nowhere", "exports", "Mars", "asia/tokyo"])
    monkeypatch.setattr("click.termui.visible_prompt_func", lambda prompt: next(answers))
    assert start.ask_places(None) == start.Places((Path("exports"),), timezone="Asia/Tokyo")


def test_a_warehouse_is_searched_by_metadata_alone(loader):
    cdp, ads = f"{loader.dataset}_cdp", f"{loader.dataset}_ads"
    load_ga4(loader, ROWS)
    load_export("amplitude", loader, ROWS)
    load_segment(loader, ROWS, dataset=cdp)
    for table in ("basic_ad", "campaign_history", "events"):
        load(loader, table, "id", (1,), dataset=ads)
    survey = Survey()

    survey_warehouse(loader.warehouse, (), survey, progress=lambda message: None)

    assert {
        found.type: found.where.lower() for found in survey.found if loader.dataset in found.where.lower()
    } == {
        "ga4": loader.dataset,
        "amplitude": f"{loader.dataset}.events_4242",
        "segment": cdp,
        "meta": ads,
    }
    assert loader.statements == []


@pytest.mark.parametrize("loader", ["duckdb"], indirect=True)
def test_a_database_file_with_old_data(loader):
    load_export("posthog", loader, ROWS)
    assert "--as-of 2025-03-11" in output_of("init", "--duckdb", loader.config["path"])
    assert "Ready to run" in output_of("doctor", "--as-of", "2025-03-11")


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("plan: plan.xlsx\nchannels:\nwindow: {days: '${DAYS}'}", True),
        ("tools: {ga4: {files: [a, b], exclude: {streams: 123}}}", True),
        ("tool: {}", False),
        ("tools: {web: {type: ga5, files: a}}", False),
        ("window: {days: 0}", False),
        ("warehouses: {prod: {type: bigquery}}", False),
    ],
)
def test_the_schema(text, is_valid):
    assert jsonschema.Draft202012Validator(config_schema()).is_valid(yaml.safe_load(text)) == is_valid


def test_the_schema_accepts_every_example_in_the_docs():
    jsonschema.Draft202012Validator.check_schema(schema := config_schema())
    validator = jsonschema.Draft202012Validator(schema)
    blocks = [b for page in DOCS.glob("*.md") for b in re.findall(r"(?s)```yaml\n(.*?)```", page.read_text())]
    examples = [
        data for data in map(yaml.safe_load, blocks) if set(map(str, data)) & set(schema["properties"])
    ]
    assert examples
    assert [error.message for data in examples for error in validator.iter_errors(data)] == []
