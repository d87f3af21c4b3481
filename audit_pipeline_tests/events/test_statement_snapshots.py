"""One rendered statement per vendor, so that a change to the SQL shows in review.

To accept a change: UPDATE_SNAPSHOT=1 pytest -k snapshot
"""

import os
from pathlib import Path

import pytest

from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import deal, write_ga4
from audit_pipeline_tests.support.json_exports import TOOLS, write_export
from audit_pipeline_tests.support.projects import output_of
from audit_pipeline_tests.support.segment_tables import write_segment

ROWS = deal(1, "purchase", fixture.FIRST, order_id="A1", amount=9.5)


def export_of(vendor, folder):
    if vendor == "ga4":
        return write_ga4(folder, ROWS)
    return write_export(vendor, folder, ROWS) if vendor in TOOLS else write_segment(folder, ROWS, vendor)


@pytest.mark.parametrize("vendor", ["ga4", "segment", "rudderstack", *TOOLS])
def test_the_statement_matches_its_snapshot(tmp_path, vendor):
    path = fixture.write_project(tmp_path, export_of(vendor, tmp_path / "export"))
    printed = output_of("sql", vendor, "-c", path, "--as-of", fixture.AS_OF).replace(str(tmp_path), ".")
    statement = "".join(f"{line.rstrip()}\n" for line in printed.splitlines())

    snapshot = Path(__file__).with_name("snapshots") / f"{vendor}.sql"
    if os.getenv("UPDATE_SNAPSHOT"):
        snapshot.write_text(statement, encoding="utf-8")
    is_same = statement == snapshot.read_text(encoding="utf-8")
    assert is_same, "Run UPDATE_SNAPSHOT=1 pytest -k snapshot, and review the diff."
