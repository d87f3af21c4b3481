"""Q18, Q16 and SRC-05's statement, on every warehouse."""

import json
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.marketing.ads.meta_windows import RemovedWindow, prepare_meta_reports
from audit_pipeline.marketing.ads.spend import prepare_spend
from audit_pipeline.marketing.channels.warehouse_channels import Labelled, prepare_model
from audit_pipeline.project.config.marketing import Ads, ChannelModel
from audit_pipeline.warehouses.dataset import Dataset
from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline_tests.support.marketing import OCTOBER, SPAN, at, load, placed

FIRST, LAST, BEFORE, AFTER = date(2026, 10, 1), date(2026, 10, 28), date(2026, 9, 30), date(2026, 10, 29)
BIG = 120_210_000_000_000_001
on_duckdb = pytest.mark.parametrize("loader", ["duckdb"], indirect=True)


def spend(loader, **settings):
    dataset, ads = placed(loader, Ads, **settings)
    return sorted(
        prepare_spend(dataset, "ads", ads, OCTOBER, SPAN).execute().campaigns, key=lambda line: -line.amount
    )


def figures(lines):
    return [(line.campaign_id, line.name, line.amount, line.currency) for line in lines]


def test_google_ads_versions_do_not_multiply_spend(loader):
    load(
        loader, "campaign_stats", "date customer_id id cost_micros",
        (FIRST, 1, 111, 60_000_000), (LAST, 1, 111, 40_500_000), (BEFORE, 1, 111, 7), (AFTER, 1, 111, 7),
        (FIRST, 2, 222, 30_000_000), (FIRST, 1, 333, 2_000_000), (FIRST, 1, 444, 0),
    )  # fmt: skip
    load(
        loader, "campaign_history", "id customer_id name updated_at _fivetran_active",
        (111, 1, "Aged", at(1), False), (111, 1, "Brand", at(1), True),
        (222, 2, "For ann@example.com", at(1), True),
    )  # fmt: skip
    load(
        loader, "account_history", "id currency_code time_zone updated_at",
        (1, "USD", "UTC", at(1)), (1, "USD", "America/Chicago", at(2)), (2, "EUR", "Europe/Paris", at(1)),
    )  # fmt: skip
    lines = spend(loader, type="google_ads")
    assert figures(lines) == [
        ("111", "Brand", 100.5, "USD"),
        ("222", "[redacted]", 30, "EUR"),
        ("333", None, 2, "USD"),
    ]
    assert (lines[0].other_names, lines[0].time_zone) == ({"Aged"}, "America/Chicago")


def test_a_data_transfer_is_read_once_beside_its_view(loader):
    for prefix in ("p_ads", "ads"):
        load(
            loader, f"{prefix}_CampaignBasicStats_123",
            "segments_date _DATA_DATE customer_id campaign_id metrics_cost_micros",
            (FIRST, FIRST, 123, 9, 5_000_000), (AFTER, AFTER, 123, 9, 1_000_000),
        )  # fmt: skip
        load(
            loader, f"{prefix}_Campaign_123", "_DATA_DATE customer_id campaign_id campaign_name",
            (FIRST, 123, 9, "Autumn"), (AFTER, 123, 9, "Winter"),
        )  # fmt: skip
    load(loader, "ads_Customer_123", "_DATA_DATE customer_id customer_currency_code", (FIRST, 123, "GBP"))
    assert figures(spend(loader, type="google_ads")) == [("9", "Winter", 5, "GBP")]


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
def test_a_data_transfer_without_views_is_bounded_by_partition(loader):
    options = {"partition_by": "_PARTITIONTIME"}
    header = "_PARTITIONTIME segments_date campaign_id metrics_cost_micros"
    load(loader, "p_ads_CampaignBasicStats_1", header, (at(1, 0), FIRST, 9, 5_000_000), **options)
    load(
        loader,
        "p_ads_Campaign_1",
        "_PARTITIONTIME campaign_id campaign_name",
        (at(1, 0), 9, "Autumn"),
        **options,
    )
    assert figures(spend(loader, type="google_ads", currency="usd")) == [("9", "Autumn", 5, "USD")]


def test_meta_reaches_campaigns_through_ads_and_keeps_long_ids(loader):
    load(
        loader, "basic_ad", "date account_id ad_id spend",
        (FIRST, 7, "1", 10.25), (LAST, 7, "2", 5.0), (LAST, 7, "3", 1.0),
    )  # fmt: skip
    load(
        loader, "ad_history", "id campaign_id updated_time", (1, BIG, at(1)), (1, BIG, at(2)), (2, BIG, at(1))
    )
    load(loader, "campaign_history", "id account_id name updated_time", (BIG, 7, "Retargeting", at(1)))
    load(loader, "account_history", "id currency _fivetran_synced", (7, "SEK", at(1)), (7, "SEK", at(2)))
    assert figures(spend(loader, type="meta")) == [
        (str(BIG), "Retargeting", 15.25, "SEK"),
        (None, None, 1, "SEK"),
    ]


