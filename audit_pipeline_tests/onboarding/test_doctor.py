import re
from datetime import date

import pytest

from audit_pipeline.onboarding.doctor.inputs import _known
from audit_pipeline.project.config.root import load_config
from audit_pipeline_tests.support.exports import days_to, deal, load_ga4, write_ga4
from audit_pipeline_tests.support.json_exports import write_export
from audit_pipeline_tests.support.projects import audit, make_project, output_of

AS_OF = date(2025, 3, 11)
DAYS = days_to(date(2025, 3, 7), 3)
ROWS = deal(6, "paid", DAYS)


def doctor(path, exits=0, as_of=AS_OF):
    return output_of("doctor", "-c", path, "--as-of", as_of, exits=exits)


def standings(output):
    return {
        subject: word for word, subject in re.findall(r"(?m)^  (ok|warning|failed|not set) +(\S+):", output)
    }


def test_the_checks_that_it_promises_are_those_that_run(tmp_path):
    path = make_project(tmp_path, tools={"amplitude": write_export("amplitude", tmp_path / "x", ROWS)})
    output = doctor(path)
    assert "Next run: 3 days in 1 statement" in output
    assert standings(output) == {
        "state": "ok",
        "amplitude": "ok",
        "plan": "not set",
        "reference_counts": "not set",
    }

    findings = audit(path, AS_OF).rows()
    waiting = {row["rule"] for row in findings if "no tracking plan" in row["message"]}
    others = {row["rule"] for row in findings if row["tool"] == "amplitude"} - waiting
    assert {"D03", "D04", "D13", "D14", "SRC-01"} <= others
    assert set(re.search(r"Checks: (.*)\.", output)[1].split(", ")) == others
    assert set(re.search(r"Waiting for `plan`: (.*)\.", output)[1].split(", ")) == waiting
    assert "every day is stored already" in doctor(path)


def test_one_fault_does_not_hide_the_others(tmp_path):
    (tmp_path / "reference.csv").write_text("event,count\npaid,many\n")
    (tmp_path / "orders.csv").write_text("id\n1\n")
    reads = [{"files": "orders.csv", "grain": "id"}, {"files": "orders.csv", "loaded_at": "at", "sla": "1h"}]
    path = make_project(
        tmp_path,
        events="event,tier\npaid,9\n",
        tools={
            "ga4": write_ga4(tmp_path / "ga4", [row for row in ROWS if row.day != DAYS[1]]),
            "posthog": {"files": "nowhere/*.json"},
        },
        reference_counts="reference.csv",
        channels={"enabled": False},
        outputs={"board": {"kind": "dashboard", "reads": reads}},
    )

    output = doctor(path, exits=2)

    assert {subject: word for subject, word in standings(output).items() if word != "not set"} == {
        "state": "ok",
        "ga4": "warning",
        "posthog": "failed",
        "outputs.board.reads[1]": "ok",
        "outputs.board.reads[2]": "failed",
        "plan.events": "failed",
        "reference_counts": "failed",
    }
    for told in (
        f"window: {DAYS[1]}",
        "No file matches",
        "no column at",
        'row 2: tier "9"',
        "4 things to fix",
    ):
        assert told in output


def test_nothing_that_is_empty_or_out_of_date_is_ok(tmp_path):
    (tmp_path / "reference.csv").write_text("event,count\n")
    (tmp_path / "orders.csv").write_text("id\n")
    (tmp_path / "names.csv").write_text("event,last_seen\npaid,2024-01-01\n")
    (tmp_path / f"events_{DAYS[0]:%Y%m%d}.json").write_text("")
    path = make_project(
        tmp_path,
        events="event\n",
        tools={"amplitude": {"listing": "names.csv"}, "ga4": {"files": "events_*.json"}},
        reference_counts="reference.csv",
        outputs={"board": {"kind": "dashboard", "reads": [{"files": "orders.csv", "grain": "id"}]}},
    )
    output = doctor(path, exits=3)
    assert [subject for subject, word in standings(output).items() if word == "ok"] == [
        "state",
        "tools.amplitude.listing",
    ]
    assert standings(output)["amplitude"] == standings(output)["ga4"] == "failed"
    assert "nothing to check" in output_of("plan", "check", "-c", path, exits=1)


def test_it_leads_to_the_day_that_has_data(tmp_path):
    path = make_project(tmp_path, tools={"ga4": write_ga4(tmp_path / "ga4", ROWS)})
    assert f"--as-of {AS_OF}" in doctor(path, exits=3, as_of="2026-01-01")


def test_a_warehouse_is_asked_for_no_inventory(loader, tmp_path):
    path = make_project(tmp_path, tools={"ga4": load_ga4(loader, ROWS)}, warehouses={"prod": loader.config})
    output = doctor(path)
    assert standings(output)["prod"] == standings(output)["ga4"] == "ok"
    assert ("billing" in output) == (loader.dialect == "bigquery")
    assert not any("part_events" in statement for statement in loader.statements)


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
def test_a_cap_that_would_stop_the_run(loader, tmp_path, monkeypatch):
    monkeypatch.setattr(type(loader.warehouse), "estimate", lambda self, statement: 2**40)
    path = make_project(tmp_path, tools={"ga4": load_ga4(loader, ROWS)}, warehouses={"prod": loader.config})
    output = doctor(path, exits=3)
    assert "billing 1.0 TiB" in output
    assert "over max_bytes_per_statement, 250.0 GiB" in output


def test_each_input_names_the_rules_that_take_it(tmp_path):
    (tmp_path / "audit.yaml").write_text("tools: {ga4: {files: events_*.json}}")
    described = {key: str(each) for key, each in _known(load_config(tmp_path / "audit.yaml")).items()}
    assert {key: text.partition(":")[0] for key, text in described.items() if ":" in text} == {
        "reference_counts": "D12",
        "ga4_definitions": "D15",
        "tools.ga4.ga4_definitions": "D15",
        "channels.registry": "CHN-01, CHN-04",
        "channels.warehouse_map": "CHN-07",
        "dbt.target": "OPS-01, OPS-02, OPS-03",
        "owner_register": "OPS-06",
        "api_calendar": "OPS-07",
        "access_lists": "OPS-08",
    }
