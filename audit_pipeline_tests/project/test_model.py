"""What a plan's rows mean for an event."""

import pytest

from audit_pipeline.project.plan.model import Event, Plan, Property

PURCHASE, REFUND = Event("purchase", occurrence_key="order_id"), Event("refund")


@pytest.mark.parametrize("rows", [(), (Property("purchase", "order_id"),), (Property("*", "order_id"),)])
def test_an_occurrence_key_is_a_required_identifier_on_its_own_event(rows):
    plan = Plan((PURCHASE, REFUND), rows)
    [key] = plan.properties_of(PURCHASE)
    assert (key.name, key.required, key.role) == ("order_id", True, "identifier")
    assert not any(one.required or one.role for one in plan.properties_of(REFUND))


@pytest.mark.parametrize(
    ("unit", "role"),
    [
        *((unit, "money") for unit in ("USD", "eur", "usd_cents", "£", "TRY", "cents", "order currency")),
        *((unit, None) for unit in ("", "SEC", "kgs", "per cent", "percent", "ISO 4217 currency code")),
    ],
)
def test_a_currency_as_its_unit_makes_a_property_money(unit, role):
    [value] = Plan((REFUND,), (Property("refund", "value", unit=unit),)).properties_of(REFUND)
    assert value.role == role
