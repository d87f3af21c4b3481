"""Where Stripe's connector keeps charges, invoices and refunds."""

from audit_pipeline.project.config.systems_of_record import SystemOfRecord
from audit_pipeline.warehouses.connector import ABSENT, Connector, FlatTable, TableLayout
from audit_pipeline.warehouses.dataset import Dataset

# An invoice that a credit note settled is paid, and has an amount_paid of zero.
STATUS_AMOUNT_AND_DAY = {
    "charge": ("succeeded", "amount", "created"),
    "invoice": ("paid", "amount_paid", "status_transitions_paid_at"),
    "refund": ("succeeded", "amount", "created"),
}
_CHARGES = TableLayout("charge", {"id": "id", "is_live": "livemode"})


def stripe_tables(dataset: Dataset, system: SystemOfRecord) -> dict[str, FlatTable]:
    """By their names in the SQL. `charges` is read only to find the refunds from test mode."""
    connector = Connector(dataset, ("stripe",))
    _, amount, day = STATUS_AMOUNT_AND_DAY[system.object]
    table = connector.need(TableLayout(system.object, {"status": "status", "currency": "currency"}))
    by_charge = system.object == "refund" and not table.get("livemode")
    table = table.having(
        amount=table.need(system.amount or amount),
        id=table.get("id"),
        captured_amount=None if system.amount else table.get("amount_captured"),
        refunded_amount=table.get("amount_refunded"),
        is_captured=table.get("captured"),
        day=table.need(system.date or day),
        key=table.named((system.key or "").partition(".")[0]),
        charge_id=table.need("charge_id") if by_charge else None,
        is_live=None if by_charge else table.need("livemode"),
    )
    return {"records": table, "charges": connector.need(_CHARGES) if by_charge else ABSENT}