def test_linkedin_finds_its_account_through_the_campaign(loader):
    load(
        loader, "ad_analytics_by_campaign", "day campaign_id cost_in_local_currency cost_in_usd",
        (at(28, 0), 5, Decimal("12.50"), 99.0), (at(29, 0), 5, Decimal("1.00"), 99.0),
    )  # fmt: skip
    load(loader, "campaign_history", "id account_id name last_modified_time", (5, 8, "ABM", at(1)))
    load(loader, "account_history", "id currency last_modified_time", (8, "CAD", at(1)))
    assert figures(spend(loader, type="linkedin")) == [("5", "ABM", 12.5, "CAD")]


def test_microsoft_adds_up_devices(loader):
    load(
        loader, "campaign_performance_daily_report", "date account_id campaign_id currency_code spend",
        (FIRST, 1, 4, "USD", 1.5), (FIRST, 1, 4, "USD", 2.0),
    )  # fmt: skip
    load(loader, "campaign_history", "id name modified_time", (4, "New", at(2)), (4, "Old", at(1)))
    assert figures(spend(loader, type="microsoft_ads")) == [("4", "New", 3.5, "USD")]


def test_any_table_can_be_mapped(loader):
    load(
        loader, "costs", "date_day network cid title micros",
        ("2026-10-01", "tiktok", 11.0, "Launch", "2000000"), ("20261028", "tiktok", 11.0, "Launch", "500000"),
        ("2026-10-29", "tiktok", 11.0, "Launch", "9"),
    )  # fmt: skip
    columns = {
        "date": "date_day",
        "spend": "micros",
        "campaign_id": "cid",
        "campaign": "title",
        "platform": "network",
    }
    [line] = spend(loader, type="table", table="costs", columns=columns, micros=True)
    assert (line.platform, *figures([line])[0]) == ("tiktok", "11", "Launch", 2.5, None)


@on_duckdb
@pytest.mark.parametrize(
    "row", [("2026-10-01", "a", "$1,200"), ("2026-10-01", "a", "NaN"), ("1 Oct", "a", "3"), (None, "a", "3")]
)
def test_spend_that_cannot_be_read_is_never_dropped(loader, row):
    load(loader, "costs", "date name spend", row, ("2026-10-02", "a", "4"))
    with pytest.raises(SourceError, match="cannot be read in 1 of its rows"):
        spend(loader, type="table", table="costs", columns={"campaign": "name"})


@pytest.mark.parametrize("row", ["2026-10-01,1.2021E+17", "10/04/2026,1", "10/04/26,1", "10/4/26 0:00,1"])
def test_an_id_or_a_date_that_a_spreadsheet_rewrote_is_refused(tmp_path, row):
    (tmp_path / "basic_campaign.csv").write_text(f"date,campaign_id,spend\n{row},3\n")
    (tmp_path / "campaign_history.csv").write_text("id,name\n1,a\n")
    ads = Ads(type="meta", files=str(tmp_path / "*.csv"))
    with pytest.raises(SourceError, match=r"dates as 2026-10-28.*IDs with all their digits"):
        prepare_spend(Dataset(DuckDB(), ads), "ads", ads, OCTOBER, SPAN).execute()


@on_duckdb
def test_a_missing_table_or_column_is_named(loader):
    load(loader, "campaign_history", "id name", (1, "a"))
    with pytest.raises(SourceError, match="no table campaign_stats"):
        spend(loader, type="google_ads")
    load(loader, "campaign_stats", "date id", (FIRST, 1))
    with pytest.raises(SourceError, match="no column cost_micros"):
        spend(loader, type="google_ads")


def mapped(loader, **columns):
    place = placed(loader, Ads, type="table", table="costs", columns={"campaign": "name"} | columns)
    return prepare_spend(place[0], "ads", place[1], OCTOBER, SPAN).execute()


def amounts(found):
    return {line.name: line.amount for line in found.campaigns}


