"""`run` from the outside: exit statuses, and what is still written when something is wrong."""

import json
from dataclasses import replace
from datetime import date

import pytest

from audit_pipeline.rules.catalog import all_rules
from audit_pipeline_tests.support.exports import days_to, deal, write_ga4
from audit_pipeline_tests.support.projects import audit, call, make_project

AS_OF = "2026-11-03"
DAYS = days_to(date(2026, 11, 2), 31)
EVENTS = "event,tier\npurchase,1\n"
PROPERTIES = "event,property,type,required\npurchase,currency,string,yes\n"


def shop(folder, rows=None, **tools):
    rows = rows or deal(310, "purchase", DAYS, currency="EUR")
    tools = {"ga4": write_ga4(folder / "ga4", rows)} | tools
    return make_project(folder, EVENTS, PROPERTIES, tools=tools, channels={"enabled": False})


def days_read(done):
    return [tool["days_read"] for tool in json.loads((done.out / "findings.json").read_text())["tools"]]


def test_clean_data_exits_0_and_is_read_once_unless_refreshed(tmp_path):
    path = shop(tmp_path)
    done = audit(path, AS_OF, "--fail-on", "warn")
    assert (done.status, done.defects(), days_read(done)) == (0, [], [31])
    assert days_read(audit(path, AS_OF)) == [0]
    assert days_read(audit(path, AS_OF, "--refresh")) == [31]


@pytest.mark.parametrize(
    ("rows", "defect", "statuses"),
    [
        (deal(310, "purchase", DAYS), "D07 FAIL ga4 purchase currency web", {"fail": 1, "never": 0}),
        (
            deal(310, "purchase", DAYS, currency="EUR", coupon="A"),
            "D09 WARN ga4 purchase coupon",
            {"fail": 0, "warn": 1},
        ),
    ],
    ids=["fail", "warn"],
)
def test_fail_on_sets_the_least_severity_that_exits_1(tmp_path, rows, defect, statuses):
    path = shop(tmp_path, rows)
    for level, status in statuses.items():
        done = audit(path, AS_OF, "--fail-on", level)
        assert (done.status, done.defects()) == (status, [defect])


def test_an_unreadable_tool_exits_3_and_costs_only_its_own_verdicts(tmp_path):
    (tmp_path / "amplitude.json.gz").write_text("not gzip")
    done = audit(shop(tmp_path, amplitude={"files": "amplitude.json.gz"}), AS_OF, "--fail-on", "never")
    assert done.status == 3
    assert "amplitude.json.gz" in done.output
    unread = [row for row in done.rows() if row["tool"] == "amplitude" and row["rule"] != "REC-01"]
    assert {row["severity"] for row in unread} == {"NOT CHECKED"}  # with no money planned, REC-01 is N/A
    assert [row["severity"] for row in done.rows() if (row["tool"], row["rule"]) == ("ga4", "D07")] == [
        "PASS"
    ]


def test_data_that_ends_before_the_window_exits_3_and_says_which_dates_to_give(tmp_path):
    done = audit(shop(tmp_path), "2027-01-15")
    assert done.status == 3
    assert "--window-end 2026-11-02" in " ".join(done.output.split())
    assert "PASS" not in {row["severity"] for row in done.rows()}


def test_a_rule_that_breaks_is_not_checked_and_its_error_text_stays_out(tmp_path, monkeypatch):
    def check():
        raise ValueError("row of ada@example.com")

    monkeypatch.setitem(all_rules(), "D05", replace(all_rules()["D05"], check=check))
    done = audit(shop(tmp_path), AS_OF)
    assert done.status == 3
    assert [row["severity"] for row in done.rows() if row["rule"] == "D05"] == ["NOT CHECKED"]
    assert "ValueError" in done.output
    assert "ada@" not in done.output + "".join(file.read_text() for file in done.out.iterdir())


def test_every_mistake_is_told_at_once_and_nothing_is_written(tmp_path):
    path = make_project(
        tmp_path,
        "event,tier\npurchase,gold\n",
        "event,property,type\npurchase,currency,strnig\n",
        tools={"ga4": {"files": "*.json"}},
        thresholds={"D7": {}},
    )
    done = audit(path, AS_OF)
    assert done.status == 2
    for told in ("events.csv", "gold", "properties.csv", "strnig", 'no rule "D7"'):
        assert told in done.output
    assert sorted(file.name for file in tmp_path.iterdir()) == ["audit.yaml", "events.csv", "properties.csv"]


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--as-of", "03/11/2026"], "03/11/2026"),
        (["--as-of", "2026-11-03", "--window-end", "2026-11-09"], "2026-11-09"),
        (["--as-of", "0001-01-01"], "0001-01-01"),
        (["--fail-on", "info"], "info"),
        (["-c", "absent.yaml"], "absent.yaml"),
    ],
)
def test_wrong_arguments_exit_2(tmp_path, arguments, told):
    done = call("run", "-c", make_project(tmp_path, tools={"ga4": {"files": "*.json"}}), *arguments)
    assert done.status == 2
    assert told in done.output
