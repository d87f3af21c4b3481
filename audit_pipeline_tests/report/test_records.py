import csv
import io
import json
from datetime import date

import pytest

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, WARN
from audit_pipeline.findings.result import GateSummary, ToolSummary
from audit_pipeline.report.files import render_files
from audit_pipeline.report.records import findings_csv
from audit_pipeline_tests.support.results import finding, result, tally

PROMISED = (
    "id,rule,severity,tool,event,property,source,affected,unit,denominator,share_pct,"
    "last_seen,since,message,disposition,citation"
)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_promised_columns_come_first_even_with_no_findings():
    assert findings_csv([]).decode("utf-8-sig").startswith(PROMISED + ",")


def test_a_row_holds_the_finding():
    found = finding(
        FAIL,
        event="purchase",
        affected=30.0,
        denominator=240,
        since=date(2026, 10, 12),
        still_happening=False,
        consumers=("finance", "ads"),
    )
    (row,) = rows_of(findings_csv([found]))
    wanted = {
        "id": found.id,
        "severity": "FAIL",
        "affected": "30",
        "share_pct": "12.5",
        "since": "2026-10-12",
        "last_seen": "",
        "still_happening": "no",
        "consumers": "finance | ads",
    }
    assert {column: row[column] for column in wanted} == wanted


@pytest.mark.parametrize(
    ("affected", "denominator", "cells"),
    [
        (0, 10, ["0", "10", "0"]),
        (0, 0, ["0", "0", ""]),
        (0.1 + 0.2, 3, ["0.3", "3", "10"]),
        (1, 10_000_000, ["1", "10000000", "0.00001"]),
    ],
)
def test_figures_are_plain_decimals(affected, denominator, cells):
    (row,) = rows_of(findings_csv([finding(WARN, affected=affected, denominator=denominator)]))
    assert [row["affected"], row["denominator"], row["share_pct"]] == cells


@pytest.mark.parametrize("name", ["=1+1", "+1", "-x", "@sum"])
def test_a_formula_stays_text_in_csv_and_as_it_is_in_json(name):
    files = render_files(result(finding(WARN, event=name)))
    assert rows_of(files["findings.csv"])[0]["event"] == f"'{name}"
    assert json.loads(files["findings.json"])["findings"][0]["event"] == name


def test_the_recent_days_are_kept_apart():
    files = render_files(result(finding(PASS), recent=(finding(FAIL, event="purchase"),)))
    assert [row["severity"] for row in rows_of(files["findings.csv"])] == ["PASS"]
    assert [row["severity"] for row in rows_of(files["recent.csv"])] == ["FAIL"]


def test_the_worst_come_first():
    wanted = [
        finding(FAIL, event="tier_1", tier=1, affected=1),
        finding(FAIL, event="singled_out", priority=True),
        finding(FAIL, event="large", tier=2, affected=900),
        finding(FAIL, event="small", affected=9),
        finding(FAIL, event="over", tier=1, still_happening=False),
        finding(WARN, event="warning", tier=1),
        finding(NOT_CHECKED, event="gap"),
        finding(PASS, event="fine"),
    ]
    rows = rows_of(findings_csv(reversed(wanted)))
    assert [row["event"] for row in rows] == [found.event for found in wanted]


def test_json_holds_the_whole_result():
    audit = result(
        finding(FAIL, affected=5, tally=tally(0, 5, sources={"ios": 5})),
        gates=(GateSummary("upload", "activation", False, "closed", ("D07 fails.",)),),
        tools=(ToolSummary("ga4", "ga4", "UTC", 9, rows_by_day={date(2026, 10, 3): 9}),),
    )
    document = json.loads(render_files(audit)["findings.json"])
    assert document["format_version"] == 1
    assert document["verdict"] == "fail"
    assert document["counts"] == {"FAIL": 1, "WARN": 0, "NOT CHECKED": 0, "INFO": 0, "N/A": 0, "PASS": 0}
    assert document["window"] == {"start": "2026-10-03", "end": "2026-10-30"}
    assert document["recent_days"] == {"start": "2026-10-31", "end": "2026-11-03"}
    assert document["findings"][0]["tally"]["days"] == {"2026-10-04": 5}
    assert document["gates"][0]["is_open"] is False
    assert document["tools"][0]["rows_by_day"] == {"2026-10-03": 9}
