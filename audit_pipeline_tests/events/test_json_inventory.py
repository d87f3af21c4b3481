"""Amplitude's, Mixpanel's and PostHog's inventories, against counts made row by row."""

import pytest

from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import deal
from audit_pipeline_tests.support.json_exports import TOOLS, load_export, write_export, write_table

ODD_KEYS = ("a.b", 'say "hi"', "back\\slash", "a/b~c", "it's", "Größe", "*", "0", "two words", "[x]")
ROWS = [
    *fixture.rows(),
    *deal(1, "nested", fixture.FIRST, tags=["a", 1], cart={"id": 1, "lines": []}, none=[], big=2**63 + 1),
    *deal(1, "odd_keys", fixture.FIRST, properties=dict.fromkeys(ODD_KEYS, "held")),
    *deal(2, "from_elsewhere", fixture.SECOND, source=["server", ""].__getitem__),
]
pytestmark = pytest.mark.parametrize("tool", TOOLS)


def test_the_vendors_files_give_the_counted_inventory(tmp_path, tool):
    fixture.check(tmp_path, write_export(tool, tmp_path / "export", ROWS), ROWS)


def test_a_mix_of_formats_gives_the_counted_inventory(tmp_path, tool):
    folder = tmp_path / "export"
    write_table(tool, folder / "part.csv", [row for row in ROWS if row.serial % 2])
    fixture.check(
        tmp_path, write_table(tool, folder / "part.parquet", [r for r in ROWS if not r.serial % 2]), ROWS
    )


def test_the_vendors_table_gives_the_counted_inventory(tmp_path, loader, tool):
    fixture.check(tmp_path, load_export(tool, loader, ROWS), ROWS, loader)
