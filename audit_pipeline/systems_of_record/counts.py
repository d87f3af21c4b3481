"""What the system of record holds for a period: the user's own query, or Stripe's tables."""

from dataclasses import dataclass

from audit_pipeline.errors import SourceError
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.config.marketing import SystemOfRecord
from audit_pipeline.systems_of_record.stripe import in_major_units, stripe_tables
from audit_pipeline.systems_of_record.user_query import bounds, load_query, takes_times
from audit_pipeline.warehouses.connector import refuse_unreadable
from audit_pipeline.warehouses.dataset import Dataset
from audit_pipeline.wording import counted, listed

MOST_KEYS = 2_000_000


@dataclass(frozen=True)
class Recorded:
    count: int
    """A key counts once, however many rows have it."""
    keys: frozenset[int] | None
    """Salted hashes. None when some record has no key, or there are too many."""
    timezone: str
    """In which its days were cut. Empty when that is not known."""
    note: str = ""


def read_records(dataset: Dataset, system: SystemOfRecord, period: Period, zone: str, salt: str) -> Recorded:
    """`zone` is the one in which the tool cuts its days."""
    context: dict[str, object] = {"system": system, "period": period, "salt": salt, "most_keys": MOST_KEYS}
    if system.sql:
        query, stripe = load_query(system.sql), None
        context |= {
            "query": query,
            "bounds": bounds(period, zone),
            "files": dataset.tables if system.files else {},
        }
        zone = zone if takes_times(query) else system.timezone or ""
    else:
        stripe = stripe_tables(dataset, system)
        around = Period(period.start - ONE_DAY, period.end + ONE_DAY)
        context |= {"stripe": stripe, "around": around, "zone": zone}
    name = system.sql.name if system.sql else str(stripe and stripe.table.table)
    try:
        rows = dataset.warehouse.rows("checks/reference_counts.sql", **context)
    except SourceError as error:
        remedy = (
            "Try it in the warehouse's console, and check `key` or `count`." if system.sql else error.remedy
        )
        raise SourceError(f"The records of {name} cannot be counted. {error.reason}", remedy) from None
    refuse_unreadable(rows, name)

    totals = [row for row in rows if row["kind"] == "amount"]
    keyless = round(sum(row["quantity"] or 0 for row in totals))
    distinct = round(sum(row["quantity"] for row in rows if row["kind"] == "keys"))
    keys = frozenset(int(row["key_hash"]) for row in rows if row["kind"] == "key")
    notes = []
    if stripe and totals:
        amounts = sorted((row["currency"] or "", float(row["amount"])) for row in totals)
        money = listed(in_major_units(amount, currency) for currency, amount in amounts)
        notes.append(f"Stripe's {stripe.amount.name.lower()} comes to {money}.")
    if system.key and keyless:
        notes.append(f"Keys were not compared: {system.key} is empty in {counted(keyless, 'record')}.")
    elif len(keys) < distinct:
        notes.append(f"Keys were not compared: there are over {MOST_KEYS:,}.")
    is_whole = system.key and not keyless and len(keys) == distinct
    return Recorded(distinct + keyless, keys if is_whole else None, zone, " ".join(notes))
