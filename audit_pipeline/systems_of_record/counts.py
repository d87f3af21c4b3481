"""What the system of record holds for a period: the user's own query, or Stripe's tables."""

from dataclasses import dataclass

from audit_pipeline.errors import SourceError
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.config.marketing import SystemOfRecord
from audit_pipeline.project.times import midnight
from audit_pipeline.runs.query import Prepared, Query, Select
from audit_pipeline.systems_of_record.stripe import STATUS_AMOUNT_AND_DAY, in_major_units, stripe_tables
from audit_pipeline.systems_of_record.user_query import load_query
from audit_pipeline.warehouses.base import Column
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


def records_query(key: tuple[str, ...], system: SystemOfRecord, zone: str) -> Query[Recorded]:
    """`zone` is the one in which the tool cuts its days."""
    return Query(
        key=key,
        setting=f"systems_of_record.{key[0]}",
        description=f"The records that should each have caused a {system.event} event: their count and hashed keys.",
        location=system,
        feeds=("references",),
        result=Recorded,
        prepare=lambda run, period: prepare_records(
            run.connections.dataset(system), system, period, zone, run.project.state.salt
        ),
    )


def prepare_records(
    dataset: Dataset, system: SystemOfRecord, period: Period, zone: str, salt: str
) -> Prepared[Recorded]:
    context: dict[str, object] = {"system": system, "period": period, "salt": salt, "most_keys": MOST_KEYS}
    if system.sql:
        query, name, tables = load_query(system.sql), system.sql.name, {}
        bounds = {
            "start_date": period.start,
            "end_date": period.end,
            "start_time": midnight(period.start, zone),
            "end_time": midnight(period.end + ONE_DAY, zone),  # excluded, unlike the end date
        }
        context |= {"query": query, "bounds": bounds, "files": dataset.tables if system.files else {}}
        if ":start_time" not in query[1::2]:  # the query cuts the days itself
            zone = system.timezone or ""
    else:
        tables = stripe_tables(dataset, system)
        name = str(tables["records"].table)
        context |= {
            **tables,
            "status": STATUS_AMOUNT_AND_DAY[system.object][0],
            "metadata_key": (system.key or "").partition(".")[2],
            "around": Period(period.start - ONE_DAY, period.end + ONE_DAY),
            "zone": zone,
        }
    select = Select.of(dataset.warehouse, "checks/reference_counts.sql", **context)
    amount = tables["records"]["amount"] if tables else None
    read = [table.table for table in tables.values() if table]
    return Prepared(read, [select], lambda: _recorded(select, system, name, amount, zone))


def _recorded(
    select: Select, system: SystemOfRecord, name: str, amount_column: Column | None, zone: str
) -> Recorded:
    try:
        rows = select.rows()
    except SourceError as error:
        remedy = (
            "Try it in the warehouse's console, and check `key` or `count`." if system.sql else error.remedy
        )
        raise SourceError(f"The records of {name} cannot be counted. {error.reason}", remedy) from None
    refuse_unreadable(rows, name)

    totals = [row for row in rows if row["kind"] == "currency"]
    keyless = round(sum(row["keyless_count"] or 0 for row in totals))
    distinct = int(sum(row["key_count"] for row in rows))
    keys = frozenset(int(row["key_hash"]) for row in rows if row["kind"] == "key")
    notes = []
    if amount_column and totals:
        amounts = sorted((row["currency"] or "", float(row["amount"])) for row in totals)
        money = listed(in_major_units(amount, currency) for currency, amount in amounts)
        notes.append(f"Stripe's {amount_column.name.lower()} comes to {money}.")
    if system.key and keyless:
        notes.append(f"Keys were not compared: {system.key} is empty in {counted(keyless, 'record')}.")
    elif len(keys) < distinct:
        notes.append(f"Keys were not compared: there are over {MOST_KEYS:,}.")
    has_all_keys = system.key and not keyless and len(keys) == distinct
    return Recorded(distinct + keyless, keys if has_all_keys else None, zone, " ".join(notes))
