"""Where Stripe's connector keeps charges, invoices and refunds, and what their amounts mean."""

from dataclasses import dataclass

from audit_pipeline.project.config.marketing import SystemOfRecord
from audit_pipeline.warehouses.base import Column
from audit_pipeline.warehouses.connector import Connector, FlatTable
from audit_pipeline.warehouses.dataset import Dataset

# Stripe keeps two decimals for ISK and UGX, although the currencies have none.
_ZERO_DECIMAL = "bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf"
_THREE_DECIMAL = "bhd jod kwd omr tnd"
_DECIMALS = dict.fromkeys(_ZERO_DECIMAL.split(), 0) | dict.fromkeys(_THREE_DECIMAL.split(), 3)

# An invoice that a credit note settled is paid, and has an amount_paid of zero.
_STATUS_AMOUNT_AND_DAY = {
    "charge": ("succeeded", "amount", "created"),
    "invoice": ("paid", "amount_paid", "status_transitions_paid_at"),
    "refund": ("succeeded", "amount", "created"),
}


@dataclass(frozen=True)
class StripeTables:
    table: FlatTable
    status: str
    amount: Column
    day: Column
    key: Column | None
    metadata_key: str
    """The entry of the column `key` that holds the ID, when that column is `metadata`."""
    charges: FlatTable | None
    """Tells which refunds are from test mode."""


def stripe_tables(dataset: Dataset, system: SystemOfRecord) -> StripeTables:
    connector = Connector(dataset, ("stripe",))
    table = connector.need(system.object)
    status, amount, day = _STATUS_AMOUNT_AND_DAY[system.object]
    column, _, metadata_key = (system.key or "").partition(".")
    return StripeTables(
        table,
        status,
        table.need(system.amount or amount),
        table.need(system.date or day),
        table.named(column),
        metadata_key,
        connector.need("charge") if system.object == "refund" and not table.get("livemode") else None,
    )


def in_major_units(amount: float, currency: str) -> str:
    """ "12.50 USD" for 1250, and "1,250 JPY"."""
    decimals = _DECIMALS.get(currency, 2)
    return f"{amount / 10**decimals:,.{decimals}f} {currency.upper()}"
