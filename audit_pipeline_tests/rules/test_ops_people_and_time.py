"""OPS-03, OPS-06 and OPS-07. The audit runs on Sunday 1 November 2026, at 09:30 UTC."""

from datetime import UTC, datetime, timedelta

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.outputs.controls.registers import read_run_log
from audit_pipeline.outputs.controls.route_tests import RouteTest, save_route_test
from audit_pipeline.outputs.records import Drill, Records
from audit_pipeline.project.config.alerts import Route
from audit_pipeline.storage.state.store import State
from audit_pipeline_tests.support.controls import judge, read, said, severities
from audit_pipeline_tests.support.dbt import NOW

MIDNIGHT = datetime(2026, 11, 1, tzinfo=UTC)


def hours_back(*hours):
    return [MIDNIGHT - timedelta(hours=number) for number in hours]


@pytest.mark.parametrize(
    ("cron", "runs", "expected", "words"),
    [
        (None, hours_back(*range(0, 240, 12)), ["PASS"], "Of 6 checks due since 2026-10-29, none was missed"),
        (None, hours_back(0), ["PASS"], "Of 1 check due"),
        (
            None,
            hours_back(0, 12, 36, 48),
            ["FAIL"],
            "1 did not run to the end. The last was due at 2026-10-31 00:00",
        ),
        (None, hours_back(0, 12, 24, 36, 48, 60, 96), ["PASS"], ""),
        (None, hours_back(240), ["FAIL"], "6 did not run"),
        (None, [], ["FAIL"], "no run of theirs has ever finished"),
        (None, None, ["NOT CHECKED"], "no history of upload_gate_check"),
        (None, hours_back(-48), ["NOT CHECKED"], "No scheduled check was due"),
        ("0 9,21 * * *", hours_back(3, 15), ["PASS"], "Of 2 checks"),
        ("0 8,20 * * *", hours_back(4, 16), ["FAIL"], "2026-11-01 08:00"),
        ("0 0 * * *", hours_back(0, 24), ["WARN"], "up to 24 hours apart"),
        ("0 0,11 * * *", None, ["NOT CHECKED", "WARN"], "up to 13 hours apart"),
        ("0 * * * 1-5", None, ["FAIL", "NOT CHECKED"], "up to 49 hours apart"),
        ("0 0 1 * *", None, ["FAIL", "NOT CHECKED"], "up to 31 days apart"),
    ],
)
def test_the_gates_schedule_against_a_day_long_sla(tmp_path, cron, runs, expected, words):
    output = {"reads": read("24h"), "check_schedule": cron}
    findings = judge("OPS-03", tmp_path, output, history={"upload_gate_check": runs})
    assert severities(findings) == expected
    assert words in said(findings)


def test_another_schedulers_line_that_is_never_due(tmp_path):
    findings = judge("OPS-03", tmp_path, {"reads": read("24h"), "external_checks": {"cron": "0 0 31 2 *"}})
    assert (severities(findings), "never due" in said(findings)) == (["FAIL"], True)


def test_without_an_sla_there_is_nothing_to_measure_against(tmp_path):
    assert severities(judge("OPS-03", tmp_path)) == ["NOT CHECKED"]


@pytest.mark.parametrize(
    ("history", "last_status", "expected"),
    [
        ({}, "success", "NOT CHECKED"),
        ({"dagster_schedule": "dbt_tests"}, "success", "PASS"),
        ({"run_log": "runs.csv"}, "Failed", "PASS"),
        ({"run_log": "runs.csv"}, "Cancelled", "FAIL"),
    ],
)
def test_checks_that_run_elsewhere_across_the_end_of_summer_time(tmp_path, history, last_status, expected):
    log = f"2026-10-31 03:02,success\n2026-10-31T19:00:40Z,ok\n2026-11-01 03:01,{last_status}\n"
    (tmp_path / "runs.csv").write_text(f"Started at,Status\n{log}")
    checks = {"cron": "0 3,15 * * *", "timezone": "America/New_York"} | history
    output = {"reads": read("24h"), "external_checks": checks}
    findings = judge("OPS-03", tmp_path, output, history={"dbt_tests": hours_back(17, 5, -8)})
    assert severities(findings) == [expected]


