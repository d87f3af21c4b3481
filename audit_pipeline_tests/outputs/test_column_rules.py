"""`columns` under `reads`: the counts on each warehouse, and the manual's examples at the gate."""

import csv
import hashlib
import json
from datetime import UTC, date, datetime, timedelta, timezone

import pyarrow as pa
import pytest
import yaml

from audit_pipeline.errors import InputError
from audit_pipeline.gate.override import draft_override, grant_override
from audit_pipeline.gate.verdict import judge
from audit_pipeline.outputs.build import without_dagster
from audit_pipeline.outputs.read_tables import read_table
from audit_pipeline.rules.loads.src07_table_profile import Limits, check
from audit_pipeline_tests.outputs.test_loads import HOUR, NOW, loads
from audit_pipeline_tests.support.manual import examples
from audit_pipeline_tests.support.outputs import Upload

DAY = timedelta(days=1)
CONVERSIONS, AUDIENCE = (
    next(iter(yaml.safe_load(example.text)["outputs"].values()))["reads"][0]
    for example in examples("yaml", page="output-tables.md")
)


def counts(load):
    return {(found.column, found.rule): found.rows for found in load.violations if found.rows != 0}


def test_each_rule_counts_its_rows(loader, tmp_path):
    table = pa.table(
        {
            "code": ["A-1", "a-1", " ", None, "A-1 "],
            "value": [0.0, 10.0, -0.5, 10.5, None],
            "text": ["5", "five", "11", "", "1e1"],
            "agreed": [True, True, False, None, True],
            "at": [NOW, NOW + 2 * HOUR, NOW - 91 * DAY, NOW - 90 * DAY, None],
            "written": ["2026-11-03 08:00:00-08:00", "2026-11-03 14:00:00+02:00", "soon", "1793700000", None],
            "seconds": [1793700000, 1893700000, 7, None, None],
            "day": [date(2026, 11, 3), date(2026, 11, 4), date(2026, 1, 1), None, None],
        }
    )
    columns = {
        "code": {"required": True, "pattern": r"^(?:[A-Z])-\d+?$", "required_if": "agreed=false"},
        "value": {"min": 0, "max": 10, "allowed_values": [0, 10]},
        "text": {"max": 10, "required_unless": ["code", "agreed"], "allowed_values": "5|11"},
        "agreed": {"allowed_values": [True], "required_if": "value"},
        "at": {"min": "now-90d", "max": "now", "pattern": "^2"},
        "written": {"max": "now"},
        "seconds": {"max": "now"},
        "day": {"min": "2026-01-02", "max": "2026-11-03"},
        "gone": {"required": True},
    }
    (load,) = loads(loader, tmp_path, table, {"columns": columns})
    assert counts(load) == {
        ("code", "required"): 2, ("code", "required_if"): 1, ("code", "pattern"): 2,
        ("value", "min_number"): 1, ("value", "max_number"): 1, ("value", "allowed_values"): 2,
        ("text", "max_number"): 1, ("text", "number"): 1, ("text", "required_unless"): 1,
        ("text", "allowed_values"): 2, ("agreed", "allowed_values"): 1, ("agreed", "required_if"): 1,
        ("at", "min_time"): 1, ("at", "max_time"): 1, ("at", "pattern"): None,
        ("written", "max_time"): 1, ("written", "time"): 1, ("seconds", "max_time"): 1, ("seconds", "time"): 1,
        ("day", "min_time"): 1, ("day", "max_time"): 1, ("gone", "column"): None,
    }  # fmt: skip


def test_the_lookback_does_not_hide_rows_that_are_too_old(loader, tmp_path):
    table = pa.table({"day": [date(2026, 11, 2), date(2020, 1, 1)], "code": ["a", None]})
    reads = [{"code": {"required": True}}, {"day": {"min": "now-90d"}}]
    recent, whole = loads(loader, tmp_path, table, *({"dated_by": "day", "columns": one} for one in reads))
    assert (counts(recent), recent.tested_rows) == ({}, 1)
    assert (counts(whole), whole.tested_rows) == ({("day", "min_time"): 1}, 2)


def ago(days):
    return (datetime.now(timezone(-8 * HOUR)) - days * DAY).isoformat(" ", "seconds")


def conversion(number):
    return {
        "order_id": number,
        "gclid": f"Cj0K{number}" if number % 2 else "",
        "gbraid": "" if number % 2 else f"0AAA{number}",
        "wbraid": "",
        "conversion_action": "customers/1234567890/conversionActions/987",
        "conversion_date_time": ago(number % 80),
        "conversion_value": 20.5,
        "currency_code": "USD",
        "ad_user_data": "GRANTED" if number % 3 else "DENIED",
    }


