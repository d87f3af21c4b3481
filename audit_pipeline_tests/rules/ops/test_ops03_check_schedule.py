"""OPS-03: check schedule matches the SLA."""

from datetime import UTC, datetime, timedelta

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.outputs.controls.registers import read_run_log
from audit_pipeline_tests.support.controls import judge, read, said, severities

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
