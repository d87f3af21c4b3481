"""Amplitude's, Mixpanel's and PostHog's files as they are really saved, and as they break."""

import gzip
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline_tests.support.exports import Row, deal
from audit_pipeline_tests.support.fixture import FIRST, SECOND
from audit_pipeline_tests.support.json_exports import inventory_of, load_export, write_export, write_table

SECRET = "ada@example.com"
LINE = (
    json.dumps({"event_type": "seen", "event_time": f"{FIRST} 12:00:00", "user_id": SECRET}).encode() + b"\n"
)
HEADER = b"event_type,event_time,event_properties\n"
PACKED = gzip.compress(b"".join(LINE.replace(b"seen", b"seen %d" % n) for n in range(500)))


def with_file(tmp_path, name, content):
    tool = write_export("amplitude", tmp_path / "export", deal(2, "seen", FIRST))
    write_table("amplitude", tmp_path / "export" / "good.csv", deal(1, "seen", FIRST))
    write_table("amplitude", tmp_path / "export" / "good.parquet", deal(1, "seen", FIRST))
    (tmp_path / "export" / name).write_bytes(content)
    return inventory_of(tmp_path, tool)


BROKEN = {
    "plain.json.gz": b"not gzip",
    "cut.json.gz": PACKED[: len(PACKED) // 2],
    "cut[1].json": LINE + LINE[:-9],
    "stopped.jsonl": LINE + b"terminated early\n",
    "open_array.json": b"[" + LINE + b"," + LINE[:-9],
    "error#1.json": b'{"error": "Invalid API key"}',
    "undated[1].json": LINE.replace(b"2026-03-08", b"08/03/2026"),
    "cut.parquet": b"PAR1" + SECRET.encode(),
    "ragged.csv": HEADER + b"seen,2026-03-08 12:00:00,{}\nseen,2026-03-08 12:00:00,{},x," + SECRET.encode(),
    "other.csv": b"name,mail\nAda," + SECRET.encode(),
    "archive.zip": b"PK",
    "archive.tar": b"ustar",
}


@pytest.mark.parametrize("name", BROKEN)
def test_an_unreadable_file_is_named_and_not_quoted(tmp_path, name):
    with pytest.raises(SourceError) as caught:
        with_file(tmp_path, name, BROKEN[name])
    assert name in str(caught.value)
    assert SECRET not in str(caught.value)


def test_a_damaged_page_of_parquet_is_traced_to_its_file(tmp_path):
    write_table("amplitude", tmp_path / "whole.parquet", deal(50, "seen", FIRST))
    whole = (tmp_path / "whole.parquet").read_bytes()
    with pytest.raises(SourceError, match=r"^\S+/later.parquet is not"):
        with_file(tmp_path, "later.parquet", whole[:4] + b"\xff" * 20 + whole[24:])


def test_half_an_emoji_is_named_as_the_cause(tmp_path):
    with pytest.raises(SourceError, match=r"cut\.json holds half of a character"):
        with_file(tmp_path, "cut.json", LINE.replace(b"seen", rb"seen \ud83d"))


def test_utf_16_is_named_as_the_cause(tmp_path):
    with pytest.raises(SourceError, match=r"wide\.json is in UTF-16"):
        with_file(tmp_path, "wide.json", LINE.decode().encode("utf-16"))


def test_harmless_oddities_change_nothing(tmp_path):
    folder = tmp_path / "export"
    folder.mkdir()
    row = b"seen,2026-03-08T12:00:00Z,{}\r\n"
    for name, content in {
        "empty.json": b"",
        "empty.json.gz": gzip.compress(b""),
        "windows.json": b"\r\n" + LINE.replace(b"\n", b"\r\n") + b"\r\n",
        "array.json": json.dumps([json.loads(LINE)] * 2, indent=2).encode(),
        "packed.json.zst": pa.compress(LINE, "zstd", asbytes=True),
        "_SUCCESS": b"",
        "empty.csv": b"",
        "header_only.csv": HEADER,
        "semicolons.csv": b"\xef\xbb\xbf"
        + (HEADER.upper().replace(b"\n", b"\r\n") + row).replace(b",", b";"),
        "bigquery.json": LINE.replace(b":00:00", b":00:00.123 UTC"),
    }.items():
        (folder / name).write_bytes(content)
    assert with_file(tmp_path, "wrong_clock.json", LINE.replace(b"2026", b"58155")).rows == 4 + 6


def test_a_csv_row_that_begins_with_a_hash_is_no_comment(tmp_path):
    rows = "".join(f"{uuid},seen,{FIRST},{{}}\n" for uuid in ("#1", "2", "3"))
    (tmp_path / "saved.csv").write_text(f"uuid,{HEADER.decode()}{rows}")
    assert inventory_of(tmp_path, {"type": "amplitude", "files": "saved.csv"}).rows == 3


def test_headings_may_be_spaced_but_not_in_only_some_files(tmp_path):
    text = f"Event Type,Event Time,Event Properties\nseen,{FIRST},{{}}\n".encode()
    (tmp_path / "saved.csv").write_bytes(text)
    assert inventory_of(tmp_path, {"type": "amplitude", "files": "saved.csv"}).rows == 1
    with pytest.raises(SourceError, match="headed both"):
        with_file(tmp_path, "saved.csv", text)


def test_snowflakes_csv_has_its_own_null_and_offset(tmp_path):
    text = f"EVENT_TYPE,EVENT_TIME,EVENT_PROPERTIES,USER_ID\nseen,{FIRST} 23:00:00.000 -0700,\\N,\\N\n"
    (tmp_path / "data_0_0_0.csv").write_text(text)
    seen = inventory_of(tmp_path, {"type": "amplitude", "files": "data_*"}).events["seen"]
    assert (seen.rows.days, seen.properties) == ({SECOND: 1}, {})
    assert list(seen.identifiers["identity", "user_id"]) == ["null"]


def test_amplitudes_archive_is_read_as_it_comes_and_again_when_replaced(tmp_path):
    for hours in (2, 3):
        with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
            archive.writestr("__MACOSX/._4242.json.gz", b"not data")
            for hour in range(hours):
                archive.writestr(f"4242/4242_{FIRST}_{hour}#0.json.gz", gzip.compress(LINE))
        assert inventory_of(tmp_path, {"type": "amplitude", "files": "*.zip"}).rows == hours


def test_posthogs_distinct_id_may_lie_in_its_properties(tmp_path):
    line = {"event": "seen", "timestamp": f"{FIRST}T10:00:00Z", "properties": {"distinct_id": "guest"}}
    (tmp_path / "sent.json").write_text(json.dumps(line))
    seen = inventory_of(tmp_path, {"type": "posthog", "files": "sent.json"}).events["seen"]
    assert list(seen.identifiers["identity", "user_id"]) == ["placeholder"]


def test_ga4_saved_from_bigquerys_console_is_one_array_with_quoted_numbers(tmp_path):
    value = {"string_value": None, "int_value": None, "double_value": "9.5"}
    row = {
        "event_date": f"{FIRST:%Y%m%d}",
        "event_name": "seen",
        "event_params": [{"key": "a", "value": value}],
    }
    (tmp_path / "bquxjob_1a.json").write_text(json.dumps([row, row], indent=2))
    (tmp_path / "pseudonymous_users_20260308.json").write_text('{"pseudo_user_id": "1"}')
    seen = inventory_of(tmp_path, {"type": "ga4", "files": "*.json"}).events["seen"]
    assert seen.properties["event", "a"].types == {"number": 2}


def test_ga4_saved_as_csv_is_refused_with_the_cause(tmp_path):
    (tmp_path / "saved.csv").write_text(
        "event_date,event_timestamp,event_name,event_params.key\n20260308,1,a,b\n"
    )
    with pytest.raises(SourceError, match=r"saved\.csv is CSV"):
        inventory_of(tmp_path, {"type": "ga4", "files": "saved.csv"})


def test_csv_text_is_not_taken_for_numbers(tmp_path):
    rows = deal(2, "seen", FIRST, app_version="1.10", user_id="19007199254740993001")
    seen = inventory_of(tmp_path, write_table("amplitude", tmp_path / "export" / "a.csv", rows)).events[
        "seen"
    ]
    assert seen.rows.versions == {"1.10": 2}
    assert list(seen.identifiers["identity", "user_id"]) == ["above_2_53"]


def test_mixpanels_time_may_be_seconds_milliseconds_or_text(tmp_path):
    last = 1_773_014_399  # 23:59:59 UTC on FIRST
    lines = [
        *({"event": "seen", "properties": {"time": time}} for time in (last, last + 0.9, last * 1000 + 999)),
        *(
            {"event_name": "seen", "time": time, "properties": "{}"}
            for time in (last + 1, f"{SECOND}T00:00:00Z")
        ),
    ]
    (tmp_path / "raw.jsonl").write_text("\n".join(map(json.dumps, lines)))
    inventory = inventory_of(tmp_path, {"type": "mixpanel", "files": "raw.jsonl"})
    assert inventory.export.rows_by_day == {FIRST: 3, SECOND: 2}


def test_fivetrans_mixpanel_columns_stand_for_mixpanels_own_keys(tmp_path):
    (tmp_path / "event.csv").write_text(
        "name,time,properties,mp_lib,app_version_string,current_url\n"
        f"seen,{FIRST} 10:00:00,{{}},android,4.10,https://shop.test/?email=ada\n"
    )
    seen = inventory_of(tmp_path, {"type": "mixpanel", "files": "event.csv"}).events["seen"]
    assert (seen.rows.sources, seen.rows.versions) == ({"android": 1}, {"4.10": 1})
    assert seen.properties["event", "$current_url"].personal.total == 1


def test_posthogs_parquet_may_name_its_codec_and_hold_records(tmp_path):
    rows = [Row("seen", FIRST, {"size": 3}), Row("other", FIRST, {"colour": "red"})]
    lines = [
        {"event": r.event, "timestamp": r.at, "distinct_id": "d", "properties": r.properties} for r in rows
    ]
    pq.write_table(pa.Table.from_pylist(lines), tmp_path / "batch.parquet.zst", compression="zstd")
    events = inventory_of(tmp_path, {"type": "posthog", "files": "*.zst"}).events
    assert {name: {key: p.types for (_, key), p in e.properties.items()} for name, e in events.items()} == {
        "seen": {"size": {"integer": 1}},
        "other": {"colour": {"string": 1}},
    }


@pytest.mark.parametrize("as_text", [True, False])
def test_properties_that_are_no_object_are_shown_as_such(tmp_path, loader, as_text):
    empty, wrong = [None, "null", "[]", *[""] * as_text], ['"text"', "[1]", *['{"cut": "sho'] * as_text]
    rows = [Row("seen", FIRST, {"size": 3})]
    rows += [Row("seen", FIRST, columns={"event_properties": text}) for text in empty + wrong]
    seen = inventory_of(tmp_path, load_export("amplitude", loader, rows, as_text), loader).events["seen"]
    assert {key: stats.present for (_, key), stats in seen.properties.items()} == {
        "size": 1,
        "[not a JSON object]": len(wrong),
    }
