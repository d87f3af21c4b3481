"""Reference counts from the user's query and from Stripe, on every warehouse."""

import hashlib
from datetime import date

import pytest

from audit_pipeline.errors import InputError, SourceError
from audit_pipeline.project.config.systems_of_record import SystemOfRecord
from audit_pipeline.systems_of_record import books
from audit_pipeline.systems_of_record.books import prepare_books
from audit_pipeline.systems_of_record.user_query import load_query
from audit_pipeline.warehouses.dataset import Dataset
from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline_tests.support.marketing import OCTOBER, at, load, placed
from audit_pipeline_tests.support.statements import inline

ZONE = "America/New_York"
on_duckdb = pytest.mark.parametrize("loader", ["duckdb"], indirect=True)


def hashes(*keys):
    return {int(hashlib.sha256(f"pepper{key}".encode()).hexdigest()[:15], 16) for key in keys}


def amounts(found):
    return {record.currency: record.amount for record in found.records if record.quantity}


def read(loader, **settings):
    return prepare_books(
        *placed(loader, SystemOfRecord, event="purchase", route="server", **settings), OCTOBER, ZONE, "pepper"
    ).execute()


def query(loader, tmp_path, text, **settings):
    name = inline(loader.dialect, "{{ sql.table(table) }}", table=loader.table("orders")).sql
    (tmp_path / "orders.sql").write_text(text.replace("ORDERS", name))
    return read(loader, type="sql", sql=tmp_path / "orders.sql", **settings)


def test_stripe_counts_live_charges_on_the_tools_days(loader):
    load(
        loader, "charge", "id created status livemode amount currency metadata",
        ("a", at(1, 4), "succeeded", True, 1250, "usd", '{"order-id": "A1"}'),
        ("b", at(29, 3), "succeeded", True, 1250, "jpy", '{"order-id": 55}'),
        ("c", at(9), "succeeded", True, 1250, "kwd", '{"order-id": "A1"}'),
        ("early", at(1, 3), "succeeded", True, 1, "usd", "{}"),
        ("late", at(29, 4), "succeeded", True, 1, "usd", "{}"),
        ("test", at(9), "succeeded", False, 1, "usd", "{}"),
        ("failed", at(9), "failed", True, 1, "usd", "{}"),
        json_columns=["metadata"],
    )  # fmt: skip
    found = read(loader, type="stripe", key="metadata.order-id")
    assert (found.count(OCTOBER), found.keys, found.timezone) == (2, hashes("A1", "55"), ZONE)
    assert amounts(found) == {"JPY": 1250, "KWD": 1.25, "USD": 12.5}


@pytest.mark.parametrize("created", ["10/04/26 12:00", "10/04/2026 12:00"])
def test_a_charge_whose_date_a_spreadsheet_rewrote_is_not_dropped(tmp_path, created):
    (tmp_path / "charge.csv").write_text(
        f"id,created,status,livemode,amount,currency\na,{created},succeeded,true,1250,usd\n"
    )
    stripe = SystemOfRecord(type="stripe", event="purchase", route="server", files=str(tmp_path / "*.csv"))
    with pytest.raises(SourceError, match="cannot be read in 1 of its rows"):
        prepare_books(Dataset(DuckDB(), stripe), stripe, OCTOBER, ZONE, "pepper").execute()


def test_a_charge_counts_once_for_what_was_captured(loader):
    load(
        loader, "charge", "id created status livemode amount amount_captured captured currency",
        *[("part", at(9), "succeeded", True, 900, 700, True, "usd")] * 2,
        ("old", at(9), "succeeded", True, 900, None, None, "usd"),
        ("hold", at(10), "succeeded", True, 900, 0, False, "usd"),
    )  # fmt: skip
    found = read(loader, type="stripe")
    assert (amounts(found), found.by_day) == ({"USD": 16}, {date(2026, 10, 9): 2, date(2026, 10, 10): 0})


