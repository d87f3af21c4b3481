"""CHN-01: source and medium vocabulary."""

import pytest

from audit_pipeline.marketing.channels.classifier import Classifier
from audit_pipeline.marketing.channels.registry import Registry
from audit_pipeline.project.config.marketing import CustomRule
from audit_pipeline_tests.support.marketing import visits as v
from audit_pipeline_tests.support.traffic_rules import judge


def small_pairs(sessions):
    return [v(min(40, sessions - done), f"site{done} / banner") for done in range(0, sessions, 40)]


CASES = {
    "any source of a starred medium": ([v(900, "crm / email")], "PASS", 0),
    "automatic and missing pairs": (
        [v(900, "a / referral"), v(900, "a / (not set)"), v(900, "")],
        "PASS",
        0,
    ),
    "one pair under 0.5%": ([v(49, "Google / cpc")], "PASS", 49),
    "one pair at 0.5%": ([v(25, "Google / cpc", "a"), v(25, "Google / cpc", "b")], "WARN", 50),
    "at 2%": (small_pairs(200), "PASS", 200),
    "over 2%": (small_pairs(201), "WARN", 201),
    "at 5%": (small_pairs(500), "WARN", 500),
    "over 5%": (small_pairs(501), "FAIL", 501),
}


@pytest.mark.parametrize("name", CASES)
def test_headline(name):
    traffic, severity, affected = CASES[name]
    headline, details = judge("CHN-01", *traffic)
    assert (headline.severity, headline.affected) == (severity, affected)
    assert all(
        row.severity.rank >= headline.severity.rank for row in details.values() if row.severity.is_defect
    )


def test_the_ten_worst_pairs_stand_beneath_the_headline():
    _, details = judge("CHN-01", v(600, "a / blast"), *small_pairs(800))
    assert (len(details), details["a / blast"].severity, details["a / blast"].share_pct) == (10, "FAIL", 6)


def test_without_a_registry_capitals_and_unknown_media_warn():
    traffic = [v(900, "Google / cpc"), v(900, "a / blast"), v(900, "a / email")]
    headline, details = judge("CHN-01", *traffic, registry=Registry())
    assert (headline.severity, headline.affected, set(details)) == (
        "WARN",
        1800,
        {"Google / cpc", "a / blast"},
    )


def test_without_a_registry_even_untagged_traffic_is_no_pass():
    assert judge("CHN-01", registry=Registry())[0].severity == "WARN"


@pytest.mark.parametrize("step", [1, -1])
def test_a_custom_rule_on_one_campaign_clears_only_that_campaign_of_an_unknown_medium(step):
    classifier = Classifier(rules=[CustomRule(channel="Partners", campaign="partner*")])
    traffic = [v(300, "a / blast", "partner_may"), v(40, "a / blast", "sale")][::step]
    headline, details = judge("CHN-01", *traffic, registry=Registry(), classifier=classifier)
    assert (headline.affected, details["a / blast"].affected) == (40, 40)
