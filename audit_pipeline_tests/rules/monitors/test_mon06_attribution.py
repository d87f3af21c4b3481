"""MON-06: attribution change."""

from datetime import date

import pytest

from audit_pipeline.marketing.channels.referrers import OWN, PAYMENT, SIGN_IN, passed_through
from audit_pipeline_tests.support.exports import days_to, deal, write_ga4
from audit_pipeline_tests.support.judging import judge
from audit_pipeline_tests.support.projects import make_project

DAYS = days_to(date(2026, 3, 3), 10)
SEARCH, PAID, DIRECT = "google/organic", "google/cpc", "(direct)/(none)"
USUAL = {SEARCH: (60, 6), PAID: (50, 5), DIRECT: (50, 5)}


def warnings(folder, last_day, usual=USUAL):
    """A day has (sessions, purchases) for each source and medium."""
    rows = []
    for day in DAYS:
        for pair, counts in (last_day if day == DAYS[-1] else usual).items():
            source, medium = pair.split("/")
            for event, count in zip(("page_view", "purchase"), counts, strict=True):
                given = {"source": source, "medium": medium, "page_location": "https://www.shop.example/"}
                rows += deal(
                    count,
                    event,
                    day,
                    device_id=f"{pair}-{day}-{{}}".format,
                    ga_session_id=1,
                    properties=given,
                )
    path = make_project(folder, tools={"ga4": write_ga4(folder / "ga4", rows)})
    findings = judge(path, date(2026, 3, 4), "recent")
    return [one for one in findings if one.rule == "MON-06" and one.severity != "PASS"]


def test_stripped_tags_are_one_finding_that_says_where_the_sessions_went(tmp_path):
    [finding] = warnings(tmp_path, {SEARCH: (60, 6), DIRECT: (100, 10)})
    assert finding.message.startswith(
        "Paid Search's share of sessions fell from a usual 31% to 0% on 2026-03-03."
    )
    assert "Rose: (direct) / (none)." in finding.message
    assert (finding.affected, finding.unit) == (50, "sessions")


def test_a_campaign_that_starts_passes(tmp_path):
    assert warnings(tmp_path, USUAL | {"newsletter/email": (700, 30)}) == []


def test_a_payment_page_that_takes_the_credit_is_one_finding(tmp_path):
    [finding] = warnings(tmp_path, dict.fromkeys(USUAL, (50, 0)) | {"paypal.com/referral": (16, 16)})
    assert finding.message.startswith(
        "16 of 48 key events (33.33%) are credited to a payment page, paypal.com."
    )


def test_credit_to_the_sites_own_domain_is_a_fault_without_any_change(tmp_path):
    always = USUAL | {"shop.example/referral": (8, 4), "shop.example/email": (8, 5)}
    [finding] = warnings(tmp_path, always, always)
    assert (finding.aspect, finding.affected, finding.denominator) == (f"credit to {OWN}", 12, 75)


@pytest.mark.parametrize(
    ("site", "kind"),
    [
        ("checkout.acme.co.uk", OWN),
        ("other.co.uk", None),
        ("rival.myshopify.com", None),
        ("checkout.stripe.com", PAYMENT),
        ("3dsecure.bank.example", PAYMENT),
        ("notpaypal.com", None),
        ("accounts.google.com", SIGN_IN),
        ("mail.google.com", None),
        ("", None),
    ],
)
def test_which_sites_are_only_passed_through(site, kind):
    assert passed_through(site, ["www.acme.co.uk", "acme.myshopify.com"]) == kind