def test_a_mapped_table_drops_totals_and_rows_that_reach_outside(loader):
    load(
        loader, "costs", "date_start date_stop name spend",
        (FIRST, LAST, None, 30.0), (FIRST, FIRST, "a", 10.0), (LAST, LAST, "a", 20.0), (LAST, LAST, None, 3.0),
        (None, None, None, 33.0), (FIRST, FIRST, "Total: Account", 10.0),
        (date(2026, 5, 1), date(2026, 10, 2), "long", 900.0), (date(2026, 5, 1), BEFORE, "past", 5.0),
    )  # fmt: skip
    found = mapped(loader, date="date_start")
    assert amounts(found) == {"a": 30, None: 3}
    assert found.coverage["ads"].spent == {FIRST, LAST}
    assert found.coverage["ads"].straddled == {FIRST, date(2026, 10, 2)}


def test_a_mapped_table_keeps_each_ads_latest_load(loader):
    load(
        loader, "costs", "_airbyte_extracted_at date ad_id name spend",
        (at(2), FIRST, 1, "a", 9.0), (at(3), FIRST, 1, "a", 10.0), (at(2), FIRST, 2, "a", 4.0),
        (at(3).replace(second=2), FIRST, 1, "a", 1.0),
    )  # fmt: skip
    assert amounts(mapped(loader)) == {"a": 15}


def test_a_text_column_has_one_number_format_and_may_have_ranges(loader):
    load(
        loader, "costs", "date name spend",
        ("2026-10-01", "a", "1.234,50"), ("2026-10-02", "b", "1.500"), ("2026-10-02", "b", "1.500"),
        ("2026-10-02", "c", "--"), ("2026-10-05 - 2026-10-11", "d", "7"), ("2026-09-28 - 2026-10-04", "e", "7"),
    )  # fmt: skip
    found = mapped(loader)
    assert amounts(found) == {"a": 1234.5, "b": 3000, "d": 7}
    assert (len(found.coverage["ads"].spent), len(found.coverage["ads"].straddled)) == (9, 4)


@on_duckdb
def test_a_month_is_not_booked_on_its_first_day(loader):
    load(loader, "costs", "month name spend", (FIRST, "a", 31.0), (date(2026, 9, 1), "a", 30.0))
    found = mapped(loader, date="month")
    assert (found.campaigns, len(found.coverage["ads"].straddled)) == ([], 28)


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_column_names_may_have_dots(tmp_path, suffix):
    row = {"segments.date": "2026-10-01", "campaign.name": "a", "metrics": {"cost": 12.5}}
    (tmp_path / "costs.jsonl").write_text(json.dumps(row))
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "costs.parquet")
    columns = {"date": "segments.date", "campaign": "campaign.name", "spend": "metrics.cost"}
    ads = Ads(type="table", files=str(tmp_path / f"costs.{suffix}"), columns=columns)
    assert amounts(prepare_spend(Dataset(DuckDB(), ads), "ads", ads, OCTOBER, SPAN).execute()) == {"a": 12.5}


def test_the_warehouse_model_gives_sessions_by_pair(loader):
    load(
        loader, "sessions", "started source medium channel n",
        (at(1), "google", "cpc", "Paid Search", 3), (at(28, 23), "google", "cpc", "Paid Search", 4),
        (at(29, 0), "google", "cpc", "Paid Search", 50), (at(2), None, "", "Direct", 2),
    )  # fmt: skip

    def read(**more):
        return set(
            prepare_model(*placed(loader, ChannelModel, table="sessions", date="started", **more), OCTOBER)
            .execute()
            .rows
        )

    assert read(sessions="n") == {
        Labelled("google", "cpc", None, "Paid Search", 7),
        Labelled(None, None, None, "Direct", 2),
    }
    assert {row.sessions for row in read()} == {2, 1}
    days = prepare_model(*placed(loader, ChannelModel, table="sessions", date="started"), SPAN).execute().days
    assert (days.start, days.end) == (FIRST, AFTER)


def test_only_metas_removed_windows_are_counted(loader):
    load(
        loader, "basic_ad_actions", "date _1_d_view _7_d_click _7_d_view _28_d_view",
        (FIRST, 1.0, 1.0, 0.0, 2.0), (LAST, 1.0, 1.0, None, None), (BEFORE, 1.0, 1.0, 5.0, 5.0),
    )  # fmt: skip
    load(loader, "basic_ad", "date spend", (FIRST, 1.0))
    reports = prepare_meta_reports(placed(loader, Ads, type="meta")[0], OCTOBER).execute()
    assert reports.tables == ("basic_ad", "basic_ad_actions")
    assert reports.windows == (
        RemovedWindow("basic_ad_actions", "_7_d_view", 2, 0),
        RemovedWindow("basic_ad_actions", "_28_d_view", 2, 1),
    )
