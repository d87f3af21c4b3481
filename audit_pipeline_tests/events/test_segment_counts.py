"""The counts by segment and by identity, for each vendor's layout and on each warehouse."""

from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import deal, load_ga4, write_ga4
from audit_pipeline_tests.support.fixture import FIRST
from audit_pipeline_tests.support.json_exports import load_export, write_export
from audit_pipeline_tests.support.segment_columns import CHROME, SAFARI, as_sent
from audit_pipeline_tests.support.segment_tables import load_segment, write_segment


def stored(folder, tool, loader=None):
    with fixture.merged(fixture.write_project(folder, tool, loader)) as merge:
        return pq.read_table(merge.refreshed.file(FIRST)).to_pylist()


def counts(rows, part, *keys, value="row_count"):
    return {tuple(row[key] for key in keys): row[value] for row in rows if row["part"] == part}


def orders(tool):
    """Safari's have no amount. One user is on three devices, and one row has no device."""
    common = {"order_id": lambda n: f"A{n}", "session": 7}
    return as_sent(
        tool,
        [
            *deal(6, "purchase", FIRST, amount=2.5, device_id=lambda n: f"c{n % 3}", **CHROME, **common),
            *deal(2, "purchase", FIRST, device_id="s", user_id="user-2", **SAFARI, **common),
            *deal(1, "sign_up", FIRST, device_id=None, user_id="user-3", **SAFARI),
            *deal(4, "purchase", FIRST, user_id="tester-7", **SAFARI),
        ],
    )


def check(rows):
    segments = counts(rows, "segments", "event", "dimension", "segment")
    assert segments["purchase", "", ""] == 8
    assert segments["purchase", "browser", "Chrome"] == 6
    assert segments["purchase", "browser", "Safari"] == 2
    assert segments["purchase", "host", "shop.test"] == 8
    assert segments["purchase", "device", "mobile"] == 2
    assert segments["sign_up", "country", "Kenya"] == 1
    devices = counts(rows, "segments", "event", "segment", value="device_count")
    assert (devices["purchase", "Chrome"], devices["purchase", "Safari"]) == (3, 1)

    defects = counts(rows, "segment_defects", "property", "defect", "segment")
    assert defects["amount", "missing", ""] == defects["amount", "missing", "Safari"] == 2
    assert not {("amount", "missing", "Chrome"), ("amount", "missing", "shop.test")} & defects.keys()

    identity = counts(rows, "identity", "event", "measure")
    expected = {"all_rows": 9, "device_rows": 8, "devices": 4, "most_device_rows": 2, "most_user_devices": 3}
    assert {measure: identity[None, measure] for measure in expected} == expected
    return identity


@pytest.mark.parametrize("tool", ["ga4", "amplitude", "segment"])
def test_each_layout_on_each_warehouse(tmp_path, loader, tool):
    load = {"ga4": load_ga4, "segment": load_segment}.get(tool, lambda *given: load_export(tool, *given))
    identity = check(stored(tmp_path, load(loader, orders(tool)), loader))
    assert identity[None, "sessions"] == 4
    assert identity["sign_up", "no_device"] == identity["sign_up", "no_session"] == 1


@pytest.mark.parametrize(("tool", "sessions"), [("mixpanel", 0), ("posthog", 4)])
def test_the_other_vendors(tmp_path, tool, sessions):
    identity = check(stored(tmp_path, write_export(tool, tmp_path / "data", orders(tool))))
    assert identity[None, "sessions"] == sessions


def test_amplitudes_os_is_a_browser_only_on_the_web(tmp_path):
    rows = [
        *deal(1, "purchase", FIRST, columns={"os_name": "Firefox", "session_id": -1}),
        *deal(1, "purchase", FIRST, source="ios", columns={"os_name": "ios", "session_id": -1}),
    ]
    found = stored(tmp_path, write_export("amplitude", tmp_path / "data", rows))
    named = {key for key in counts(found, "segments", "dimension", "segment") if key[0]}
    assert named == {("browser", "Firefox"), ("system", "ios")}
    assert counts(found, "identity", "measure")["sessions",] == 0


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("(Windows NT 10.0) Chrome/120.0 Safari/537.36 Edg/120.0", {"Edge", "Windows", "desktop"}),
        (
            "(iPhone; CPU iPhone OS 17_1 like Mac OS X) CriOS/120 Mobile/15E Safari/604",
            {"Chrome", "iOS", "mobile"},
        ),
        ("(Linux; Android 14) Chrome/120.0 Mobile Safari/537.36", {"Chrome", "Android", "mobile"}),
        ("(Macintosh; Intel Mac OS X 10_15_7) Version/17.1 Safari/605.1.15", {"Safari", "macOS", "desktop"}),
    ],
)
def test_a_user_agent_gives_browser_system_and_device(tmp_path, agent, expected):
    rows = deal(1, "purchase", FIRST, columns={"context_user_agent": f"Mozilla/5.0 {agent}"})
    found = counts(stored(tmp_path, write_segment(tmp_path / "data", rows)), "segments", "segment")
    assert {segment for (segment,) in found if segment} == expected


def test_segments_are_capped_and_no_personal_one_is_named(tmp_path):
    rows = [
        *deal(60, "purchase", FIRST, **CHROME | {"country": lambda n: f"Land {n}"}),
        *deal(9, "purchase", FIRST, **CHROME | {"browser": "ada@example.com", "host": "ada@example.com"}),
        *deal(9, "purchase", FIRST, **CHROME | {"host": "203.0.113.77"}),
        *deal(1, "purchase", FIRST, **CHROME | {"host": "rare.test"}),
    ]
    rows = [replace(row, device_id="device-zq") for row in as_sent("ga4", rows)]
    found = stored(tmp_path, write_ga4(tmp_path / "data", rows))
    segments = counts(found, "segments", "dimension", "segment")
    assert sum(dimension == "country" for dimension, _ in segments) == 25 + 1
    assert segments["country", "[other]"] == 60 - 24
    assert not any(text in str(found) for text in ("ada@", "203.0", "rare.test", "device-zq", "user-1001"))
