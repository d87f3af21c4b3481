"""OPS-08: restricted data kept out of shared marts and failure tables."""

import hashlib
from datetime import date

import pyarrow as pa
import pytest

from audit_pipeline.outputs.controls import personal_data as restricted
from audit_pipeline.outputs.controls.registers import Grant, read_access_lists
from audit_pipeline.project.plan.personal import holds_peoples_names
from audit_pipeline_tests.support import dbt
from audit_pipeline_tests.support.control_tables import reading, table, write_csv
from audit_pipeline_tests.support.controls import controls, judge, read, said, severities


@pytest.mark.parametrize(
    ("table", "columns", "expected"),
    [
        ("upload", "lead_name shipping_name billingName", "lead_name shipping_name billingName"),
        ("leads", "campaign_name lead_source_name shipping_method_name lead_name_sha256", ""),
        ("salesforce__contact", "name", "name"),
        ("dim_account_contacts", "name", "name"),
        ("products", "name", ""),
        ("customer_segments", "name", ""),
        ("stores", "name email", ""),
        ("upload", "name email_sha256", "name"),
        ("upload", "name", ""),
    ],
)
def test_name_columns(table, columns, expected):
    found = [name for name in columns.split() if holds_peoples_names(name, table, columns.split())]
    assert found == expected.split()


@pytest.mark.parametrize(
    ("text", "severity", "words"),
    [
        ("id,lead_name\n1,Ada\n", "FAIL", "lead_name of conversions"),
        ("id,lead_name\n1,n/a\n", "PASS", "the values of lead_name were read"),
        ("id,stage\n1,won\n", "PASS", "Of 2 columns in conversions, none is named like personal data"),
        ("id,lead_name\n", "NOT CHECKED", "has no rows"),
    ],
)
def test_a_pass_names_what_was_looked_at(tmp_path, text, severity, words):
    (tmp_path / "conversions.csv").write_text(text)
    (tmp_path / "access.csv").write_text("dataset,role\n*,all users\n")
    [finding] = judge("OPS-08", tmp_path, {"reads": read()}, access_lists="access.csv")
    assert finding.severity == severity and words in finding.message


IN_WINDOW, BEFORE_WINDOW = date(2026, 10, 1), date(2026, 9, 30)
HASH = hashlib.sha256(b"ada@example.com").hexdigest()
only_duckdb = pytest.mark.parametrize("loader", ["duckdb"], indirect=True)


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
