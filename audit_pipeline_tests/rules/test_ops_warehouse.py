"""OPS-05 with Q19, and OPS-08 with Q21, Q22a and Q22b."""

import hashlib
from datetime import date

import pyarrow as pa
import pytest

from audit_pipeline.outputs.controls import restricted
from audit_pipeline.outputs.controls.registers import Grant, read_access_lists
from audit_pipeline.rules.catalog import rules_for
from audit_pipeline.rules.runner import run_rule
from audit_pipeline_tests.support import dbt
from audit_pipeline_tests.support.controls import controls, judge, read, said, severities

IN_WINDOW, BEFORE_WINDOW = date(2026, 10, 1), date(2026, 9, 30)
HASH = hashlib.sha256(b"ada@example.com").hexdigest()
SETTLED = {"reads": read(), "reads_raw_tables": True}
POLICY = {"crm": "Allow columns"}
only_duckdb = pytest.mark.parametrize("loader", ["duckdb"], indirect=True)


def table(columns, *rows):
    return pa.table(dict(zip(columns.split(), zip(*rows, strict=True), strict=True)))


def reading(loader, name, **settings):
    return {"reads": {"warehouse": "prod", "table": f"{loader.dataset}.{name}"} | settings}


def write_csv(folder, header, counts):
    lines = [line for line, times in counts.items() for _ in range(times)]
    (folder / "conversions.csv").write_text("\n".join([header, *lines]))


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


def test_q22_counts_raw_values_in_flagged_columns_and_failure_tables(tmp_path, loader):
    leads = table(
        "email email_sha256 first_name phone has_email notes day",
        ("Ada@Example.com", HASH, "Ada", 4155550123, True, "x", IN_WINDOW),
        (HASH, "grace@example.com", "N/A", 0, True, "x", IN_WINDOW),
        (None, None, HASH, None, False, "x", IN_WINDOW),
        ("old@example.com", None, "Old", 4155550199, True, "x", BEFORE_WINDOW),
    )
    loader.load("leads", leads)
    failures = table("unique_field n_records", ("ada@example.com", 2), ("42", 2))
    loader.load("unique_leads_email", failures, dataset=f"{loader.dataset}_dbt_test__audit")
    (tmp_path / "access.csv").write_text(f"dataset,role\n{loader.dataset}_dbt_test__audit,PUBLIC\n")
    output = reading(loader, "leads", dated_by="day")
    findings = judge(
        "OPS-08", tmp_path, output, warehouses={"prod": loader.config}, access_lists="access.csv"
    )
    assert {f.property.lower(): (f.severity, f.affected, f.denominator) for f in findings} == {
        "email": ("NOT CHECKED", 1, 3),
        "email_sha256": ("NOT CHECKED", 1, 3),
        "first_name": ("NOT CHECKED", 1, 3),
        "phone": ("NOT CHECKED", 1, 3),
        "unique_field": ("FAIL", 1, 2),
    }
    assert "example.com" not in repr(findings).lower()
    assert not any("notes" in sql.lower() or "has_email" in sql.lower() for sql in loader.statements)


@pytest.mark.parametrize(
    ("email", "access", "kind", "expected"),
    [
        ("ada@example.com", "conversions,all users,,", "activation", ["FAIL"]),
        (
            "ada@example.com",
            "conversions,crm_admin,,policy 7\nconversions,bi,yes,policy 7",
            "activation",
            ["FAIL"],
        ),
        ("ada@example.com", "conversions,crm_admin,,TBD", "activation", ["WARN"]),
        ("ada@example.com", "conversions,crm_admin,,policy 7", "activation", ["PASS", "PASS"]),
        ("ada@example.com", "other,all users,,", "activation", ["NOT CHECKED"]),
        (HASH, "conversions,all users,,", "activation", ["PASS"]),
        (HASH, "conversions,all users,,", "dashboard", ["INFO"]),
        (HASH, "", "activation", ["NOT CHECKED"]),
    ],
)
def test_who_can_read_it(tmp_path, email, access, kind, expected):
    write_csv(tmp_path, "id,email", {f"1,{email}": 1})
    (tmp_path / "access.csv").write_text(f"dataset,role,broad,documentation\n{access}\n")
    assert (
        severities(judge("OPS-08", tmp_path, {"reads": read(), "kind": kind}, access_lists="access.csv"))
        == expected
    )


@only_duckdb
def test_failure_tables_are_searched_unless_another_output_answers_for_them(tmp_path, loader):
    won, lost = dbt.model("won"), dbt.model("lost")
    elsewhere = dbt.generic("not_null", won, "id") | {"schema": "checks"}
    models = [won, lost, dbt.model("unused")]
    dbt.write_manifest(tmp_path, *models, *(dbt.generic("unique", each, "id") for each in models), elsewhere)
    loader.load("won", table("id", (1,)))
    for name in ("unique_won_id", "unique_lost_id", "unique_unused_id", "given_up"):
        loader.load(name, table("id", (1,)), dataset="marts_dbt_test__audit")
    for name in ("not_null_won_id", "a_mart"):
        loader.load(name, table("id", (1,)), dataset="checks")
    (tmp_path / "access.csv").write_text(
        f"dataset,role\n{loader.dataset},bi\nchecks,dev\nmarts_dbt_test__audit,everyone"
    )
    settings = {"dbt": {}, "warehouses": {"prod": loader.config}, "access_lists": "access.csv"}
    settings["outputs"] = {"upload": reading(loader, "won"), "board": {"models": "lost"}}
    settings["outputs"]["upload"]["models"] = "won"
    with controls(tmp_path, **settings) as evidence:
        found = {table.path[-1] for table in evidence.personal_data.tables if table.is_failure_table}
    assert found == {"unique_won_id", "unique_unused_id", "given_up", "not_null_won_id"}
    [finding] = judge("OPS-08", tmp_path, **settings)
    assert (finding.severity, finding.affected) == ("WARN", 3)


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
def test_an_empty_failure_table_costs_no_query(tmp_path, loader):
    loader.load("won", table("id", (1,)))
    empty = table("unique_field", ("x",)).slice(0, 0)
    loader.load("unique_won_id", empty, dataset=f"{loader.dataset}_dbt_test__audit")
    with controls(tmp_path, reading(loader, "won"), warehouses={"prod": loader.config}) as evidence:
        assert [found.is_failure_table for found in evidence.personal_data.tables] == [False, True]
    assert not any("unique_won_id" in sql for sql in loader.statements)


