"""Q15: each session once, with the best attribution that its tables have."""

from collections import Counter
from dataclasses import astuple

import pytest

from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import deal, load_ga4, write_ga4
from audit_pipeline_tests.support.fixture import FIRST, PERSONAL, SECOND, THIRD
from audit_pipeline_tests.support.ga4_loaders import fivetran_table


def visit(device, day, event="page_view", session=1700000000, parameters=None, **given):
    properties = {"ga_session_id": session} | (parameters or {})
    return deal(1, event, day, device_id=device, properties=properties, **given)


def collected(source, medium, **others):
    return {"collected_traffic_source": {"manual_source": source, "manual_medium": medium} | others}


def last_click(**records):
    return {"session_traffic_source_last_click": records}


PAID = {"source": "google", "medium": "cpc", "campaign_name": "brand", "default_channel_group": "Paid Search"}
META = {"source": "fb", "medium": "paid"}
OLDEST = [
    # The earliest source and medium, as one tuple, whatever form the session's ID takes.
    *visit("a", FIRST),
    *visit("a", FIRST, session="1700000000", parameters={"source": "news", "campaign": "may"}),
    *visit("a", FIRST, "purchase", "s1700000000$o2$g1", {"source": "later", "medium": "email"}),
    *visit("a", FIRST, session=1700000000.0),
    *visit("a", FIRST, session="GS2.1.s1700009999$o3"),
    *visit("b", FIRST, parameters={"page_location": "https://shop.test/?x=1&msclkid=9f"}),
    *visit("c", FIRST, parameters={"gclid": "Cj0", "source": PERSONAL[0], "medium": "email"}),
    *visit("d", FIRST, parameters={"page_location": "https://shop.test/?fbclid=1&gclid="}),
    *visit("night", FIRST),
    # Without consent there is no pseudo ID, and some SDKs drop the session's.
    *visit(None, FIRST, session=None),
    *visit(None, FIRST),
    *visit("e", FIRST, "purchase", session=None, source="android"),
]
OLDER = [
    *visit("night", SECOND, "purchase", columns=collected("bing", "organic")),
    *visit("f", SECOND, parameters={"source": "worse"}),
    *visit("f", SECOND, columns=collected("dv", "display", dclid="D1", manual_campaign_id="7")),
]
NEWEST = [
    # An ad click that the event's own fields call organic.
    *visit(
        "g",
        THIRD,
        columns=collected("google", "organic", gclid="Cj1")
        | last_click(
            cross_channel_campaign=PAID | {"campaign_id": "own"}, google_ads_campaign={"campaign_id": "55"}
        ),
    ),
    # Before the cross-channel record, only the Google Ads record knew of the ad.
    *visit(
        "m",
        THIRD,
        columns=last_click(
            manual_campaign={"source": "google", "medium": "organic"},
            google_ads_campaign={"campaign_id": "56"},
        ),
    ),
    # utm_id, in each record that can hold it.
    *visit(
        "j",
        THIRD,
        columns=last_click(
            cross_channel_campaign=META | {"campaign_id": "(not set)"}, manual_campaign={"campaign_id": "8"}
        ),
    ),
    *visit("k", THIRD, columns=last_click(cross_channel_campaign=META | {"campaign_id": "8"})),
    *visit(
        "l",
        THIRD,
        columns=collected("fb", "paid", manual_campaign_id="8") | last_click(cross_channel_campaign=META),
    ),
    *visit("h", THIRD, columns=last_click(manual_campaign={"source": "partner", "medium": "referral"})),
    *visit("i", THIRD, columns=collected("unused", "unused")),
]
# Source, medium, campaign, its ID, click ID, channel and basis: then sessions by day, and key events.
EXPECTED = {
    ("news", None, "may", None, None, None, "parameters"): ({FIRST: 1}, 1),
    (None, None, None, None, None, None, "none"): ({FIRST: 2}, 0),
    (None, None, None, None, "msclkid", None, "none"): ({FIRST: 1}, 0),
    ("[redacted]", "email", None, None, "gclid", None, "parameters"): ({FIRST: 1}, 0),
    ("bing", "organic", None, None, None, None, "collected"): ({FIRST: 1}, 1),
    ("dv", "display", None, "7", "dclid", None, "collected"): ({SECOND: 1}, 0),
    ("google", "cpc", "brand", "55", "gclid", "Paid Search", "last_click"): ({THIRD: 1}, 0),
    ("google", "cpc", None, "56", None, None, "last_click"): ({THIRD: 1}, 0),
    ("fb", "paid", None, "8", None, None, "last_click"): ({THIRD: 3}, 0),
    ("partner", "referral", None, None, None, None, "last_click"): ({THIRD: 1}, 0),
    (None, None, None, None, None, None, "last_click"): ({THIRD: 1}, 0),
}


def sessions_of(folder, tool, loader=None):
    with fixture.merged(fixture.write_project(folder, tool, loader)) as merged:
        return merged.sessions()


def assert_expected(sessions):
    found = {astuple(one)[:7]: (one.sessions.days, one.key_events) for one in sessions.traffic}
    assert found == EXPECTED
    assert sessions.rows_without_session == {"web": 2, "android": 1}
    assert (sessions.key_events_without_session, sessions.capped_days) == (1, ())


def test_sessions_in_files(tmp_path):
    assert_expected(sessions_of(tmp_path, write_ga4(tmp_path / "ga4", OLDEST + OLDER + NEWEST)))


def test_sessions_in_tables_of_three_ages(tmp_path, loader):
    load_ga4(loader, OLDEST, without=["collected_traffic_source", "session_traffic_source_last_click"])
    load_ga4(loader, OLDER, without=["session_traffic_source_last_click"])
    assert_expected(sessions_of(tmp_path, load_ga4(loader, NEWEST), loader))


@pytest.mark.parametrize("loader", ["duckdb"], indirect=True)
def test_sessions_through_fivetran(tmp_path, loader):
    loader.load("event", fivetran_table(OLDEST + OLDER + NEWEST))
    assert_expected(sessions_of(tmp_path, {"warehouse": "prod", "dataset": loader.dataset}, loader))


def test_above_the_cap_a_session_that_crosses_midnight_counts_on_both_days(tmp_path):
    sessions = sessions_of(tmp_path, write_ga4(tmp_path / "ga4", OLDEST + OLDER) | {"key_cap": 2})
    days = sum((Counter(one.sessions.days) for one in sessions.traffic), Counter())
    assert (days, sessions.capped_days) == ({FIRST: 6, SECOND: 2}, (FIRST,))
