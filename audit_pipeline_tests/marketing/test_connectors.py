"""Each connector's descriptor, and its statement as BigQuery receives it."""

import re
from types import SimpleNamespace
from typing import get_args

import pytest

from audit_pipeline.marketing.ads.connectors import PLATFORMS, Platform, report
from audit_pipeline.marketing.ads.spend import prepare_spend
from audit_pipeline.marketing.crm.sources import prepare_crm
from audit_pipeline.marketing.crm.systems import CRM_SYSTEMS
from audit_pipeline.project.config.marketing import Ads, AdsType, Crm
from audit_pipeline.project.config.systems_of_record import SystemOfRecord
from audit_pipeline.systems_of_record.books import prepare_books
from audit_pipeline.warehouses.base import Column, Table
from audit_pipeline.warehouses.dataset import Dataset
from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline_tests.support.marketing import OCTOBER, SPAN
from audit_pipeline_tests.support.snapshots import assert_snapshot

PLACE = {"warehouse": "prod", "dataset": "raw"}
ADS = {
    "google_ads": {
        "campaign_stats": "date:date customer_id id cost_micros",
        "campaign_history": "id customer_id name updated_at:timestamp _fivetran_active:boolean",
        "account_history": "id currency_code time_zone updated_at:timestamp",
    },
    "meta": {
        "basic_ad": "date:date account_id ad_id spend",
        "ad_history": "id campaign_id updated_time:timestamp",
        "campaign_history": "id account_id name updated_time:timestamp",
    },
}
CRM = {
    "hubspot": {
        "contact": "id property_createdate:timestamp property_hs_analytics_source "
        "property_hs_merged_object_ids property_hs_calculated_merged_vids _fivetran_deleted:boolean",
        "contact_form_submission": "contact_id timestamp:timestamp",
        "contact_property_history": "contact_id name value source timestamp:timestamp",
        "deal": "deal_id property_createdate:timestamp property_hs_analytics_source",
        "deal_contact": "deal_id contact_id",
    },
    "salesforce": {
        "lead": "id created_date:timestamp lead_source converted_opportunity_id is_deleted:boolean",
        "lead_history": "lead_id field old_value new_value created_date:timestamp created_by_id",
        "opportunity": "id created_date:timestamp lead_source",
    },
}


def described(**headers):
    """A BigQuery dataset that has metadata only. A column is text unless it is written `name:type`."""
    tables = {name: Table(name, ("shop", "raw", name)) for name in headers}

    def columns(table):
        pairs = (f"{column}:text".split(":")[:2] for column in headers[table.name].split())
        return {name: Column(name, type_) for name, type_ in pairs}

    warehouse, only = SimpleNamespace(dialect="bigquery"), next(iter(tables.values()))
    return SimpleNamespace(warehouse=warehouse, tables=tables, columns=columns, only_table=lambda: only)


def assert_statement(name, prepared):
    [select] = prepared.selects
    # The patterns for personal values are long, and have tests of their own.
    redaction = r"(?s)CASE WHEN CASE WHEN REGEXP_CONTAINS.*? THEN '\[redacted\]' ELSE (\w+) END"
    sql = re.sub(redaction, r"redacted(\1)", select.statement.sql)
    assert_snapshot(f"connectors/{name}.sql", sql)


@pytest.mark.parametrize("name", ADS)
def test_an_ad_platforms_statement(name):
    assert_statement(
        name, prepare_spend(described(**ADS[name]), name, Ads(type=name, **PLACE), OCTOBER, SPAN)
    )


def test_a_mapped_tables_statement():
    dataset = described(
        costs="date_start:date date_stop:date ad_id name spend _airbyte_extracted_at:timestamp"
    )
    ads = Ads(type="table", columns={"date": "date_start", "campaign": "name"}, **PLACE)
    assert_statement("mapped_spend", prepare_spend(dataset, "ads", ads, OCTOBER, SPAN))


@pytest.mark.parametrize("name", CRM_SYSTEMS)
def test_a_crms_statement(name):
    assert_statement(name, prepare_crm(described(**CRM[name]), Crm(type=name, **PLACE), OCTOBER, SPAN))


def test_stripes_statement():
    dataset = described(charge="id created:timestamp status livemode:boolean amount:integer currency")
    system = SystemOfRecord(type="stripe", event="purchase", route="server", key="id", **PLACE)
    assert_statement("stripe", prepare_books(dataset, system, OCTOBER, "UTC", "salt"))


def test_the_statement_around_a_users_query(tmp_path):
    path = tmp_path / "orders.sql"
    path.write_text("SELECT id FROM shop.orders WHERE day BETWEEN :start_date AND :end_date")
    system = SystemOfRecord(type="sql", event="purchase", route="server", key="id", sql=path, **PLACE)
    assert_statement("user_query", prepare_books(described(orders=""), system, OCTOBER, "UTC", "salt"))


def test_audit_yaml_accepts_the_types_that_have_a_descriptor():
    assert set(get_args(AdsType)) == {*PLATFORMS, "table"}
    assert set(get_args(Crm.model_fields["type"].annotation)) == set(CRM_SYSTEMS)


def test_a_new_platform_needs_no_sql(tmp_path, monkeypatch):
    layout = report("campaign_report", day="stat_day", amount="cost", campaign_id="campaign_id")
    monkeypatch.setitem(PLATFORMS, "tiktok", Platform((layout,), ("tiktok_ads",), sources="tiktok"))
    (tmp_path / "tiktok_ads_campaign_report.csv").write_text(
        "stat_day,campaign_id,cost\n2026-10-01,7,1.5\n2026-10-02,7,2\n2026-10-29,7,9\n"
    )
    (tmp_path / "campaign_history.csv").write_text("campaign_id,campaign_name\n7,Launch\n")
    ads = Ads(type="meta", files=str(tmp_path / "*.csv")).model_copy(update={"type": "tiktok"})
    [line] = prepare_spend(Dataset(DuckDB(), ads), "tiktok", ads, OCTOBER, SPAN).execute().campaigns
    assert (line.campaign_id, line.name, line.amount) == ("7", "Launch", 3.5)
