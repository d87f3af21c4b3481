"""CHN-01 to CHN-05. Each case is topped up to 10,000 sessions with direct traffic."""

from dataclasses import replace

import pytest

from audit_pipeline.marketing.channels.channel_files import NO_REGISTRY
from audit_pipeline.marketing.channels.classifier import Classifier
from audit_pipeline.marketing.channels.mix import KeyEvents
from audit_pipeline.marketing.channels.registry import Registry
from audit_pipeline.project.config.marketing import CustomRule
from audit_pipeline_tests.support.marketing import judged, mix_of
from audit_pipeline_tests.support.marketing import visits as v

REGISTRY = Registry(dict.fromkeys([("google", "cpc"), ("*", "email"), ("facebook", "paid_social")], ""))
CLICK = {"click_id": "gclid"}


def small_pairs(sessions):
    return [v(min(40, sessions - done), f"site{done} / banner") for done in range(0, sessions, 40)]


def judge(code, *traffic, registry=REGISTRY, **more):
    rest = v(10_000 - sum(row.sessions.total for row in traffic), "(direct) / (none)", key_events=100)
    pieces = {"registry": registry, "campaigns_with_spend": frozenset({"777", "launch"})}
    return judged(code, mix=mix_of(*traffic, rest, **more), **pieces)


CASES = {
    "CHN-01 any source of a starred medium": ([v(900, "crm / email")], "PASS", 0),
    "CHN-01 automatic and missing pairs": (
        [v(900, "a / referral"), v(900, "a / (not set)"), v(900, "")],
        "PASS",
        0,
    ),
    "CHN-01 one pair under 0.5%": ([v(49, "Google / cpc")], "PASS", 49),
    "CHN-01 one pair at 0.5%": ([v(25, "Google / cpc", "a"), v(25, "Google / cpc", "b")], "WARN", 50),
    "CHN-01 at 2%": (small_pairs(200), "PASS", 200),
    "CHN-01 over 2%": (small_pairs(201), "WARN", 201),
    "CHN-01 at 5%": (small_pairs(500), "WARN", 500),
    "CHN-01 over 5%": (small_pairs(501), "FAIL", 501),
    "CHN-02 at 1%": ([v(100, "")], "PASS", 100),
    "CHN-02 over 1%": ([v(101, "a / blast")], "WARN", 101),
    "CHN-02 at 5%": ([v(500, "")], "WARN", 500),
    "CHN-02 over 5%": ([v(501, "")], "FAIL", 501),
    "CHN-02 key events over 1%": ([v(1, "", key_events=2)], "WARN", 1),
    "CHN-02 key events over 5%": ([v(1, "", key_events=6)], "FAIL", 1),
    "CHN-02 a paid campaign at 5%": ([v(95, "google / cpc", "a"), v(5, "x / y", "a")], "PASS", 5),
    "CHN-02 a paid campaign over 5%": ([v(94, "google / cpc", "a"), v(6, "x / y", "A")], "FAIL", 6),
    "CHN-02 a campaign known by its ID alone": (
        [v(950, "google / cpc", "a", campaign_id="777"), v(50, "", campaign_id="777")],
        "PASS",
        50,
    ),
    "CHN-02 a campaign with spend": ([v(30, "dsp / ads", "Launch")], "FAIL", 30),
    "CHN-02 a tiny paid campaign": ([v(3, "google / cpc", "a"), v(1, "x / y", "a")], "WARN", 1),
    "CHN-02 an unpaid campaign": ([v(30, "x / y", "a")], "PASS", 30),
    "CHN-02 older tables": ([v(900, "", basis="none"), v(900, "(other) / (other)")], "PASS", 0),
    "CHN-03 at 98%": ([v(98, "google / cpc", **CLICK), v(2, "google / organic", **CLICK)], "PASS", 2),
    "CHN-03 at 95%": ([v(95, "dv360 / display", click_id="dclid"), v(5, "", **CLICK)], "WARN", 5),
    "CHN-03 under 95%": (
        [v(94, "google / cpc", **CLICK), v(6, "bing / organic", click_id="msclkid")],
        "FAIL",
        6,
    ),
    "CHN-03 no click IDs": ([v(50, "google / cpc")], "N/A", None),
    "CHN-03 clicks with no source": ([v(50, "", basis="none", **CLICK)], "NOT CHECKED", None),
    "CHN-04 under 0.1%": ([v(9, "facebook / paid-social")], "PASS", 9),
    "CHN-04 the registry's spelling wins": (
        [v(10, "Facebook / Paid Social"), v(1, "facebook / paid_social")],
        "WARN",
        10,
    ),
    "CHN-04 else the most used": (
        [v(900, "a / email", "Big Sale"), v(20, "a / email", "big-sale ")],
        "WARN",
        20,
    ),
    "CHN-04 each group is small": ([v(6, "Google / cpc"), v(6, "a / Email")], "PASS", 12),
    "CHN-05 single brackets": ([v(900, "google / cpc", "[Brand] US")], "PASS", 0),
    "CHN-05 under 0.1%": ([v(9, "a / email", "*|ID|*")], "WARN", 9),
    "CHN-05 at 0.1%": ([v(10, "{src} / email", "*|ID|*")], "FAIL", 10),
    "CHN-05 a paid channel": ([v(1, "google / cpc", "a", campaign_id="{campaignid}")], "FAIL", 1),
    "CHN-05 a campaign with spend": ([v(1, "dsp / ads", "{name}", campaign_id="777")], "FAIL", 1),
}