def member(number):
    hashed = hashlib.sha256(f"{number}@example.com".encode()).hexdigest()
    consent = {"ad_user_data": "GRANTED", "ad_personalization": "GRANTED"}
    return {"hashed_email": hashed, "hashed_phone_number": "", **consent}


def upload_of(folder, read, change, bad=1, rows=20):
    made = conversion if "grain" in read else member
    table = [made(number) | (change if number < bad else {}) for number in range(rows)]
    with (folder / read["files"]).open("w") as file:
        if read["files"].endswith(".json"):
            file.writelines(json.dumps({k: v for k, v in row.items() if v != ""}) + "\n" for row in table)
        else:
            csv.writer(file).writerows([table[0], *(row.values() for row in table)])
    return Upload(folder).configure(reads=[read], build=None)


def standing(upload):
    with upload.run() as run:
        reasons = judge(run, "upload", without_dagster).reasons
    return [reason.message for reason in reasons if not reason.waived_by]


@pytest.mark.parametrize("suffix", ["csv", "json"])
@pytest.mark.parametrize("read", [CONVERSIONS, AUDIENCE], ids=["conversions", "audience"])
def test_the_examples_let_a_sound_table_through(tmp_path, read, suffix):
    assert standing(upload_of(tmp_path, read | {"files": f"table.{suffix}"}, {})) == []


@pytest.mark.parametrize(
    ("read", "change", "told"),
    [
        (CONVERSIONS, {"gbraid": ""}, "gclid is null or blank, as are gbraid and wbraid,"),
        (CONVERSIONS, {"conversion_date_time": ago(-1)}, "conversion_date_time is after now"),
        (CONVERSIONS, {"conversion_date_time": ago(91)}, "conversion_date_time is before now-90d"),
        (CONVERSIONS, {"conversion_date_time": ago(1)[:19]}, "conversion_date_time does not match"),
        (CONVERSIONS, {"conversion_value": -7.25}, "conversion_value is below 0"),
        (CONVERSIONS, {"currency_code": ""}, "while conversion_value is present"),
        (AUDIENCE, {"hashed_email": "ann@example.com"}, "hashed_email does not match"),
        (AUDIENCE, {"hashed_phone_number": "ab" * 16}, "hashed_phone_number does not match"),
        (AUDIENCE, {"ad_personalization": "DENIED"}, "ad_personalization is not GRANTED"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_row_stops_the_first_send_and_is_not_quoted(tmp_path, read, change, told):
    (message,) = standing(upload_of(tmp_path, read, change))
    assert told in message
    assert "1 of 20 rows" in message
    assert not any(str(value) in message for value in change.values() if value)


def test_an_override_holds_at_its_size_and_for_its_rule(tmp_path):
    denied = {"ad_user_data": "DENIED"}
    upload = upload_of(tmp_path, AUDIENCE, denied, bad=3, rows=100)
    draft = draft_override("ann", "known", "7d", datetime.now(UTC))
    assert grant_override(upload.project, "upload", "a-run", without_dagster, draft)[1].is_open
    assert not standing(upload_of(tmp_path, AUDIENCE, denied, bad=4, rows=110))
    assert standing(upload_of(tmp_path, AUDIENCE, denied, bad=30, rows=100))
    assert standing(upload_of(tmp_path, AUDIENCE, {"ad_user_data": ""}, bad=1, rows=100))


def test_a_pattern_that_cannot_run_costs_only_its_own_rule(tmp_path):
    columns = {"hashed_email": {"pattern": "^(?!e3b0)"}, "hashed_phone_number": {"required": True}}
    upload = upload_of(tmp_path, AUDIENCE | {"columns": columns}, {})
    with upload.run() as run:
        table = read_table(run, run.project.config.outputs["upload"].reads[0])
    unchecked, failed = check([table], {}, NOW, Limits())
    assert (unchecked.severity.value, failed.severity.value, failed.affected) == ("NOT CHECKED", "FAIL", 20)
    assert "lookahead" in unchecked.message
    assert len(standing(upload)) == 2


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ({"min": 5, "max": 1}, "`min` is above `max`"),
        ({"min": 0, "max": "now"}, "both numbers or both times"),
        ({"min": "now-90"}, "now-90d"),
        ({"allowed_values": ["DE", False]}, "in quotes"),
        ({"required_if": "value>0"}, "is not a condition"),
        ({"patern": "a"}, '"pattern"'),
    ],
)
def test_mistakes_in_the_rules_are_refused(tmp_path, rules, told):
    with pytest.raises(InputError, match=told):
        _ = Upload(tmp_path).configure(reads=[{"files": "a.csv", "columns": {"a": rules}}]).project
