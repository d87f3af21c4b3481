"""A table that accumulates: each new day is judged alone."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from audit_pipeline.outputs.profile import ColumnProfile, Profile, SentProfile
from audit_pipeline.outputs.read_tables import read_table
from audit_pipeline.rules.loads.src07_table_profile import Comparison, Limits
from audit_pipeline_tests.support.outputs import Upload

NOW = datetime(2026, 11, 3, 12, tzinfo=UTC)
DAY = timedelta(days=1)


def orders(days_ago, scale=1, gclid="g", count=None):
    chance = random.Random(days_ago)
    for _ in range(count or chance.randint(5, 50)):
        shipped = "yes" if days_ago > 1 else ""
        yield f"{NOW - days_ago * DAY:%F},{scale * chance.lognormvariate(3.7, 0.9):.2f},{gclid},{shipped}"


@pytest.mark.parametrize("column", ["loaded_at", "dated_by"])
def test_one_bad_day_does_not_hide_among_a_year_of_good_ones(tmp_path, column):
    upload = Upload(tmp_path).configure(reads=[{"files": "orders.csv", column: "day"}])

    def profile(now, *rows):
        (tmp_path / "orders.csv").write_text("\n".join(["day,amount,gclid,shipped", *rows, ""]))
        with upload.run(now) as run:
            return read_table(run, run.project.config.outputs["upload"].reads[0]).load.profile

    year = [row for days_ago in range(3, 365) for row in orders(days_ago)]
    # The newest day's orders have not shipped yet, at either send.
    sent = SentProfile(NOW - DAY, profile(NOW - DAY, *year, *(row.removesuffix("yes") for row in orders(2))))

    def defects(**fault):
        now = profile(NOW, *year, *orders(2), *orders(1, count=5, **fault), *orders(0, count=1))
        return [finding.message for finding, _ in Comparison("orders", now, [sent], NOW, Limits()).defects]

    assert defects() == []
    [null], [cents] = defects(gclid=""), defects(scale=100)
    assert null.startswith("In orders on 2026-11-02, gclid is null or empty in 5 of 5 rows")
    assert cents.startswith("In orders on 2026-11-02, amount is typically")


@pytest.mark.parametrize(
    ("earlier", "days_after_saturday", "rows", "is_held"),
    [
        ([200, 230, 190, 205], 0, 20, False),
        ([200, 230, 190, 205, 210], 1, 20, False),
        ([200, 230, 190, 205], 0, 2, True),
        ([200, 230, 190, 205], 3, 20, True),
        ([200, 230, 190, 205, 210, 195, 220], 0, 20, True),  # last Saturday was an ordinary day
        ([2000, 2003, 2004, 2010], 0, 400, True),  # an audience has no weekend
    ],
)
def test_a_daily_upload_may_be_small_on_its_first_weekend(earlier, days_after_saturday, rows, is_held):
    now = NOW + (4 + days_after_saturday) * DAY
    sends = [SentProfile(now - (len(earlier) - n) * DAY, Profile(one)) for n, one in enumerate(earlier)]
    assert bool(Comparison("orders", Profile(rows), sends, now, Limits()).defects) == is_held


def test_a_column_that_began_to_break_before_the_last_send_still_counts_as_full():
    *earlier, last = (Profile(200, {"gclid": ColumnProfile(filled)}) for filled in (200, 200, 200, 165, 40))
    sends = [SentProfile(NOW - (4 - n) * DAY, one) for n, one in enumerate(earlier)]
    assert [found.aspect for found, _ in Comparison("orders", last, sends, NOW, Limits()).defects] == [
        "gclid, null"
    ]
