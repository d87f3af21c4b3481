"""CHN-07: warehouse channel logic."""

from dataclasses import replace

import pytest

from audit_pipeline.marketing.channels.classifier import Classifier
from audit_pipeline.marketing.channels.registry import Registry
from audit_pipeline.marketing.channels.warehouse_channels import Labelled, WarehouseChannels, compare
from audit_pipeline.project.config.marketing import CustomRule
from audit_pipeline_tests.support.marketing import OCTOBER, daily, judged, mix_of
from audit_pipeline_tests.support.marketing import visits as v


@pytest.mark.parametrize(("last", "severity"), [(28, "PASS"), (3, "NOT CHECKED")])
def test_a_model_that_ends_early_is_no_pass(last, severity):
    days = replace(OCTOBER, end=OCTOBER.days[last - 1])
    own = WarehouseChannels((labelled(10 * last, "a / sms", "SMS"),), days=days)
    comparison = compare(own, mix_of(daily("a / sms", [10] * 28)).rows, Classifier(), Registry())
    assert judged("CHN-07", comparison=comparison)[0].severity == severity


def test_a_map_that_leaves_out_most_sessions_is_no_pass():
    own = WarehouseChannels((labelled(1, "a / sms", "SMS"),), has_sessions=False)
    traffic = mix_of(v(3, "a / sms"), v(97, "b / audio")).rows
    assert (
        judged("CHN-07", comparison=compare(own, traffic, Classifier(), Registry()))[0].severity
        == "NOT CHECKED"
    )


def labelled(sessions, pair, channel):
    return Labelled(*(pair.split(" / ") if pair else (None, None)), None, channel, sessions)


@pytest.mark.parametrize(
    ("row", "severity", "affected"),
    [
        (labelled(500, "google / cpc", "paid_search"), "PASS", 0),
        (labelled(20, "chatgpt.com / ai-assistant", "Referral"), "PASS", 20),
        (labelled(21, "chatgpt.com / ai-assistant", "Referral"), "WARN", 21),
        (labelled(50, "(direct) / (none)", "(none)"), "WARN", 50),
        (labelled(51, "a / email", None), "FAIL", 51),
        (labelled(1, "linkedin / paid-social", "Organic Social"), "FAIL", 1),
        (labelled(1, "", "Direct"), "FAIL", 1),
        (labelled(1, "partner / blast", "Direct"), "FAIL", 1),
        (labelled(500, "", "Unknown"), "PASS", 0),
        (labelled(500, "facebook / email", "Email"), "PASS", 0),  # by the registry
        (labelled(500, "a / podcast", "Podcasts"), "PASS", 0),  # by a custom rule
        (labelled(500, "google / cpc", "Cross-network"), "PASS", 0),  # as GA4 has it too
    ],
)
def test_chn07(row, severity, affected):
    own = WarehouseChannels((row, labelled(1000 - row.sessions, "bing / organic", "Organic Search")))
    classifier = Classifier(rules=[CustomRule(channel="Podcasts", medium="podcast")])
    traffic = mix_of(v(1, "google / cpc", "x-cross-network")).rows
    comparison = compare(own, traffic, classifier, Registry({("facebook", "email"): "Email"}))
    headline, _ = judged("CHN-07", comparison=comparison)
    assert (headline.severity, headline.affected, headline.denominator) == (severity, affected, 1000)


@pytest.mark.parametrize(
    ("row", "severity"),
    [
        (labelled(9, "a / cpc", "Partners"), "PASS"),
        (labelled(9, "a / cpc", "Paid Other"), "PASS"),
        (labelled(9, "", "Direct"), "FAIL"),
    ],
)
def test_a_rule_documents_a_departure_from_the_registry_but_never_unknown_as_direct(row, severity):
    rules = [CustomRule(channel="Partners", source="a"), CustomRule(channel="Direct", source="(not set)")]
    registry = Registry({("a", "cpc"): "Paid Other"})
    comparison = compare(WarehouseChannels((row,)), [], Classifier(rules=rules), registry)
    assert judged("CHN-07", comparison=comparison)[0].severity == severity


def test_a_map_without_counts_is_weighed_by_sessions():
    own = WarehouseChannels(
        (labelled(1, "* / email", "Email"), labelled(1, "a / sms", "Email")), has_sessions=False
    )
    traffic = mix_of(v(97, "crm / Email"), v(3, "a / sms"), v(40, "b / audio")).rows
    headline, details = judged("CHN-07", comparison=compare(own, traffic, Classifier(), Registry()))
    assert (headline.severity, headline.share_pct, details["pairs outside the map"].affected) == (
        "WARN",
        3,
        40,
    )
