"""Each kind of file in the state, emptied, cut short or overwritten."""

import json
import random
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.events.inventory.day_store import DayStore, Label
from audit_pipeline.gate.verdict import judge
from audit_pipeline.outputs.records import Drill
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.budget import Budget
from audit_pipeline_tests.support.nights import (
    AS_OF,
    SHOP_FIGURES,
    figures,
    files_in,
    night,
    publish,
    remember_answers,
    restore,
    shop,
)
from audit_pipeline_tests.support.outputs import Upload
from audit_pipeline_tests.support.projects import call

DAMAGES = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "another file": lambda content: b'{"name": "something else"}',
}
each_damage = pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)


def spoil(file, damage=DAMAGES["cut short"]):
    file.write_bytes(spoilt := damage(file.read_bytes()))
    return spoilt


@pytest.fixture
def watched_shop(tmp_path, inbox, monkeypatch):
    """After its first night, whose alert has been taken."""
    remember_answers(monkeypatch)
    path = shop(tmp_path, alerts={"routes": {"all": {"webhook": inbox.url}}})
    night(path)
    assert len(inbox.take()) == 1
    return path


def test_an_audit_gets_past_any_one_damaged_file(watched_shop, inbox):
    state = watched_shop.parent / ".audit"
    sound = files_in(state)
    days_to_read = {"salt": 2, "days/app/2026-03-12.parquet": 1, "files/app.json": 0}
    records = ("history/cases.json", "alerts/receipts.json")
    for damage, name in zip([*DAMAGES.values()] * 2, [*days_to_read, *records], strict=False):
        restore(state, sound)
        spoilt = spoil(state / name, damage)
        outcome = night(watched_shop)
        assert (figures(outcome), outcome.result.errors, outcome.warnings) == (SHOP_FIGURES, (), ()), name
        assert outcome.result.tools[0].days_read == days_to_read.get(name, 0), name
        assert inbox.take() == [], "nothing is news a second time"
        assert list(files_in(state / "damaged").values()) == [spoilt] * (name in records)


@pytest.mark.parametrize("name", ["history/cases.json", "alerts/receipts.json"])
def test_with_its_spare_damaged_too_a_record_stays_and_people_are_told(watched_shop, inbox, name):
    state = watched_shop.parent / ".audit"
    spoilt = [spoil(state / name), spoil(state / "spare" / name)]
    outcome = night(watched_shop)
    assert figures(outcome) == SHOP_FIGURES
    assert bool(outcome.result.errors) == name.startswith("history")
    assert f"{name} is damaged" in json.dumps(inbox.take())
    assert [(state / name).read_bytes(), (state / "spare" / name).read_bytes()] == spoilt


def test_a_changed_bit_anywhere_in_a_stored_day_is_seen(tmp_path):
    store, day, chance = DayStore(State(str(tmp_path)), "app"), date(2026, 3, 1), random.Random(9)
    label = Label("v1", "s", "d", datetime(2026, 3, 2, tzinfo=UTC), 40, 0, False)
    content = store.write(day, label, pa.table({"event": ["purchase", "refund"], "row_count": [38, 2]}))
    assert store.read(day) == (label, content)
    for place in range(0, len(content), 3):
        changed = bytearray(content)
        changed[place] ^= 1 << chance.randrange(8)
        (tmp_path / "days/app/2026-03-01.parquet").write_bytes(changed)
        assert store.read(day) is None, place


@each_damage
def test_a_damaged_salt_is_replaced_and_never_used(tmp_path, damage):
    first = State(str(tmp_path)).salt
    spoil(tmp_path / "salt", damage)
    second = State(str(tmp_path)).salt
    assert (len(second), State(str(tmp_path)).salt) == (len(first), second)
    assert second != first


@each_damage
def test_the_days_cap_holds_over_a_damaged_ledger(tmp_path, damage):
    budget = Budget("prod", State(str(tmp_path)), per_statement=100, per_day=100)
    with budget.charge(70):
        pass
    [ledger] = tmp_path.glob("usage/prod/*.json")
    spoil(ledger, damage)
    with pytest.raises(SourceError, match="is left of today's"), budget.charge(70):
        pass
    spoil(tmp_path / "spare" / ledger.relative_to(tmp_path), damage)
    with pytest.raises(SourceError, match="is damaged"), budget.charge(1):
        pass


@each_damage
def test_no_damaged_record_lets_a_build_through_twice(tmp_path, damage):
    upload, state, arrived = Upload(tmp_path), tmp_path / ".audit", []
    publish(upload.path, arrived)
    sound = files_in(state)
    for name in [name for name in sound if name.startswith("outputs/")]:
        restore(state, sound)
        spoilt = spoil(state / name, damage)
        with upload.run() as run:
            verdict = judge(run, "upload")
        assert verdict.sent_at or not verdict.is_open, name
        upload.load()
        assert publish(upload.path, arrived).send.status == "sent", "a new build is not held up"
        assert (state / name).read_bytes() == spoilt or name.endswith(("last_sent.json", "latest_sends.json"))
    assert len(set(arrived)) == len(arrived) == 7


@each_damage
def test_a_drill_outlives_damage_to_its_record(tmp_path, damage):
    records, at = Upload(tmp_path).records, datetime(2026, 3, 1, tzinfo=UTC)
    records.add_drill(drill := Drill("Ana", "a safe copy", "digest", at, at + timedelta(seconds=9), True, ()))
    spoil(next(tmp_path.glob(".audit/outputs/upload/drills/*.json")), damage)
    assert records.drills() == [drill]


@each_damage
def test_a_damaged_format_marker_stops_a_run_before_it_writes(tmp_path, damage):
    path, state = shop(tmp_path), tmp_path / ".audit"
    restore(state, {"format.json": damage(b'{"format": 1}\n')})
    done = call("run", "-c", path, "--as-of", AS_OF)
    assert (done.status, list(files_in(state))) == (3, ["format.json"])
    assert "format.json is damaged. Delete it, unless a newer version" in done.output


def test_a_damaged_lease_on_an_object_store_has_lapsed(tmp_path):
    state = State(f"memory://{tmp_path.name}")
    state.write("locks/history.lock", b"")
    with state.lock("history"):
        assert float(state.read("locks/history.lock")) > 0
    assert state.read("locks/history.lock") is None
