"""REC-02: spend against the model."""

from datetime import date

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.gate.required_rules import judge_requirement
from audit_pipeline.marketing.ads.spend_comparison import compare_spend
from audit_pipeline.marketing.ads.spend_rows import SpendRow
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.marketing import Channels
from audit_pipeline_tests.support.ad_project import DAYS, WINDOW, findings, google_ads, meta, report, started

TENTH = date(2026, 10, 10)


def modelled(brand=lambda day: 60, pmax=lambda day: 40, days=DAYS):
    campaigns = ((11, "Brand", brand), (12, "PMax", pmax))
    return [(day, "google_ads", id, name, spend(day), 2) for day in days for id, name, spend in campaigns]


@pytest.mark.parametrize(
    ("rows", "severity", "affected", "words"),
    [
        (modelled(), "PASS", 0, "2,800.00 USD, and the model report has 2,800.00"),
        (modelled(brand=lambda day: 60.02), "PASS", 0, ""),
        (modelled(days=DAYS[:-1]), "FAIL", 100, "Missing from the model: 100.00 on 2026-10-28"),
        (modelled(pmax=lambda day: 0), "FAIL", 1120, '2026-10-01 to 2026-10-28, in "PMax"'),
        (modelled(brand=lambda day: 120 if day == TENTH else 60), "FAIL", 60, "more than once: 60.00"),
        (modelled(lambda day: 40, lambda day: 60), "FAIL", 1120, "Different in amount"),
        (modelled(lambda day: 60e6, lambda day: 40e6), "FAIL", 2800e6 - 2800, "micros"),
        ([(TENTH, "tiktok_ads", 1, "a", 5, 0)], "FAIL", 2800, "Missing from the model"),
    ],
)
def test_a_model_against_google_ads(tmp_path, rows, severity, affected, words):
    ads = {"google_ads": google_ads(tmp_path)}
    found = findings(tmp_path, "REC-02", ads=ads, ad_models=report(tmp_path, rows))[0]
    assert (found.severity, found.affected) == (severity, affected)
    assert words in found.message


@pytest.mark.parametrize(("days", "severities"), [(WINDOW[:9], ["PASS"]), (WINDOW, ["PASS", "NOT CHECKED"])])
def test_days_that_the_platform_lacks_are_left_out(tmp_path, days, severities):
    ads = {"google_ads": google_ads(tmp_path, WINDOW[:9])}
    found = findings(tmp_path, "REC-02", ads=ads, ad_models=report(tmp_path, modelled(days=days)))
    assert ([one.severity for one in found], found[0].denominator) == (severities, 900)


def test_platforms_are_matched_by_any_of_their_names(tmp_path):
    ads = {"google_ads": google_ads(tmp_path), "meta": meta(tmp_path, {"lead": 1})}
    rows = [*modelled(), *((day, "facebook_ads", 21, "Reels", 90, 0) for day in DAYS)]
    found = findings(tmp_path, "REC-02", ads=ads, ad_models=report(tmp_path, rows))
    assert [(one.property, one.severity, one.affected) for one in found] == [
        ("google_ads", "PASS", 0),
        ("meta", "FAIL", 1680),
    ]


def test_a_platform_under_the_models_own_name_is_found_by_its_campaigns(tmp_path):
    rows = [(day, "Paid Search", *rest) for day, _, *rest in modelled()]
    ads = {"google_ads": google_ads(tmp_path)}
    [found] = findings(tmp_path, "REC-02", ads=ads, ad_models=report(tmp_path, rows))
    assert (found.severity, found.denominator) == ("PASS", 2800)


def test_a_model_names_only_known_ads(tmp_path):
    with pytest.raises(InputError, match='Did you mean "google_ads"'):
        findings(
            tmp_path,
            "REC-02",
            ads={"google_ads": google_ads(tmp_path)},
            ad_models=report(tmp_path, [], ads="google_ad"),
        )


@pytest.mark.parametrize(("spend", "failed"), [(60, set()), (120, {"REC-02"})])
def test_a_gate_can_require_the_rules(tmp_path, spend, failed):
    rules = ["REC-02", "REC-03", "SRC-06"]
    with started(
        tmp_path,
        ads={"google_ads": google_ads(tmp_path)},
        ad_models=report(tmp_path, modelled(lambda day: spend)),
        outputs={"upload": {"requires": [{"rules": rules}], "sync": {"command": ["true"]}}},
    ) as run:
        found = judge_requirement(run, "upload", run.project.config.outputs["upload"].requires[0]).findings
    assert {one.rule for one in found if one.severity in ("FAIL", "NOT CHECKED")} == failed
    assert {one.rule for one in found if one.was_checked} == set(rules)


def row(amount, campaign_id="1", currency=None, name=None, days=(TENTH, TENTH), **more):
    return SpendRow(Period(*days), None, campaign_id, name, currency, amount, **more)


@pytest.mark.parametrize(
    ("reported", "model", "expected"),
    [
        # LinkedIn in Fivetran's model: by campaign group, and in dollars.
        ([row(90, "1", "EUR", group_id="7", usd_amount=99), row(10, "2", "EUR", group_id="7", usd_amount=11)],
         [row(110, "7")], {"USD": 0}),
        ([row(90, "1", "EUR", usd_amount=99)], [row(90)], {"EUR": 0}),
        ([row(90, "1", "EUR"), row(900, "2", "JPY")], [row(90), row(1800, "2")], {"EUR": 0, "JPY": 900}),
        ([row(100, "1", "EUR")], [row(112, "1", "USD")], {"USD": 0}),
        ([row(100, "1", "EUR")], [row(220, "1", "USD")], {"USD": 110}),
        ([row(100, "1", "GBP")], [row(130, "1", "USD")], {"not checked": None}),
        ([row(10.4, "1", "USD")], [row(10)], {"USD": 0}),
        ([row(5, "1", "USD", "New"), row(6, "2", "USD", "B")], [row(5, None, name="Old"), row(6, None, name="B")],
         {"USD": 0}),
        ([row(70, "1", "USD", days=(WINDOW[0], WINDOW[6]))], [row(10, days=(day, day)) for day in WINDOW[:7]],
         {"USD": 0}),
    ],
)  # fmt: skip
def test_currencies_and_grains(reported, model, expected):
    found = compare_spend("ads", reported, model, Channels(currency="USD", rates={"EUR": 1.1}))
    differing = {getattr(one, "unit", "not checked"): getattr(one, "differing", None) for one in found}
    assert differing == pytest.approx(expected)
