"""REC-03: conversions against the model, GA4 and the books."""

from datetime import date

import pytest

from audit_pipeline_tests.support.ad_project import (
    DAYS,
    WINDOW,
    findings,
    ga4,
    google_ads,
    meta,
    report,
    table,
)

LAST_CLOSED = date(2026, 10, 1)  # its 30 days end on October 31, the day before the audit
PIXEL = "offsite_conversion.fb_pixel_purchase"
BY_CONVERSION_DATE = {"header": "conversions conversions_by_conversion_date", "counts": (2, 3)}


def by_aspect(folder, **config):
    return {finding.aspect: finding for finding in findings(folder, "REC-03", **config)}


def modelled(count):
    return [(day, "google_ads", id, "", 1, count(day)) for day in DAYS for id in (11, 12)]


@pytest.mark.parametrize(
    ("count", "settings", "severity", "words"),
    [
        (
            lambda day: 2,
            {},
            "PASS",
            "112 conversions, and the model report has 112, for 2026-09-04 to 2026-10-01",
        ),
        (lambda day: 2 if day <= LAST_CLOSED else 1, {}, "PASS", ""),
        (lambda day: 4 if day == LAST_CLOSED else 2, {}, "FAIL", "more than once: 4"),
        (lambda day: 5, {}, "FAIL", "total is that of all_conversions"),
        (lambda day: 5, {"count": "all_conversions"}, "PASS", "280"),
        (lambda day: 2, {"count": "leads"}, "NOT CHECKED", "has no column leads"),
    ],
)
def test_google_ads_against_a_model(tmp_path, count, settings, severity, words):
    ads = {"google_ads": google_ads(tmp_path) | {"conversions": settings}}
    found, *_ = findings(tmp_path, "REC-03", ads=ads, ad_models=report(tmp_path, modelled(count)))
    assert found.severity == severity
    assert words in found.message


@pytest.mark.parametrize(("columns", "severity"), [({}, "NOT CHECKED"), (BY_CONVERSION_DATE, "PASS")])
def test_a_model_by_conversion_date(tmp_path, columns, severity):
    models = report(tmp_path, modelled(lambda day: 3), date_basis="conversion")
    found, *_ = findings(
        tmp_path, "REC-03", ads={"google_ads": google_ads(tmp_path, **columns)}, ad_models=models
    )
    assert found.severity == severity


@pytest.mark.parametrize(("count", "severity", "words"), [(3, "PASS", "84"), (9, "FAIL", "overlapping")])
def test_metas_action_types_count_once(tmp_path, count, severity, words):
    ads = {"meta": meta(tmp_path, {PIXEL: 3, "purchase": 3, "omni_purchase": 3, "link_click": 50})}
    models = report(tmp_path, [(day, "facebook_ads", 21, "Reels", 30, count) for day in DAYS])
    found, *_ = findings(tmp_path, "REC-03", ads=ads, ad_models=models)
    assert found.severity == severity
    assert words in found.message


@pytest.mark.parametrize(
    ("columns", "settings", "severity", "ratio"),
    [
        ({}, {}, "INFO", 4 / 12),
        ({}, {"band_low": 0.9}, "NOT CHECKED", 4 / 12),
        (BY_CONVERSION_DATE, {"band_low": 0.4, "band_high": 0.6}, "PASS", 0.5),
        (BY_CONVERSION_DATE, {"band_low": 0.9}, "FAIL", 0.5),
    ],
)
def test_the_ratio_to_ga4_leaves_out_a_connectors_gap(tmp_path, columns, settings, severity, ratio):
    days, settings = WINDOW[:14], settings | {"window_days": 14}
    loaded = [*days[:2], *days[4:]]
    ads = {"google_ads": google_ads(tmp_path, loaded, **columns) | {"conversions": settings}}
    found = by_aspect(tmp_path, ads=ads, tools=ga4(tmp_path, days, 12))["key events"]
    assert (found.severity, found.ratio) == (severity, pytest.approx(ratio))


def test_purchases_against_the_books(tmp_path):
    (tmp_path / "events.csv").write_text("event\npurchase\norder_placed\n")
    (tmp_path / "orders.sql").write_text("SELECT n FROM orders WHERE day BETWEEN :start_date AND :end_date")
    orders = {
        "files": table(tmp_path, "orders.csv", "day n", [(day, 3) for day in WINDOW]),
        "sql": "orders.sql",
    }
    google = google_ads(tmp_path)
    ads = {
        "meta": meta(tmp_path, {PIXEL: 3, "omni_purchase": 3, "lead": 9}),
        "unknown": google | {"type": "google_ads"},
    }
    config = {
        "plan": {"events": "events.csv"},
        "tools": ga4(tmp_path, WINDOW[-1:], 1),
        "systems_of_record": {
            "orders": orders | {"event": "purchase", "route": "server", "count": "n", "timezone": "UTC"}
        },
    }

    def judged():
        found = findings(tmp_path, "REC-03", ads=ads, **config)
        return [(one.severity, one.affected) for one in found if one.aspect == "purchases"]

    assert judged() == [("PASS", None), ("WARN", 28)]
    meta(tmp_path, {PIXEL: 6, "omni_purchase": 6})
    ads["unknown"] |= {"conversions": {"are_purchases": False}}
    assert judged() == [("FAIL", 84), ("INFO", None)]

    # A second record of the same orders adds none. One of another event's does.
    books = config["systems_of_record"]
    books["payments"] = dict(books["orders"])
    assert judged()[0] == ("FAIL", 84)
    books["payments"]["event"] = "order_placed"
    assert judged()[0] == ("PASS", None)


@pytest.mark.parametrize(
    ("settings", "severity"),
    [({}, None), ({"window_days": 60}, "WARN"), ({"window_days": 60, "rollback_days": 60}, None)],
)
def test_a_rollback_shorter_than_the_conversion_window(tmp_path, settings, severity):
    found = by_aspect(tmp_path, ads={"google_ads": google_ads(tmp_path) | {"conversions": settings}})
    assert getattr(found.get("rollback"), "severity", None) == severity


def test_a_downloaded_report_of_conversions(tmp_path):
    name = table(
        tmp_path, "tiktok.csv", "date campaign spend results", [(day, "Dance", 9, 2) for day in DAYS]
    )
    ads = {"tiktok": {"files": name, "columns": {"campaign": "campaign", "conversions": "results"}}}
    models = report(tmp_path, [(day, "tiktok_ads", 3, "Dance", 9, 4) for day in DAYS])
    found, *_ = findings(tmp_path, "REC-03", ads=ads, ad_models=models)
    assert (found.severity, found.affected, found.denominator) == ("FAIL", 56, 56)
