"""MON-04, on a seeded shop: what one segment loses is told once, and ordinary changes of the mix are not."""

import pytest

from audit_pipeline_tests.support.visitors import DAYS, LAST, changed, told, visits, without

TOOLS = ["ga4", "amplitude", "segment"]


def messages(folder, tool, rows):
    return [finding.message for finding in told(folder, tool, rows, "MON-04")]


@pytest.mark.parametrize("tool", TOOLS)
def test_an_event_lost_in_one_browser_is_one_finding(tmp_path, tool):
    rows = without(visits(), DAYS[-2], browser="Safari", event="add_to_cart")
    (found,) = told(tmp_path, tool, rows, "MON-04")
    assert (found.severity, found.event, found.since) == ("WARN", "add_to_cart", DAYS[-2])
    assert "in the browser Safari fell" in found.message


def test_the_whole_tag_lost_on_phones(tmp_path):
    (message,) = messages(tmp_path, "segment", without(visits(), LAST, device="mobile"))
    assert message.startswith("The share of visitors on mobile devices fell")


def test_a_move_to_another_domain_is_one_finding(tmp_path):
    (message,) = messages(tmp_path, "ga4", changed(visits(), LAST, {"host": "www.shop.test"}))
    assert "on shop.test fell" in message and "began to arrive on www.shop.test" in message


def test_one_tester_gives_away_a_test_site_but_not_a_translation_proxy(tmp_path):
    def one_visitor(host):
        return visits([LAST], 1, seed=9, pages=80, host=host)

    rows = visits() + one_visitor("staging.shop.test") + one_visitor("shop-test.translate.goog")
    (message,) = messages(tmp_path, "amplitude", rows)
    assert "staging.shop.test" in message and "goog" not in message


def test_a_property_lost_in_one_small_segment(tmp_path):
    rows = changed(visits(count=250), LAST, {"currency": None}, browser="Firefox", event="add_to_cart")
    (found,) = told(tmp_path, "segment", rows, "MON-04")
    assert (found.event, found.property) == ("add_to_cart", "currency")
    assert "Firefox fell from a usual 100% to 0%" in found.message


def test_a_property_that_falls_everywhere_is_no_segments(tmp_path):
    rows = changed(visits(), LAST, {"currency": None}, session=lambda session: session % 4 > 0)
    assert not messages(tmp_path, "ga4", rows)


@pytest.mark.parametrize("days", [DAYS[-1:], DAYS[-4:-1]])
def test_a_campaign_in_a_new_country_is_no_alarm(tmp_path, days):
    campaign = visits(days, 500, seed=5, pages=1, buys=0, country="Peru", device="mobile")
    assert not told(tmp_path, "ga4", visits() + campaign, "MON-04", "MON-05")


def released(new_version):
    """Version 2.10 has a third, then two thirds, then all of the devices."""
    rows = visits(DAYS[:-3], source="ios", app_version="2.9")
    for step, day in enumerate(DAYS[-3:], 1):
        rows += visits([day], 120 - 40 * step, seed=step, source="ios", app_version="2.9")
        rows += new_version(visits([day], 40 * step, seed=-step - 9, source="ios", app_version="2.10"))
    return rows


def test_an_ordinary_release_is_no_alarm(tmp_path):
    assert not told(tmp_path, "amplitude", released(list), "MON-04", "MON-05")


def test_a_release_that_loses_an_event(tmp_path):
    rows = released(lambda rows: without(rows, DAYS[0], event="add_to_cart"))
    (message,) = messages(tmp_path, "amplitude", rows)
    assert "in app version ios 2.10 who send add_to_cart fell" in message


def test_an_event_that_falls_in_every_version_is_no_versions(tmp_path):
    rows = without(released(list), DAYS[-2], event="add_to_cart", session=lambda session: session % 20)
    assert not messages(tmp_path, "amplitude", rows)


def test_a_release_that_loses_a_property(tmp_path):
    rows = released(lambda rows: changed(rows, DAYS[0], {"currency": None}))
    (found,) = told(tmp_path, "amplitude", [row for row in rows if row.day <= DAYS[-3]], "MON-01", "MON-04")
    assert found.property == "currency"
    assert "in app version ios 2.10" in " ".join([found.message, *found.notes])