@pytest.mark.parametrize("day", ["10/15/2026", "10/04/26", "15 Oct 2026", ""])
def test_a_row_whose_date_cannot_be_read_is_searched(tmp_path, day):
    write_csv(tmp_path, "day,email", {f"{day},ada@example.com": 1})
    (tmp_path / "access.csv").write_text("dataset,role\nconversions,PUBLIC")
    output = {"marts": {"files": "conversions.csv", "dated_by": "day"}}
    [finding] = judge("OPS-08", tmp_path, output, access_lists="access.csv")
    assert (finding.severity, finding.affected) == ("FAIL", 1)


def test_a_pass_says_which_rows_it_left_unread(tmp_path):
    write_csv(tmp_path, "day,email", {f"{IN_WINDOW},{HASH}": 1, f"{BEFORE_WINDOW},ada@example.com": 1})
    (tmp_path / "access.csv").write_text("dataset,role\nconversions,PUBLIC")
    output = {"marts": {"files": "conversions.csv", "dated_by": "day"}}
    [finding] = judge("OPS-08", tmp_path, output, access_lists="access.csv")
    assert finding.severity == "PASS"
    assert finding.message.endswith("Rows before 2026-10-01 were not read in conversions.")


@only_duckdb
def test_what_a_search_of_a_dataset_could_not_count_is_not_checked(tmp_path, loader, monkeypatch):
    monkeypatch.setattr(restricted, "MOST_TABLES", 2)
    loader.load("a_nested", pa.table({"people": [[{"email": "ada@example.com"}]]}))
    loader.load("b_old", table("email day", ("ada@example.com", BEFORE_WINDOW)))
    loader.load("c_beyond", table("id", (1,)))
    (tmp_path / "access.csv").write_text(f"dataset,role\n{loader.dataset},PUBLIC")
    output = {"marts": {"warehouse": "prod", "dataset": loader.dataset, "dated_by": "day"}}
    findings = judge(
        "OPS-08", tmp_path, output, warehouses={"prod": loader.config}, access_lists="access.csv"
    )
    assert severities(findings) == ["NOT CHECKED"] * 3
    assert all(
        words in said(findings) for words in ("people.email", "no rows since 2026-10-01", "limit of 2")
    )


@pytest.mark.parametrize(("has_table", "faults"), [(True, 0), (False, 1)])
def test_a_plain_output_gets_a_row_from_every_control_and_no_unearned_pass(tmp_path, has_table, faults):
    if has_table:
        write_csv(tmp_path, "id", {"1": 1})
    with controls(tmp_path, {"owner": "growth", "reads": read()}) as evidence:
        rules = rules_for(type(evidence), "upload", evidence.config)
        found = {rule.code[-1]: set(severities(run_rule(rule, evidence))) for rule in rules}
        assert len(evidence.faults()) == faults
    assert found == {digit: {"WARN" if digit in "67" else "NOT CHECKED"} for digit in "1235678"}


@pytest.mark.parametrize(
    ("role", "is_broad"),
    [
        *((role, True) for role in ("allUsers", "allAuthenticatedUsers", "PUBLIC", "domain:acme.com")),
        *(
            (role, True)
            for role in ("group:all@acme.com", "ALL_EMPLOYEES", "agency_readers", "projectReaders")
        ),
        *(
            (role, False)
            for role in ("CRM_ADMIN", "user:marshall@acme.com", "user:ana@company.com", "publisher")
        ),
    ],
)
def test_roles_that_are_broad_by_their_name(tmp_path, role, is_broad):
    (tmp_path / "grants.csv").write_text(f'privilege,name,grantee_name\nUSAGE,"""DB"".MARTS",{role}')
    assert read_access_lists(tmp_path / "grants.csv") == [Grant("db.marts", role, is_broad, False)]


@pytest.mark.parametrize(
    ("given", "covers"),
    [
        *((given, True) for given in ("marts", "acme.marts", "marts.leads", "acme.marts.leads")),
        *((given, True) for given in ("*", "acme.*", "marts.*", "acme.marts.*")),
        *((given, False) for given in ("leads", "dev.marts", "marts.deals", "acme", "dev.*", "acme.raw.*")),
    ],
)
def test_which_tables_a_grant_covers(given, covers):
    assert Grant(given, "bi", False, False).covers(("ACME", "MARTS", "LEADS")) == covers


@pytest.mark.parametrize(
    "text",
    [
        "dataset,table,role\nmarts,,bi\nmarts,Leads,bi",
        "object_catalog,object_schema,object_name,grantee\nacme,null,marts,bi\nacme,marts,leads,bi",
    ],
)
def test_a_grant_on_one_table_named_in_two_columns(tmp_path, text):
    (tmp_path / "grants.csv").write_text(text)
    assert [grant.dataset for grant in read_access_lists(tmp_path / "grants.csv")] == ["marts", "marts.leads"]