@pytest.mark.parametrize(
    "rows",
    [
        "2026-10-31T20:05:00+01:00,success\n,Queued\n2026-11-01 00:30 UTC,ERROR",
        "10/31/2026 7:05 PM,ok\n11/1/2026 12:30 AM,ok\n11/1/2026 1:30 AM,Timed out",
        "01.11.2026 00:30,\n31.10.2026 19:05:00,",
    ],
)
def test_a_run_log_as_schedulers_and_spreadsheets_write_it(tmp_path, rows):
    (tmp_path / "runs.csv").write_text(f"start_date,state\n{rows}")
    assert read_run_log(tmp_path / "runs.csv", "UTC") == [
        datetime(2026, 10, 31, 19, 5, tzinfo=UTC),
        datetime(2026, 11, 1, 0, 30, tzinfo=UTC),
    ]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("2026-10-31", "is not a time such as"),
        ("2026-10-31 25:00", "time of day"),
        ("3/4/2026 6:00", "could be"),
    ],
)
def test_a_run_whose_time_is_unclear_is_refused(tmp_path, cell, cause):
    (tmp_path / "runs.csv").write_text(f"started_at\n{cell}")
    with pytest.raises(InputError, match=cause):
        read_run_log(tmp_path / "runs.csv", "UTC")


def route(**settings):
    return {"webhook": "https://alerts.example.com/hook", "contact": "Dana"} | settings


OWNED = {"owner": "growth", "backup": "Lee"}
TESTED = "upload,,,2026-08-03"
GATED = OWNED | {"requires": {"rules": "D07"}}


@pytest.mark.parametrize(
    ("output", "register", "routes", "expected", "words"),
    [
        (OWNED, TESTED, [route()], ["PASS"], 'to "route0" was last acknowledged on 2026-08-03'),
        ({}, "Upload,Ana,Lee,\nroute0,,,2026-10-01", [route()], ["PASS"], ""),
        ({}, "upload,TBD,Lee,2026-10-01", [route()], ["FAIL"], "no owner"),
        ({"owner": "growth"}, TESTED, [route()], ["WARN"], "no backup"),
        ({"owner": "growth", "backup": "Growth"}, TESTED, [route()], ["WARN"], "no backup"),
        (OWNED, "upload,,,2026-08-02", [route()], ["WARN"], "on 2026-08-02"),
        (OWNED, "upload,,,2027-01-01", [route()], ["WARN"], 'No test alert has been sent to "route0"'),
        (OWNED, "route0,,,2026-10-01", [route(), route()], ["WARN"], 'has been sent to "route1"'),
        (OWNED, TESTED, [], ["WARN"], "No alert route"),
        (OWNED, TESTED, [route(owners="finance")], ["WARN"], "No alert route"),
        (OWNED, TESTED, [route(), route(contact="", owners="Growth")], ["FAIL"], "go to route1"),
        (OWNED, TESTED, [route(), route(contact="", owners="finance")], ["PASS"], ""),
        (GATED, TESTED, [route()], ["WARN"], "Sources without an owner: ga4."),
        (GATED, f"{TESTED}\nGA4,Ana,-,", [route()], ["WARN"], "Sources without a backup: ga4."),
        (GATED, f"{TESTED}\nGA4,Ana,Lee,never", [route()], ["PASS"], ""),
    ],
)
def test_owners(tmp_path, output, register, routes, expected, words):
    (tmp_path / "owners.csv").write_text(f"name,owner,backup,acknowledged\n{register}\n")
    alerts = {"routes": {f"route{number}": each for number, each in enumerate(routes)}}
    tools = {"ga4": {"files": "ga4/*.json"}}
    findings = judge("OPS-06", tmp_path, output, owner_register="owners.csv", alerts=alerts, tools=tools)
    assert severities(findings) == expected
    assert words in said(findings)


