"""A finding that one segment holds names it, and one that is spread out names none."""

from dataclasses import replace

from audit_pipeline_tests.support.visitors import DAYS, LAST, changed, told, visits

PLAN = {
    "events": "event\nadd_to_cart\npage_view\n",
    "properties": "event,property,type,required,allowed_values\nadd_to_cart,currency,string,yes,EUR|USD\n",
}


def notes(folder, tool, rows, rule):
    (found,) = told(folder, tool, rows, rule, **PLAN)
    return " ".join(found.notes)


def test_a_required_property_missing_on_phones(tmp_path):
    rows = changed(visits(DAYS[-2:]), LAST, {"currency": None}, device="mobile")
    assert notes(tmp_path, "segment", rows, "D07").startswith("All of this is on mobile devices")


def test_a_gap_on_all_devices_names_none(tmp_path):
    rows = changed(visits(DAYS[-2:]), LAST, {"currency": None}, session=lambda session: session % 2)
    assert notes(tmp_path, "ga4", rows, "D07") == ""


def test_one_visitors_gap_names_none(tmp_path):
    rows = visits(DAYS[-2:]) + visits([LAST], 1, seed=4, buys=1, browser="Safari", currency=None)
    assert notes(tmp_path, "ga4", rows, "D07") == ""


def test_a_wrong_type_in_one_browser(tmp_path):
    rows = changed(visits(DAYS[-2:]), LAST, {"currency": 978}, browser="Safari", event="add_to_cart")
    assert "in the browser Safari" in notes(tmp_path, "amplitude", rows, "D10")


def test_a_value_outside_the_list_in_one_country(tmp_path):
    rows = changed(visits(DAYS[-2:]), LAST, {"currency": "KSh"}, country="Kenya", event="add_to_cart")
    assert "in Kenya" in notes(tmp_path, "ga4", rows, "D11")


def test_an_unplanned_event_from_one_browser(tmp_path):
    rows = changed(visits(DAYS[-2:]), DAYS[0], {"event": "basket"}, browser="Safari", event="add_to_cart")
    assert "in the browser Safari" in notes(tmp_path, "ga4", rows, "D02")


def test_device_ids_lost_in_one_country(tmp_path):
    rows = changed(visits(), LAST, {"device_id": None}, country="France")
    (found,) = told(tmp_path, "ga4", rows, "MON-04", "MON-05")
    assert found.rule == "MON-05" and "in France" in found.notes[0]


def test_an_event_that_fires_again_in_one_browser(tmp_path):
    rows = visits()
    again = [
        row
        for row in rows
        if row.day == LAST and row.event == "page_view" and row.properties["browser"] == "Safari"
    ]
    rows += [replace(row, serial=row.serial + n * 10**6) for row in again for n in range(1, 6)]
    assert "in the browser Safari" in notes(tmp_path, "ga4", rows, "VOL-01")


def test_a_broken_pattern_on_phones(tmp_path):
    rows = changed(visits(DAYS[-2:]), LAST, {"currency": "eur"}, device="mobile", event="add_to_cart")
    plan = PLAN | {"properties": "event,property,type,pattern\nadd_to_cart,currency,string,^[A-Z]{3}$\n"}
    (found,) = told(tmp_path, "ga4", rows, "VAL-01", **plan)
    assert "on mobile devices" in found.notes[0]
