"""The statements for conversions and for the user's model, on every warehouse."""

from datetime import date

from audit_pipeline.marketing.ads.conversions import prepare_conversions
from audit_pipeline.marketing.ads.model import prepare_ad_model
from audit_pipeline.project.config.marketing import AdModel, Ads
from audit_pipeline_tests.support.marketing import OCTOBER, SPAN, at, load, placed

FIRST, AFTER = date(2026, 10, 1), date(2026, 10, 29)


def counts(loader, kind):
    dataset, ads = placed(loader, Ads, type=kind)
    found = prepare_conversions(dataset, kind, ads, OCTOBER, SPAN).execute()
    return {name: [(row.name, row.amount) for row in rows] for name, rows in found.counts.items()}


def test_microsofts_qualified_columns_come_first(loader):
    load(
        loader, "campaign_performance_daily_report",
        "date campaign_id spend conversions_qualified conversions all_conversions",
        (FIRST, 1, 5.0, 1.5, 9, 4), (FIRST, 1, 5.0, None, 2, None), (AFTER, 1, 5.0, 7.0, 7, 7),
    )  # fmt: skip
    load(loader, "campaign_history", "id name modified_time", (1, "Old", at(1)), (1, "Brand", at(2)))
    assert counts(loader, "microsoft_ads") == {
        "conversions": [("Brand", 3.5)],
        "all_conversions": [("Brand", 4)],
    }


def test_metas_actions_by_type(loader):
    load(
        loader, "basic_ad_actions", "date ad_id action_type value",
        (FIRST, 5, "lead", 2), (FIRST, 6, "lead", 1), (FIRST, 5, "purchase", 4), (AFTER, 5, "lead", 9),
    )  # fmt: skip
    load(loader, "ad_history", "id campaign_id", (5, 1), (5, 1), (6, 1))
    load(loader, "campaign_history", "id name", (1, "Reels"))
    assert counts(loader, "meta") == {"lead": [("Reels", 3)], "purchase": [("Reels", 4)]}


def test_a_models_repeated_rows_all_count(loader):
    row = ("google_ads", 1, "For ann@example.com", 2.5, 1)
    header = "date_day platform campaign_id campaign_name spend conversions"
    load(loader, "report", header, (FIRST, *row), (FIRST, *row), (AFTER, *row))
    found = prepare_ad_model(*placed(loader, AdModel, table="report"), OCTOBER).execute()
    assert [(one.campaign_id, one.name, one.amount) for one in found.spend] == [("1", "[redacted]", 5)]
    assert [one.amount for one in found.conversions] == [2]