@pytest.mark.parametrize(
    ("days_ago", "refusal", "acknowledged", "expected"),
    [
        (90, "", "", "PASS"),
        (91, "", "", "WARN"),
        (0, "HTTP 410", "", "WARN"),
        (5, "HTTP 410", "2026-10-01", "WARN"),
        (5, "HTTP 410", "2026-10-30", "PASS"),
    ],
)
def test_a_routes_latest_test_alert_decides(tmp_path, days_ago, refusal, acknowledged, expected):
    (tmp_path / "owners.csv").write_text(f"name,owner,acknowledged\nupload,,{acknowledged}\n")
    test = RouteTest(NOW.date() - timedelta(days=days_ago), refusal)
    save_route_test(State(str(tmp_path / ".audit")), Route(**route()), test)
    findings = judge(
        "OPS-06", tmp_path, OWNED, owner_register="owners.csv", alerts={"routes": {"data": route()}}
    )
    assert severities(findings) == [expected]


def test_a_drill_that_sent_no_alert_and_a_test_of_another_address_prove_nothing(tmp_path):
    state = State(str(tmp_path / ".audit"))
    Records(state, "upload").add_drill(Drill("Ana", "copy", "", NOW, NOW, True, ()))
    save_route_test(state, Route(webhook="https://alerts.example.com/old"), RouteTest(NOW.date(), ""))
    assert severities(judge("OPS-06", tmp_path, OWNED, alerts={"routes": {"data": route()}})) == ["WARN"]


@pytest.mark.parametrize(
    ("rows", "expected", "words"),
    [
        ("spend,Ads API,v21,2027-01-31,,", "PASS", "Ads API v21, which sunsets in 91 days"),
        ("spend,Ads API,v21,2027-01-30,,UPLOAD", "WARN", "in 90 days, on 2027-01-30. Nobody owns"),
        ("spend,Ads API,v21,2026-11-16,tbd,", "WARN", "Nobody owns"),
        ("spend,Ads API,v21,2026-11-16,Lee,", "PASS", "Lee owns the migration"),
        ("spend,Ads API,v21,2026-10-31,Lee,", "WARN", "was sunset on 2026-10-31"),
        ("spend,,,none,,", "PASS", "has no sunset"),
        ("spend,Ads API,v21,TBD,,", "NOT CHECKED", "no sunset date given"),
        ("spend,Ads API,v21,2026-11-16,,board", "NOT CHECKED", "a command of your own"),
        ("", "WARN", "lists no job"),
    ],
)
def test_the_api_calendar(tmp_path, rows, expected, words):
    (tmp_path / "apis.csv").write_text(f"job,api,version,sunset,migration owner,outputs\n{rows}\n")
    outputs = {"upload": {"sync": {"command": ["upload"]}}, "board": {"kind": "dashboard"}}
    findings = judge("OPS-07", tmp_path, api_calendar="apis.csv", outputs=outputs)
    assert severities(findings) == [expected]
    assert words in said(findings)


@pytest.mark.parametrize(("calendar", "expected"), [(None, "WARN"), ("none", "N/A")])
def test_no_api_calendar(tmp_path, calendar, expected):
    assert severities(judge("OPS-07", tmp_path, api_calendar=calendar)) == [expected]


def test_a_register_that_no_output_would_read_is_refused(tmp_path):
    with pytest.raises(InputError, match="api_calendar: is read only for `outputs`"):
        judge("OPS-07", tmp_path, api_calendar="none", outputs={}, tools={"ga4": {"files": "*.json"}})


def test_every_mistake_in_the_registers_is_told_at_once(tmp_path):
    (tmp_path / "owners.csv").write_text("name,owner,acknowledged\nupload,Ana,03/04/2026\nupload,Lee,\n")
    (tmp_path / "apis.csv").write_text("job,sunset,outputs\nspend,soon,uplod\n")
    (tmp_path / "access.csv").write_text("dataset,role,broad\nmarts,,maybe\n")
    files = {"owner_register": "owners.csv", "api_calendar": "apis.csv", "access_lists": "access.csv"}
    with pytest.raises(InputError) as error:
        judge("OPS-06", tmp_path, **files)
    causes = ["could be 2026-04-03 or 2026-03-04", "listed twice", "is not a date", 'Did you mean "upload"']
    causes += ["neither yes nor no", "role is empty"]
    assert [cause for cause in causes if cause not in str(error.value)] == []
