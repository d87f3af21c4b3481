"""OPS-02: test results acted on."""

from datetime import date, timedelta

import pytest

from audit_pipeline_tests.support import dbt
from audit_pipeline_tests.support.controls import judge, read, said, severities
from audit_pipeline_tests.support.dbt import generic

STAGED, REPS = dbt.model("stg_deals"), dbt.model("reps")
ORDERS, VISITS = dbt.model("fct_orders", STAGED), dbt.model("visits", STAGED)
DBT = {"target": "target"}
UNIQUE, BEFORE = generic("unique", VISITS, "id"), generic("not_null", STAGED, "id")
SOFT = generic("not_null", VISITS, "page", {"severity": "warn"})
FINE = [(UNIQUE, "pass", 0), (SOFT, "pass", 0)]
OUTPUT = {"models": "visits", "reads": read("24h")}


@pytest.mark.parametrize(
    ("results", "run", "expected", "words"),
    [
        (FINE, {}, ["PASS"], "2 dbt tests on visits ran on time, at 2026-11-01 08:30 UTC"),
        (FINE, {"hours_ago": 25}, ["PASS"], ""),
        (FINE, {"hours_ago": 26}, ["FAIL"], "last ran 26 hours ago"),
        ([(UNIQUE, "Fail", 12), FINE[1]], {}, ["FAIL"], "unique(id) on visits fails on 12 rows"),
        ([(UNIQUE, "error"), FINE[1]], {}, ["FAIL"], "could not run"),
        ([FINE[0], (SOFT, "warn", 3)], {}, ["INFO"], "Nobody owns it"),
        ([FINE[0]], {}, ["NOT CHECKED"], "no result for 1 of 2 tests"),
        (
            [(UNIQUE, "success"), (SOFT, "success")],
            {"which": "generate"},
            ["NOT CHECKED"],
            "dbt docs generate",
        ),
        (FINE, {"empty": True}, ["NOT CHECKED"], "dbt build --empty"),
        (
            [(BEFORE, "fail", 1), (UNIQUE, "skipped"), (SOFT, "skipped")],
            {},
            ["NOT CHECKED", "WARN"],
            "dbt skips",
        ),
        ([(UNIQUE, "fail", 2), FINE[1]], {"store_failures": True}, ["FAIL", "WARN"], "the next run replaces"),
        (FINE, {"store_failures": True}, ["PASS"], ""),
    ],
)
def test_results(tmp_path, results, run, expected, words):
    dbt.write_manifest(tmp_path, STAGED, VISITS, UNIQUE, SOFT, BEFORE)
    dbt.write_results(tmp_path, *results, **run)
    findings = judge("OPS-02", tmp_path, OUTPUT, dbt=DBT)
    assert severities(findings) == expected
    assert words in said(findings)
    assert "example.com" not in said(findings)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"models": "visits"}, "NOT CHECKED"),
        (OUTPUT | {"external_checks": {"cron": "0 * * * *"}}, "FAIL"),
        (OUTPUT | {"publish_schedule": "0 */2 * * *"}, "FAIL"),
        (OUTPUT | {"check_schedule": "0 * * * *"}, "PASS"),
        (OUTPUT | {"models": "stg_deals"}, "N/A"),
        (OUTPUT | {"models": "absent"}, "NOT CHECKED"),
    ],
)
def test_when_tests_are_due(tmp_path, output, expected):
    dbt.write_manifest(tmp_path, STAGED, VISITS, UNIQUE, SOFT)
    dbt.write_results(tmp_path, *FINE, hours_ago=5)
    assert severities(judge("OPS-02", tmp_path, output, dbt=DBT)) == [expected]


DEALS = dbt.source("deals", dbt.DAY_LIMIT)


