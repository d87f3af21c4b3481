"""Segment's and RudderStack's inventories, against counts made row by row."""

import pytest

from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.segment_tables import load_segment, write_segment


def rows_without(*absent):
    return fixture.with_values(
        fixture.rows(mixed_types=False), lambda values: {k: v for k, v in values.items() if v not in absent}
    )


ROWS = rows_without(None)  # a column cannot tell a null from nothing


@pytest.mark.parametrize(
    ("vendor", "suffix"), [("segment", "parquet"), ("segment", "csv"), ("rudderstack", "json")]
)
def test_files_give_the_counted_inventory(tmp_path, vendor, suffix):
    rows = rows_without(None, "") if suffix == "csv" else ROWS
    fixture.check(tmp_path, write_segment(tmp_path / "export", rows, vendor, suffix), rows)


@pytest.mark.parametrize("vendor", ["segment", "rudderstack"])
def test_tables_give_the_counted_inventory(tmp_path, loader, vendor):
    fixture.check(tmp_path, load_segment(loader, ROWS, vendor), ROWS, loader)