def test_an_invoice_counts_when_money_was_paid(loader):
    paid = int(at(9).timestamp())
    load(
        loader, "invoice",
        "id status_transitions_paid_at status livemode is_deleted total amount_paid currency",
        ("a", paid, "paid", True, False, 900, 700, "eur"),
        ("credited", paid, "paid", True, False, 900, 0, "eur"),
        ("open", None, "open", True, False, 900, 0, "eur"),
        ("gone", paid, "paid", True, True, 900, 900, "eur"),
    )  # fmt: skip
    found = read(loader, type="stripe", object="invoice")
    assert (found.count(OCTOBER), found.keys, amounts(found)) == (1, set(), {"EUR": 7})


def test_a_refund_is_in_the_mode_of_its_charge(loader):
    load(loader, "charge", "id livemode", ("live", True), ("test", False))
    rows = (
        (f"re_{charge}", charge, at(9), "succeeded", 100, "usd") for charge in ("live", "test", "unsynced")
    )
    load(loader, "refund", "id charge_id created status amount currency", *rows)
    assert read(loader, type="stripe", object="refund", key="id").keys == hashes("re_live", "re_unsynced")


def test_a_query_gets_its_bounds_and_keeps_its_own_text(loader, tmp_path):
    load(
        loader, "orders", "id placed note",
        (55.0, at(1, 4), ""), (55.0, at(2), ""), (56.0, at(29, 3), ""), (57.0, at(29, 4), ""),
        (58.0, at(2), "{{ 1 }} :end_time; 5%"),
    )  # fmt: skip
    text = """-- what's paid by :start_date
        WITH paid AS (SELECT * FROM ORDERS WHERE note <> '{{ 1 }} :end_time; 5%')
        SELECT id FROM paid WHERE placed >= :start_time AND placed < :end_time; -- done"""
    found = query(loader, tmp_path, text, key="id")
    assert (found.count(OCTOBER), found.keys, found.timezone) == (2, hashes("55", "56"), ZONE)


def test_a_query_may_give_counts(loader, tmp_path):
    load(
        loader,
        "orders",
        "placed n",
        (date(2026, 10, 1), 3),
        (date(2026, 10, 28), 4),
        (date(2026, 10, 29), 50),
    )
    found = query(
        loader, tmp_path, "SELECT n FROM ORDERS WHERE placed BETWEEN :start_date AND :end_date", count="n"
    )
    assert (found.count(OCTOBER), found.keys, found.timezone) == (7, set(), "")


@on_duckdb
def test_records_without_a_key_or_past_the_cap_are_counted(loader, tmp_path, monkeypatch):
    load(loader, "orders", "id placed", ("a", at(2)), ("b", at(2)), (None, at(2)))
    text = "SELECT id FROM ORDERS WHERE placed::date BETWEEN :start_date AND :end_date"
    found = query(loader, tmp_path, text, key="id")
    assert (found.count(OCTOBER), found.keys) == (3, hashes("a", "b"))
    monkeypatch.setattr(books, "MOST_KEYS", 1)
    found = query(loader, tmp_path, text + " AND id IS NOT NULL", key="id")
    assert (found.count(OCTOBER), found.keys, found.is_capped) == (2, set(), True)
    assert query(loader, tmp_path, text + " AND FALSE", key="id").keys == set()
    with pytest.raises(SourceError, match=r"orders\.sql.*order_no"):
        query(loader, tmp_path, text, key="order_no")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SELECT id FROM orders", "must be bounded"),
        ("SELECT id FROM orders WHERE day >= :start_date -- AND day <= :end_date", "must be bounded"),
        ("SELECT id FROM orders WHERE day BETWEEN :start_date AND :end_time", "must be bounded"),
        ("SELECT :start_date, :end_date; SELECT 2", "more than one statement"),
        ("DELETE FROM orders WHERE day BETWEEN :start_date AND :end_date", "must begin with SELECT"),
        ("SELECT (:start_date, :end_date))", "brackets"),
        ("", "must begin with SELECT"),
    ],
)
def test_a_wrong_query_is_refused_before_it_runs(tmp_path, text, cause):
    (tmp_path / "q.sql").write_text(text)
    with pytest.raises(InputError, match=rf"q\.sql.*{cause}"):
        load_query(tmp_path / "q.sql")