@pytest.mark.parametrize("name", CASES)
def test_headline(name):
    traffic, severity, affected = CASES[name]
    headline, details = judge(name[:6], *traffic)
    assert (headline.severity, headline.affected) == (severity, affected)
    assert all(
        row.severity.rank >= headline.severity.rank for row in details.values() if row.severity.is_defect
    )


def test_the_ten_worst_pairs_stand_beneath_the_headline():
    _, details = judge("CHN-01", v(600, "a / blast"), *small_pairs(800))
    assert (len(details), details["a / blast"].severity, details["a / blast"].share_pct) == (10, "FAIL", 6)


def test_without_a_registry_capitals_and_unknown_media_warn():
    traffic = [v(900, "Google / cpc"), v(900, "a / blast"), v(900, "a / email")]
    headline, details = judge("CHN-01", *traffic, registry=NO_REGISTRY)
    assert (headline.severity, headline.affected, set(details)) == (
        "WARN",
        1800,
        {"Google / cpc", "a / blast"},
    )


def test_without_a_registry_even_untagged_traffic_is_no_pass():
    assert judge("CHN-01", registry=NO_REGISTRY)[0].severity == "WARN"


def test_ga4s_own_channel_is_used_only_when_it_covers_the_window():
    own = [v(70, "a / blast", ga4_channel="Email"), v(29, "a / email", ga4_channel="Email"), v(1, "")]
    headline, _ = judged("CHN-02", mix=mix_of(*own), campaigns_with_spend=frozenset())
    assert (headline.affected, "agree on 30%" in headline.message) == (1, True)
    headline, _ = judged("CHN-02", mix=mix_of(*own, v(1, "b / email")), campaigns_with_spend=frozenset())
    assert (headline.affected, "predicted" in headline.message) == (71, True)


@pytest.mark.parametrize("code", ["CHN-01", "CHN-02", "CHN-03"])
def test_a_few_recent_sessions_only_warn(code):
    mix = mix_of(
        v(9, "a / blast", "b", key_events=1, **CLICK), v(90, "google / cpc", "b", key_events=9, **CLICK)
    )
    pieces = {"registry": REGISTRY, "campaigns_with_spend": frozenset()}
    assert judged(code, mix=mix, **pieces)[0].severity == "FAIL"
    assert judged(code, mix=replace(mix, minimum_sample=100), **pieces)[0].severity == "WARN"


def test_a_custom_rule_gives_traffic_a_channel():
    classifier = Classifier(rules=[CustomRule(channel="Partners", medium="blast")])
    assert judge("CHN-02", v(900, "a / blast"), classifier=classifier)[0].affected == 0


def test_what_has_no_session_or_no_source_is_told_apart():
    traffic = [v(900, "", basis="none"), v(5, "a / email", basis="parameters")]
    headline, details = judge("CHN-02", *traffic, rows_without_session={"web": 30, "android": 4})
    assert (headline.denominator, "source and medium parameters" in headline.message) == (10_000, True)
    assert (details["no attribution"].affected, details["no session"].affected) == (900, 34)
    assert "4 on android" in details["no session"].message


@pytest.mark.parametrize("code", ["CHN-01", "CHN-02", "CHN-03", "CHN-04", "CHN-05"])
@pytest.mark.parametrize("traffic", [[], [v(5, "", basis="none")], [v(0, "a / email")]])
def test_no_attribution_is_no_pass(code, traffic):
    headline, _ = judged(code, mix=mix_of(*traffic), registry=REGISTRY, campaigns_with_spend=frozenset())
    assert headline.severity == "NOT CHECKED"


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


@pytest.mark.parametrize("code", ["CHN-01", "CHN-04", "CHN-05"])
def test_no_pass_when_no_session_has_a_value(code):
    pieces = {"registry": Registry(), "campaigns_with_spend": frozenset()}
    assert judged(code, mix=mix_of(v(9, "(not set) / (not set)")), **pieces)[0].severity == "NOT CHECKED"
