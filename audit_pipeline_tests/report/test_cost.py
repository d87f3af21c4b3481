"""The brief and the alerts lead with what costs most."""

from dataclasses import replace

from audit_pipeline.alerts.message import compose
from audit_pipeline.findings.finding import FAIL, WARN, Finding
from audit_pipeline.findings.history import Notice
from audit_pipeline.report.brief import brief_of
from audit_pipeline.report.verdict import by_priority

GAP = Finding(FAIL, "Missing.", "D07", "ga4", "purchase", unit="rows", tier=1)
VALUE = replace(GAP, property="value", affected=46, is_money_or_key=True)
COUPON = replace(GAP, property="coupon", affected=300)
BRAND = replace(GAP, property="item_brand", aspect="item", unit="items", affected=4000)
CAPITAL = Finding(FAIL, "Email and email.", "CHN-04", "ga4", affected=9000, unit="sessions")


def test_money_comes_before_other_properties_items_and_tags():
    assert by_priority([CAPITAL, BRAND, COUPON, VALUE]) == [VALUE, COUPON, BRAND, CAPITAL]


def test_a_warning_about_money_leads_unless_it_is_a_stray_row():
    for rows, expected in ((20, ["value", "item_brand"]), (1, ["item_brand"])):
        found = [CAPITAL, BRAND, replace(VALUE, severity=WARN, affected=rows)]
        assert [one.lead.property for one in brief_of(found, []).events["purchase"]] == expected
        message = compose("Shop", notices=[Notice("new", one) for one in found])
        assert message.blocks[0].findings[0].property == expected[0]
