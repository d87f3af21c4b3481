"""MON-03, from a shop's export to the finding."""

import pytest

from audit_pipeline_tests.support.shops import (
    DAYS,
    as_uuid,
    defects,
    monitored,
    on_items,
    orders,
    shop_project,
    tier_1,
)

RELEASES = {
    "hard_coded": lambda sent: {"order_id": "12345678"},
    "item_prefix": on_items(item_id=lambda sku: f"shop_DE_{sku}"),
    "timestamp": lambda sent: {"order_id": f"17731{sent['order_id']}"},
    "uuid": lambda sent: {"order_id": as_uuid(sent["order_id"])},
    "variable": lambda sent: {"order_id": "{{DLV - order}}"},
    "ordinary": lambda sent: {},
}


@pytest.mark.parametrize("tool", ["ga4", "amplitude", "segment"])
def test_a_shop_with_five_orders_a_day_is_told_of_broken_ids(tmp_path, tool):
    rows = [row for event, release in RELEASES.items() for row in orders(event, 5, release)]
    found = monitored(shop_project(tmp_path, tool, rows, tier_1(*RELEASES)), "MON-03")
    assert defects(found) == [
        "hard_coded: FAIL order_id repeated",
        "item_prefix: FAIL item_id form item",
        "timestamp: FAIL order_id length",
        "uuid: FAIL order_id form",
        "variable: FAIL order_id variable",
    ]
    assert "12345678" not in repr(found)


def test_a_list_that_collapses_is_found_and_one_that_leans_is_not(tmp_path):
    rows = orders("collapses", 40, lambda sent: {"payment": "card"})
    rows += orders("leans", 40, lambda sent: {} if sent["payment"] == "wallet" else {"payment": "card"})
    found = monitored(shop_project(tmp_path, "amplitude", rows), "MON-03")
    assert defects(found) == ["collapses: WARN payment repeated"]


@pytest.mark.parametrize("a_day", [5, 20])
def test_ordinary_shops_raise_no_monitor_of_values(tmp_path, a_day):
    rows = [row for shop in range(8) for row in orders(f"shop_{'abcdefgh'[shop]}", a_day, since=DAYS[-1])]
    path = shop_project(tmp_path, "segment", rows)
    found = monitored(path, "MON-01", "MON-02", "MON-03", periods=("window", "recent"))
    assert [one.severity.value for one in found] == ["PASS"] * 6
