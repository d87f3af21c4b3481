"""CHN-02: unassigned share."""

from dataclasses import replace

import pytest

from audit_pipeline.marketing.channels.classifier import Classifier
from audit_pipeline.marketing.channels.mix import KeyEvents
from audit_pipeline.marketing.channels.registry import Registry
from audit_pipeline.project.config.marketing import CustomRule
from audit_pipeline_tests.support.marketing import judged, mix_of
from audit_pipeline_tests.support.marketing import visits as v
from audit_pipeline_tests.support.traffic_rules import judge

CASES = {
    "at 1%": ([v(100, "")], "PASS", 100),
    "over 1%": ([v(101, "a / blast")], "WARN", 101),
    "at 5%": ([v(500, "")], "WARN", 500),
    "over 5%": ([v(501, "")], "FAIL", 501),
    "key events over 1%": ([v(1, "", key_events=2)], "WARN", 1),
    "key events over 5%": ([v(1, "", key_events=6)], "FAIL", 1),
    "a paid campaign at 5%": ([v(95, "google / cpc", "a"), v(5, "x / y", "a")], "PASS", 5),
    "a paid campaign over 5%": ([v(94, "google / cpc", "a"), v(6, "x / y", "A")], "FAIL", 6),
    "a campaign known by its ID alone": (
        [v(950, "google / cpc", "a", campaign_id="777"), v(50, "", campaign_id="777")],
        "PASS",
        50,
    ),
    "a campaign with spend": ([v(30, "dsp / ads", "Launch")], "FAIL", 30),
    "a tiny paid campaign": ([v(3, "google / cpc", "a"), v(1, "x / y", "a")], "WARN", 1),
    "an unpaid campaign": ([v(30, "x / y", "a")], "PASS", 30),
    "older tables": ([v(900, "", basis="none"), v(900, "(other) / (other)")], "PASS", 0),
}


@pytest.mark.parametrize("name", CASES)
def test_headline(name):
    traffic, severity, affected = CASES[name]
    headline, details = judge("CHN-02", *traffic)
    assert (headline.severity, headline.affected) == (severity, affected)
    assert all(
        row.severity.rank >= headline.severity.rank for row in details.values() if row.severity.is_defect
    )


def test_ga4s_own_channel_is_used_only_when_it_covers_the_window():
    own = [v(70, "a / blast", ga4_channel="Email"), v(29, "a / email", ga4_channel="Email"), v(1, "")]
    headline, _ = judged("CHN-02", mix=mix_of(*own), campaigns_with_spend=frozenset())
    assert (headline.affected, "agree on 30%" in headline.message) == (1, True)
    headline, _ = judged("CHN-02", mix=mix_of(*own, v(1, "b / email")), campaigns_with_spend=frozenset())
    assert (headline.affected, "predicted" in headline.message) == (71, True)


def test_a_custom_rule_gives_traffic_a_channel():
    classifier = Classifier(rules=[CustomRule(channel="Partners", medium="blast")])
    assert judge("CHN-02", v(900, "a / blast"), classifier=classifier)[0].affected == 0


def test_what_has_no_session_or_no_source_is_told_apart():
    traffic = [v(900, "", basis="none"), v(5, "a / email", basis="parameters")]
    headline, details = judge("CHN-02", *traffic, rows_without_session={"web": 30, "android": 4})
    assert (headline.denominator, "source and medium parameters" in headline.message) == (10_000, True)
    assert (details["no attribution"].affected, details["no session"].affected) == (900, 34)
    assert "4 on android" in details["no session"].message


def test_googles_placeholders_count_as_unassigned_and_nobody_is_told_to_retag_them():
    mix = mix_of(
        v(800, "google / organic"), v(100, "<Other> / <Other>"), v(100, "(data deleted) / (data deleted)")
    )
    headline, details = judged("CHN-02", mix=mix, campaigns_with_spend=frozenset())
    assert (headline.affected, [row.severity for row in details.values()]) == (200, ["INFO", "INFO"])
    assert headline.severity == "INFO"
    mistagged = mix_of(v(800, "google / organic"), v(180, "<Other> / <Other>"), v(20, "partner / blast"))
    assert judged("CHN-02", mix=mistagged, campaigns_with_spend=frozenset())[0].severity == "WARN"
    assert not any("Retag" in row.disposition for row in (headline, *details.values()))
    assert judged("CHN-01", mix=mix, registry=Registry())[0].affected == 0


@pytest.mark.parametrize(
    ("names", "absent", "count", "sessionless", "severity", "said"),
    [
        (("purchase",), (), 0, 0, "PASS", "Key events were not judged"),  # the default
        (("purchase",), (), 0, 5, "NOT CHECKED", "Key events were not judged"),
        (("leed",), ("leed",), 0, 0, "NOT CHECKED", "Key events were not judged"),
        (("purchase", "leed"), ("leed",), 5, 0, "PASS", "Key events: purchase."),
    ],
)
def test_key_events_without_rows(names, absent, count, sessionless, severity, said):
    mix = mix_of(v(100, "google / organic", key_events=count), key_events_without_session=sessionless)
    mix = replace(mix, key_event_names=KeyEvents(names, absent, ("lead",)))
    headline, details = judged("CHN-02", mix=mix, campaigns_with_spend=frozenset())
    assert (headline.severity, said in headline.message) == (severity, True)
    for name in absent:
        assert details[f"key event {name}"].severity == "NOT CHECKED"
        assert 'Did you mean "lead"' in details[f"key event {name}"].message


def test_the_worst_pairs_are_shown_however_many_larger_ones_are_milder():
    mild = [v(10 + n, f"site{n} / blast") for n in range(12)]
    withheld = [v(200, f"site{n} / <Other>") for n in range(11)]
    _, details = judge("CHN-02", *mild, *withheld, v(1, "small / blast", key_events=20))
    assert (len(details), next(iter(details))) == (10, "small / blast")
    assert details["small / blast"].severity == "FAIL"
