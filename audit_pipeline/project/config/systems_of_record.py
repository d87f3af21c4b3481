"""`systems_of_record`: where to count what really happened."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat

from audit_pipeline.project.config.base import Identifier, Location, OneOrMany, ProjectPath, TimeZone


def _result_column(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*(\.[\w-]+)?", value, re.ASCII):
        raise ValueError(f'"{value}" is not a plain column name, such as order_id')
    return value


ResultColumn = Annotated[str, AfterValidator(_result_column)]


class SystemOfRecord(Location):
    type: Literal["sql", "stripe"]
    """Defaults to the key, or to `sql` when `sql` is given."""
    event: Annotated[str, Field(min_length=1)]
    """The canonical name of the event that each record should have caused."""
    route: Literal["server", "browser"]
    """How the event reaches the tools, which decides how much loss D12 allows."""
    tools: OneOrMany[str] = ()
    """The keys of the tools to compare with. Default: all."""
    band_low: PositiveFloat | None = None
    """The lowest documented ratio of events to records."""
    band_high: PositiveFloat | None = None
    """The highest documented ratio."""
    key: ResultColumn | None = None
    """The column with the ID that the event carries as its occurrence key. Stripe: or `metadata.NAME`."""
    sql: ProjectPath | None = None
    """A file with one SELECT, bounded by `:start_date` and `:end_date`, or `:start_time` and `:end_time`."""
    count: ResultColumn | None = None
    """SQL, in place of `key`: the column to add up."""
    timezone: TimeZone | None = None
    """SQL: the zone in which the query cuts its days."""
    object: Literal["charge", "invoice", "refund"] = "charge"
    """Stripe: what is counted."""
    amount: Identifier | None = None
    """The column of the amount. Stripe's default: what was captured, or an invoice's `amount_paid`."""
    date: Identifier | None = None
    """The column that dates a record. Stripe's default: `created`, or when an invoice was paid."""
    currency: Identifier | None = None
    """SQL: the column of the currency's code."""
    minor_units: bool = False
    """SQL: `amount` is in the currency's smallest unit, as Stripe's amounts are."""
    property: str | None = None
    """REC-01: the event's property that holds the amount. Default: its only money property."""
    currency_property: str | None = None
    """REC-01: the event's property that holds the currency's code. Default: `currency`."""

    def check(self) -> None:
        if not (self.type == "sql" and self.warehouse and not self.files):  # a query names its own tables
            super().check()
        foreign = (
            {"object"} if self.type == "sql" else {"sql", "count", "timezone", "currency", "minor_units"}
        )
        if given := sorted(foreign & self.model_fields_set):
            raise ValueError(f"type `{self.type}` does not take `{given[0]}`")
        if self.type == "sql" and not (self.sql and bool(self.key) != bool(self.count)):
            raise ValueError("give `sql`, and either the `key` column of its rows or their `count` column")
        columns = (self.key, self.count, self.amount, self.date, self.currency) if self.type == "sql" else ()
        if not all(re.fullmatch(r"[A-Za-z_]\w*", column, re.ASCII) for column in columns if column):
            raise ValueError("name a column of the query's result, without its table")
        if self.band_low and self.band_high and self.band_low > self.band_high:
            raise ValueError("`band_low` is above `band_high`")
