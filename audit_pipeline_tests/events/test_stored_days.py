"""Days that were stored with other columns are read again from the source, and never merged."""

import shutil
from pathlib import Path

import pyarrow.parquet as pq

from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.nights import AS_OF, WINDOW

FORMAT_1 = Path(__file__).parents[1] / "faults" / "format_1"


def test_days_of_the_last_release_are_read_again_once(tmp_path, monkeypatch):
    monkeypatch.setenv("HOOK", "http://127.0.0.1/")
    shop = shutil.copytree(FORMAT_1, tmp_path / "shop")
    assert "label" in pq.read_schema(shop / "state" / "days" / "app" / f"{WINDOW[0]}.parquet").names
    for expected in (list(WINDOW), []):
        with fixture.merged(shop / "audit.yaml", AS_OF) as merge:
            assert merge.refreshed.days_read == expected
            assert merge.inventory().rows == 20
