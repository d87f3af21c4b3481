"""OPS-05: schema changes and new values handled."""

from datetime import date

import pyarrow as pa
import pytest

from audit_pipeline_tests.support import dbt
from audit_pipeline_tests.support.control_tables import reading, table, write_csv
from audit_pipeline_tests.support.controls import controls, judge, read, said, severities

IN_WINDOW, BEFORE_WINDOW = date(2026, 10, 1), date(2026, 9, 30)
SETTLED = {"reads": read(), "reads_raw_tables": True}
POLICY = {"crm": "Allow columns"}


def test_q19_names_new_values_and_redacts_personal_ones(tmp_path, loader):
    rows = [("closedwon", "Won", IN_WINDOW)] * 90 + [("pilot", "Other", IN_WINDOW)] * 5
    rows += [("ada@example.com", None, IN_WINDOW)] * 2 + [(None, None, IN_WINDOW)] * 2
    rows += [("other", "Other", IN_WINDOW), ("legacy", "Other", BEFORE_WINDOW)]
    loader.load("deals", table("stage_id stage day", *rows))
    output = reading(loader, "deals", dated_by="day") | {
        "categories": {"column": "stage", "raw_column": "stage_id"}
    }
    finding = judge("OPS-05", tmp_path, output, warehouses={"prod": loader.config})[0]
    assert (finding.severity, finding.property, finding.affected, finding.denominator) == (
        "FAIL",
        "stage",
        7,
        100,
    )
    assert finding.message.endswith('Among them: "pilot" (5) and "[redacted]" (2).')


@pytest.mark.parametrize(("category", "unmapped"), [({}, 2), ({"values": ["Won", "Other"]}, 3)])
def test_q19_without_a_raw_column(tmp_path, loader, category, unmapped):
    loader.load("deals", pa.table({"stage": ["Won", "Won", "Other", None, "pilot", "trial"]}))
    output = reading(loader, "deals") | {"categories": {"column": "stage"} | category}
    finding = judge("OPS-05", tmp_path, output, warehouses={"prod": loader.config})[0]
    assert (finding.affected, finding.denominator) == (unmapped, 6)


@pytest.mark.parametrize(
    ("counts", "category", "expected", "words"),
    [
        ({"1,won": 99, "1,other": 1}, {}, ["PASS", "PASS"], "1 of 100 rows"),
        ({"1,won": 98, "1, OTHER": 1, "1,": 1}, {}, ["FAIL"], "blank (1)"),
        ({"1,won": 9, "1,other": 1}, {}, ["WARN"], "(10%)"),
        ({"1,won": 90, "1,misc": 10}, {"unmapped": "Misc"}, ["FAIL"], '"misc" (10)'),
        ({"1,won": 90, "1,other": 10}, {"values": ["Won", "Other"]}, ["PASS", "PASS"], "0 of 100"),
        ({"1,won": 90, "1,pilot": 10}, {"values": ["Won"]}, ["FAIL"], '"pilot" (10)'),
        ({}, {}, ["NOT CHECKED"], "has no rows"),
        ({"1,won": 1}, {"column": "stag"}, ["NOT CHECKED"], "has the column stag."),
    ],
)
def test_the_unmapped_share(tmp_path, counts, category, expected, words):
    write_csv(tmp_path, "id,stage", counts)
    output = SETTLED | {"categories": {"column": "stage"} | category}
    findings = judge("OPS-05", tmp_path, output, schema_changes=POLICY)
    assert severities(findings) == expected
    assert words in said(findings)


@pytest.mark.parametrize(("withhold", "named"), [(False, ["pilot"]), (True, [])])
def test_rare_values_among_many_stay_in_the_warehouse(tmp_path, withhold, named):
    write_csv(tmp_path, "raw,stage", {f"Person {n},other": 1 for n in range(60)} | {"pilot,other": 40})
    output = SETTLED | {"categories": {"column": "stage", "raw_column": "raw"}}
    with controls(tmp_path, output, privacy={"withhold_values": withhold}) as evidence:
        [(_, counts)] = evidence.categories
    assert (counts.unmapped_rows, [value for value, _ in counts.values]) == (100, named)


DEALS = dbt.source("deals")
NAMED, STARRED = dbt.model("stg_deals", DEALS), dbt.model("stg_deals", DEALS, sql="select * from deals")
WON = dbt.model("won", NAMED, sql="select * from stg_deals")
WATCHED = dbt.generic("accepted_values", NAMED, "deal_stage")


@pytest.mark.parametrize(
    ("nodes", "policies", "expected", "words"),
    [
        ([NAMED, WATCHED], POLICY, "PASS", ""),
        (
            [NAMED, dbt.generic("elementary.dimension_anomalies", WON, dimensions=["deal_stage"])],
            POLICY,
            "PASS",
            "",
        ),
        ([NAMED], POLICY, "WARN", "Nothing watches deal_stage"),
        ([STARRED, WATCHED], POLICY, "WARN", "straight through stg_deals."),
        ([NAMED, WATCHED], {"ads": "block_all"}, "NOT CHECKED", "recorded for crm."),
    ],
)
def test_monitors_staging_and_policies(tmp_path, nodes, policies, expected, words):
    write_csv(tmp_path, "id,deal_stage", {"1,won": 1})
    dbt.write_manifest(tmp_path, DEALS, WON, *nodes)
    findings = judge("OPS-05", tmp_path, {"reads": read(), "models": "won"}, dbt={}, schema_changes=policies)
    assert severities(findings) == [expected]
    assert words in said(findings)


@pytest.mark.parametrize(("is_raw", "expected"), [(True, "WARN"), (False, "NOT CHECKED")])
def test_a_category_is_not_called_unwatched_while_the_tests_cannot_be_seen(tmp_path, is_raw, expected):
    write_csv(tmp_path, "id,channel", {"1,paid": 1})
    findings = judge("OPS-05", tmp_path, {"reads": read(), "reads_raw_tables": is_raw})
    assert [finding.severity for finding in findings if finding.property == "channel"] == [expected]
