"""The sample tables of Fivetran's dbt packages. The expected totals were counted with Python's csv module."""

from datetime import date

import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.marketing.ads.conversions import prepare_conversions
from audit_pipeline.marketing.ads.spend import prepare_spend
from audit_pipeline.marketing.crm.sources import prepare_crm
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.marketing import Ads, Crm
from audit_pipeline.project.config.systems_of_record import SystemOfRecord
from audit_pipeline.systems_of_record.books import prepare_books
from audit_pipeline.warehouses.dataset import Dataset
from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline_tests.support.samples import SAMPLES, needs_samples

EVER = Period(date(2015, 1, 1), date(2025, 1, 1))
pytestmark = needs_samples


def at(folder, section, **settings):
    config = section(files=str(SAMPLES / "fivetran" / folder / "*.csv"), **settings)
    return Dataset(DuckDB(), config), config


@pytest.mark.parametrize(
    ("folder", "kind", "total", "currency"),
    [
        ("google_ads", "google_ads", 231.33, "USD"),
        ("facebook_ads", "meta", 643.63, None),
        ("linkedin", "linkedin", 530.62, "USD"),
        ("microsoft_ads", "microsoft_ads", 946.34, "USD"),
    ],
)
def test_spend(folder, kind, total, currency):
    dataset, ads = at(folder, Ads, type=kind)
    lines = prepare_spend(dataset, kind, ads, EVER, EVER).execute().campaigns
    assert sum(line.amount for line in lines) == pytest.approx(total)
    assert {line.currency for line in lines} == {currency}


@pytest.mark.parametrize(
    ("kind", "totals"),
    [
        ("google_ads", {"conversions": 0}),
        ("linkedin", {"external_website_conversions": 0, "one_click_leads": 0}),
        ("microsoft_ads", {"conversions": 1, "all_conversions": 3}),
    ],
)
def test_conversions(kind, totals):
    dataset, ads = at(kind, Ads, type=kind)
    counts = prepare_conversions(dataset, kind, ads, EVER, EVER).execute().counts
    assert {name: sum(row.amount for row in rows) for name, rows in counts.items()} == totals


def test_hubspot():
    with pytest.raises(SourceError, match="hs_analytics_source"):  # the sample has no original source
        prepare_crm(*at("hubspot", Crm, type="hubspot"), EVER, EVER).execute()
    stand_ins = {"source_property": "jobtitle", "web_form_property": "first_conversion_date"}
    crm = prepare_crm(*at("hubspot", Crm, type="hubspot", **stand_ins), EVER, EVER).execute()
    assert (crm.contacts.total.total, crm.contacts.unknown.total, crm.deals.total.total) == (19, 19, 44)


def test_salesforce():
    crm = prepare_crm(*at("salesforce", Crm, type="salesforce"), EVER, EVER).execute()
    assert (crm.contacts.total.total, crm.contacts.unknown.total, crm.deals.total.total) == (1, 1, 0)


@pytest.mark.parametrize(
    ("settings", "count", "total"),
    [
        ({"object": "charge"}, 0, 0),  # all 16 failed
        ({"object": "refund", "key": "id"}, 4, 23914.21),
        ({"object": "invoice", "date": "period_start"}, 1, 10),
    ],
)
def test_stripe(settings, count, total):
    system = at("stripe", SystemOfRecord, type="stripe", event="purchase", route="server", **settings)
    found = prepare_books(*system, EVER, "UTC", "salt").execute()
    assert (found.count(EVER), round(sum(record.amount for record in found.records), 2)) == (count, total)
