"""MON-01, from a shop's export to the finding."""

import pytest

from audit_pipeline_tests.support.shops import (
    DAYS,
    RELEASE,
    defects,
    monitored,
    on_items,
    orders,
    shop_project,
    tier_1,
)

RELEASES = {
    "no_value": lambda sent: {"value": None},
    "no_payment": lambda sent: {"payment": "undefined"},
    "no_items": lambda sent: {"items": []},
    "no_item_ids": on_items(item_id=lambda _: "(not set)"),
    "ordinary": lambda sent: {},
}


@pytest.mark.parametrize("tool", ["ga4", "amplitude", "segment"])
def test_a_shop_with_five_orders_a_day_is_told_what_it_lost(tmp_path, tool):
    rows = [row for event, release in RELEASES.items() for row in orders(event, 5, release)]
    found = monitored(shop_project(tmp_path, tool, rows, tier_1(*RELEASES)), "MON-01")
    assert defects(found) == [
        "no_item_ids: FAIL item_id filled item",
        "no_items: FAIL items filled" if tool == "ga4" else "no_items: FAIL products empty",
        "no_payment: WARN payment filled",
        "no_value: FAIL value filled",
    ]


def test_with_no_plan_one_warning_says_what_the_loss_is_worth(tmp_path):
    kept = iter([True] * 4 + [False] * 46)
    rows = orders("purchase", 50, lambda sent: {} if next(kept) else {"value": None, "payment": None})
    rows += orders("refund", 8, RELEASES["no_value"])
    (found,) = monitored(shop_project(tmp_path, "amplitude", rows), "MON-01")
    assert (found.severity.value, found.affected, found.since) == ("WARN", 46, RELEASE)
    assert found.message == (
        "The share of purchase rows with value fell from a usual 100% to 8% on 2026-03-10. About 46 of 50 "
        "orders a day have no value. It changed for payment too. The same happened to refund."
    )


def test_a_required_property_is_left_to_the_rule_about_those(tmp_path):
    plan = tier_1("purchase"), "event,property,type,required\npurchase,value,number,yes\n"
    path = shop_project(tmp_path, "amplitude", orders("purchase", 20, RELEASES["no_value"]), *plan)
    assert [found.rule for found in monitored(path, "MON-01", "D07") if defects([found])] == ["D07"]


def test_fewer_coupons_are_no_defect_but_none_at_all_is(tmp_path):
    rows = orders("fewer", 120, lambda sent: {"coupon": "SPRING" if sent["order_id"][-1] == "0" else None})
    rows += orders("none", 120, lambda sent: {"coupon": None})
    assert defects(monitored(shop_project(tmp_path, "amplitude", rows), "MON-01")) == [
        "none: WARN coupon filled"
    ]


def test_a_first_week_is_not_checked(tmp_path):
    rows = orders("purchase", 20, RELEASES["no_value"], days=DAYS[-5:])
    found = monitored(shop_project(tmp_path, "amplitude", rows), "MON-01")
    assert [one.severity.value for one in found] == ["NOT CHECKED"]
