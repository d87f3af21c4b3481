"""OPS-06: owners, backups and alert routing."""

from datetime import timedelta

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.outputs.controls.route_tests import RouteTest, save_route_test
from audit_pipeline.outputs.records import Drill, Records
from audit_pipeline.project.config.alerts import Route
from audit_pipeline.storage.state.store import State
from audit_pipeline_tests.support.controls import judge, said, severities
from audit_pipeline_tests.support.dbt import NOW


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
