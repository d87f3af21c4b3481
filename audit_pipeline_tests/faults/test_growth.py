"""Hashes leave the state with the lookback, and records never do."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa

from audit_pipeline.events.inventory.day_store import DayStore, Label
from audit_pipeline.storage.state.store import State
from audit_pipeline_tests.support.exports import days_to
from audit_pipeline_tests.support.json_exports import write_export
from audit_pipeline_tests.support.nights import AS_OF, files_in, night, purchases, shop


def test_days_expire_and_nothing_else_does(tmp_path):
    tool, state = (
        write_export("amplitude", tmp_path / "export", purchases(days_to(AS_OF, 4))),
        tmp_path / ".audit",
    )
    path = shop(tmp_path, tool)
    night(path)
    before = files_in(state)
    night(path, AS_OF + timedelta(days=2))
    assert before.keys() - files_in(state).keys() == {
        "days/app/2026-03-11.parquet",
        "days/app/2026-03-12.parquet",
    }

    # With a mistyped date there is no day to see, and the stored ones were paid for a moment ago.
    before = files_in(state)
    night(path, AS_OF + timedelta(days=3650))
    assert before.keys() <= files_in(state).keys()


def test_so_do_those_of_a_tool_that_is_gone_or_unreadable(tmp_path):
    path, state = (
        shop(tmp_path, {"type": "amplitude", "files": "absent.json"}),
        State(str(tmp_path / ".audit")),
    )
    now = datetime.now(UTC)
    kept, expired = (
        now - timedelta(days=ago) for ago in (3, 4)
    )  # the lookback's first day, and the one before
    for tool in ("app", "renamed"):
        for at in (kept, expired):
            DayStore(state, tool).write(
                at.date(), Label("", "", "", at, 1, 0, False), pa.table({"key_hash": [7]})
            )
    night(path, now.date())
    assert set(files_in(tmp_path / ".audit/days")) == {
        f"{tool}/{kept.date()}.parquet" for tool in ("app", "renamed")
    }