@pytest.mark.parametrize("name", ["sources.json", "freshness.json"])
@pytest.mark.parametrize(
    ("results", "expected", "words"),
    [
        ([(DEALS, "Pass", 2)], ["PASS"], ""),
        ([(DEALS, "Error", 30)], ["WARN"], "crm.deals is stale"),
        ([(DEALS, "pass", 30)], ["NOT CHECKED"], "now past its freshness limit"),
        ([], ["NOT CHECKED"], "its query failed"),
        (None, ["NOT CHECKED"], "run `dbt source freshness`"),
    ],
)
def test_the_freshness_of_the_sources_behind_a_model(tmp_path, name, results, expected, words):
    dbt.write_manifest(tmp_path, DEALS, dbt.model("visits", DEALS), UNIQUE, SOFT)
    dbt.write_results(tmp_path, *FINE)
    if results is not None:
        dbt.write_freshness(tmp_path, *results, name=name)
    findings = judge("OPS-02", tmp_path, OUTPUT, dbt=DBT)
    assert severities(findings) == expected
    assert words in said(findings)


def test_a_project_with_no_tests_needs_no_results(tmp_path):
    dbt.write_manifest(tmp_path, VISITS)
    assert severities(judge("OPS-02", tmp_path, OUTPUT, dbt=DBT)) == ["N/A"]


def test_an_audit_of_a_day_to_come_calls_no_test_overdue(tmp_path):
    dbt.write_manifest(tmp_path, VISITS, UNIQUE, SOFT)
    dbt.write_results(tmp_path, *FINE)
    assert severities(judge("OPS-02", tmp_path, OUTPUT, dbt=DBT, as_of=date(2026, 11, 4))) == ["PASS"]


def test_an_unowned_warning_is_dated_and_counts_after_fourteen_days(tmp_path):
    def night(number, status):
        dbt.write_results(tmp_path, FINE[0], *([(SOFT, status, 3)] if status else []), hours_ago=-24 * number)
        return judge("OPS-02", tmp_path, OUTPUT, dbt=DBT, now=dbt.NOW + timedelta(days=number))[0]

    dbt.write_manifest(tmp_path, VISITS, UNIQUE, SOFT)
    nights = [(0, "warn"), (7, None), (14, "warn"), (15, "warn"), (16, "pass"), (17, "warn")]
    findings = [night(*each) for each in nights]
    assert [f.severity for f in findings] == ["INFO", "NOT CHECKED", "INFO", "WARN", "PASS", "INFO"]
    assert (findings[3].since, findings[5].since) == (date(2026, 11, 1), date(2026, 11, 18))


def test_an_owned_warning_whose_rows_are_archived_passes(tmp_path):
    owned = generic("not_null", VISITS, "page", {"meta": {"owner": "Dana"}, "store_failures": True})
    dbt.write_manifest(tmp_path, VISITS, owned)
    dbt.write_results(tmp_path, (owned, "warn", 3))
    later = dbt.NOW + timedelta(hours=2)
    findings = judge("OPS-02", tmp_path, OUTPUT, dbt=DBT | {"failure_archive": "vault.failures"}, now=later)
    assert severities(findings) == ["PASS", "PASS"]
    assert "Dana owns it, and it began on 2026-11-01" in said(findings)


@pytest.mark.parametrize(
    ("results", "expected", "words"),
    [
        ([("fail", 1)], ["FAIL"], "unit test adds_up on visits fails."),
        ([("pass", 0)], ["PASS"], "1 dbt test on visits"),
        ([], ["PASS"], "1 dbt test on visits"),
    ],
)
def test_a_unit_test_counts_only_when_it_fails(tmp_path, results, expected, words):
    unit = dbt.unit("adds_up", VISITS)
    dbt.write_manifest(tmp_path, VISITS, UNIQUE, unit)
    dbt.write_results(tmp_path, (UNIQUE, "pass", 0), *((unit, *result) for result in results))
    findings = judge("OPS-02", tmp_path, OUTPUT, dbt=DBT)
    assert severities(findings) == expected
    assert words in said(findings)


def test_tests_on_a_sample_do_not_pass(tmp_path):
    dbt.write_manifest(tmp_path, VISITS, UNIQUE)
    dbt.write_results(tmp_path, (UNIQUE, "pass", 0), sample={"start": "2026-10-29", "end": "2026-11-01"})
    findings = judge("OPS-02", tmp_path, OUTPUT, dbt=DBT)
    assert severities(findings) == ["NOT CHECKED"]
    assert "`dbt build --sample` left no result" in said(findings)
