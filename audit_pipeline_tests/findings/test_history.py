"""The turns of a case over many nights."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from audit_pipeline.findings.finding import FAIL, WARN, Finding
from audit_pipeline.findings.history import Observation, Rise, advance, changes
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.root import Window
from audit_pipeline.rules.classify import (
    is_worth_alerting,
)

GAP = Finding(FAIL, "Missing.", rule="D07", tool="ga4", event="purchase", property="currency")
DROP = Finding(WARN, "Fewer.", rule="VOL-01", tool="ga4", event="purchase")
STOP = Finding(FAIL, "Stopped.", rule="D01", tool="ga4", event="purchase")
LETTERS = {
    "F": [GAP],
    "w": [replace(GAP, severity=WARN)],
    "c": [replace(GAP, severity=WARN, downgraded_from=FAIL, citation="Agreed.")],
    "d": [DROP],
    "S": [DROP, STOP],
    ".": [],
}


def day(night):
    return date(2026, 10, 1) + timedelta(days=night)


def replay(nights):
    """A letter is a night's findings. A fix is confirmed after 3 nights without."""
    cases, told = {}, []
    for night, letter in enumerate(nights):
        observations = [
            Observation(one, day(night), is_worth_alerting(one), story="" if one.property else "rows")
            for one in LETTERS[letter]
        ]

        def confirm(case, night=night):
            return "Gone." if (day(night) - case.last_day).days >= 3 else None

        calendar = Calendar.of(Window(), day(night))
        cases, notices = advance(cases, observations, confirm, calendar, is_first=night == 0)
        assert advance(cases, observations, confirm, calendar, is_first=False) == (cases, [])
        told += [f"{night} {one.turn} {one.finding.rule}" for one in notices]
    return cases, told


@pytest.mark.parametrize(
    ("nights", "expected"),
    [
        pytest.param(".FFF....FF", ["1 new D07", "6 fixed D07", "8 regressed D07"], id="break, fix, relapse"),
        pytest.param(".F.F..F.F.", ["1 new D07"], id="on and off"),
        pytest.param(".FwFwFwFwFwFwF", ["1 new D07"], id="around a threshold"),
        pytest.param(".wwFFFFFFFFFFF", ["1 new D07", "3 worse D07"], id="a sample that fills up"),
        pytest.param(".wwwwwwwwF", ["1 new D07", "9 worse D07"], id="an old warning fails"),
        pytest.param("wwF", ["0 new D07", "2 worse D07"], id="a first night's warning fails"),
        pytest.param("w.....", ["0 new D07"], id="a first night's warning goes"),
        pytest.param(".ccc....", [], id="decided"),
        pytest.param(
            ".ddSSS.....", ["1 new VOL-01", "3 new D01", "8 fixed D01"], id="a drop turns into a stop"
        ),
        pytest.param(".SS.....", ["1 new D01", "5 fixed D01"], id="both at once"),
    ],
)
def test_each_turn_is_told_once(nights, expected):
    assert replay(nights)[1] == expected


@pytest.mark.parametrize(
    ("nights", "status", "is_change"),
    [
        (".F", "new", True),
        (".FF", "ongoing", False),
        (".F...", "fixed", True),
        (".F....", "fixed", False),
        (".F...F", "regressed", True),
    ],
)
def test_a_status_is_a_change_for_one_night(nights, status, is_change):
    (cases, _), today = replay(nights), day(len(nights) - 1)
    assert cases[GAP.id].status(today) == status
    assert [finding.status for finding in changes(cases, today)] == [status] * is_change


def told_of(*observations):
    cases, told = {}, []
    for night, fields in enumerate(observations):
        seen, calendar = Observation(GAP, day(night), **fields), Calendar.of(Window(), day(night))
        cases, notices = advance(cases, [seen], lambda _: None, calendar, is_first=night == 0)
        told += [night for one in notices if one.turn == "worse"]
    return told


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        pytest.param([0, 0.6, 0.6, 0.7, 0.6], [1], id="once"),
        pytest.param([0, 0.2, 0.3, 0.9, 1], [1, 3], id="and again when it takes most rows"),
        pytest.param([0, 0.3, 0, 0, 0.3, 0, 0, 0.3], [1], id="on and off"),
        pytest.param([0, 0.3, *[0] * 8, 0.3], [1, 10], id="back after the quiet week"),
    ],
)
def test_a_gap_that_grows(shares, expected):
    def rise(night):
        since = max(earlier for earlier in range(night) if not shares[earlier]) + 1
        return Rise(day(since), day(night), shares[night])

    assert told_of(*({"rise": rise(n) if share else None} for n, share in enumerate(shares))) == expected


def test_a_new_kind_of_personal_data_is_told_at_once():
    phone = {"personal_kinds": ("phone",), "earlier_kinds": ("phone",)}
    both = phone | {"personal_kinds": ("phone", "email")}
    assert told_of(phone, phone, both, both, phone, both) == [2]


def test_what_an_alert_tells_of_is_among_that_nights_changes():
    slight = replace(GAP, severity=WARN, unit="rows", affected=1)
    cases = {}
    for night, finding in enumerate((slight, replace(slight, affected=16, since=day(0)))):
        calendar = Calendar.of(Window(), day(night))
        cases, notices = advance(
            cases,
            [Observation(finding, day(night), is_worth_alerting(finding))],
            lambda _: None,
            calendar,
            is_first=False,
        )
    assert [one.finding.id for one in notices] == [one.id for one in changes(cases, day(1))] == [GAP.id]


@pytest.mark.parametrize(
    ("severity", "tier", "rows", "of", "expected"),
    [
        (FAIL, 3, 1, 9000, True),
        (WARN, 2, 9, 20, False),
        (WARN, 1, 3, 20, True),
        (WARN, 2, 50, 9000, False),
        (WARN, 2, 90, 9000, True),
    ],
)
def test_stray_rows_are_no_news(severity, tier, rows, of, expected):
    finding = replace(GAP, severity=severity, tier=tier, affected=rows, denominator=of, unit="rows")
    assert is_worth_alerting(finding) is expected
