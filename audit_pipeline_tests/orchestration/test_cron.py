"""Cron lines mean here what they mean to Dagster's scheduler."""

from datetime import UTC, datetime, timedelta
from itertools import takewhile

import pytest
from dagster._utils.schedules import cron_string_iterator, is_valid_cron_string
from pydantic import TypeAdapter, ValidationError

from audit_pipeline.outputs.controls.schedules import CheckSchedule
from audit_pipeline.project.config.base import Cron, ExternalCron
from audit_pipeline.rules.ops.ops03_check_schedule import Limits, check

FIELDS = (
    "* ? */2 */0 */90 0 7 31 59 1-5 5-1 0-7 1-5/2 5/2 1,2 1,,2 L LW 15W W15 1,15w L5 5L L-2 5#2 5#6 mon#1 "
    "wed MON-FRI fri-mon mon-wed#2 mon-5#2 1-fri#2 JAN-MAR H H/2 R 1,L 15-L 1,5#2 1#1,5#2 1-5#2 01 -1 ~ monday"
)
CHANGES = [
    ("Europe/Berlin", "2026-03-29"),
    ("Europe/Berlin", "2026-10-25"),
    ("America/New_York", "2026-03-08"),
    ("America/New_York", "2026-11-01"),
    ("America/Santiago", "2026-09-06"),
    ("Australia/Lord_Howe", "2026-10-04"),
]
LINES = [
    "0 2 * * *",
    "30 2 * * *",
    "30 1 * * *",
    "0,30 2 * * *",
    "30 2,3 * * *",
    "0 */2 * * *",
    "0 0,12 * * *",
]


def is_accepted(kind, line):
    try:
        return bool(TypeAdapter(kind).validate_python(line))
    except ValidationError:
        return False


def test_audit_yaml_takes_the_lines_that_dagster_takes():
    plain = ["0", "6", "*", "*", "*"]
    lines = [" ".join([*plain[:at], field, *plain[at + 1 :]]) for at in range(5) for field in FIELDS.split()]
    lines += ["0 0 30 2 *", "0 0 31 feb 1", "0 0 29 2 *"]
    assert [line for line in lines if is_accepted(Cron, line) != is_valid_cron_string(line)] == []


@pytest.mark.parametrize("line", ["0 6 15W * *", "0 6 31 4 *"])
def test_only_another_scheduler_may_have_a_line_that_dagster_cannot_run(line):
    assert (is_accepted(Cron, line), is_accepted(ExternalCron, line)) == (False, True)


def missed(line, zone, runs, now):
    findings = check(timedelta(days=3), CheckSchedule(line, zone), runs, now, Limits())
    [finding] = [one for one in findings if one.aspect == "runs"]
    assert finding.severity in ("PASS", "FAIL")
    return finding.affected or 0


@pytest.mark.parametrize(("zone", "day"), CHANGES)
def test_dagsters_ticks_miss_nothing_when_the_clocks_change(zone, day):
    change = datetime.fromisoformat(day).replace(tzinfo=UTC)
    start, now = change - timedelta(days=5), change + timedelta(days=2)
    # Dagster's hourly ticks are an hour apart, which a change of half an hour takes off the minute.
    for line in LINES if "Howe" in zone else [*LINES, "30 * * * *", "*/20 * * * *"]:
        ticks = (tick.astimezone(UTC) for tick in cron_string_iterator(start.timestamp(), line, zone))
        runs = list(takewhile(now.__ge__, ticks))
        assert missed(line, zone, runs, now) == 0, line
        gap = [run for run in runs if abs(run - change - timedelta(hours=3)) > timedelta(hours=13)]
        assert missed(line, zone, gap, now) > 0, line


@pytest.mark.parametrize(("hours", "expected"), [([0], 0), ([1], 0), ([0, 1], 0), ([], 1)])
def test_either_pass_through_a_repeated_hour_is_the_one_run(hours, expected):
    runs = [datetime(2026, 10, day, hour, tzinfo=UTC) for day, hour in ((23, 0), (24, 0), (26, 1))]
    runs += [datetime(2026, 10, 25, hour, tzinfo=UTC) for hour in hours]
    assert (
        missed("0 2 * * *", "Europe/Berlin", sorted(runs), datetime(2026, 10, 26, 9, tzinfo=UTC)) == expected
    )
