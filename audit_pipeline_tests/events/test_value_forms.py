"""The forms of values, and amounts against their items, on every warehouse."""

import pyarrow.parquet as pq
import pytest

from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import deal, load_ga4
from audit_pipeline_tests.support.ga4_loaders import connector_table
from audit_pipeline_tests.support.json_exports import load_export
from audit_pipeline_tests.support.segment_tables import load_segment
from audit_pipeline_tests.support.shops import as_sent_to

ITEMS = [{"item_id": "A-1", "price": 10.0, "quantity": 3}, {"item_id": "(not set)", "price": 2.0}]
VALUES = [32.0, 32.0, 38.4, 0.0, -5.0, 3200.0]
IDS = ["1234", "1235", "AB12", "gid://shop/7", "{{order}}", "123e4567-e89b-12d3-a456-426614174000"]
ROWS = deal(
    6,
    "paid",
    fixture.FIRST,
    properties=lambda n: {"value": VALUES[n], "cart_id": IDS[n], "way": "aaaabb"[n], "items": ITEMS},
)


def load(tool, loader):
    rows = as_sent_to(tool, ROWS)
    if tool == "ga4" and loader.config["type"] == "snowflake":
        loader.load("analytics_42", connector_table(rows), ["raw"])
        return {"warehouse": "prod", "dataset": loader.dataset}
    loaders = {"ga4": load_ga4, "segment": load_segment}
    return loaders[tool](loader, rows) if tool in loaders else load_export(tool, loader, rows)


@pytest.mark.parametrize("tool", ["ga4", "amplitude", "segment"])
def test_only_forms_and_sizes_are_stored(tmp_path, loader, tool):
    with fixture.merged(fixture.write_project(tmp_path, load(tool, loader), loader)) as merge:
        stored = pq.read_table(merge.refreshed.file(fixture.FIRST)).to_pylist()

    def counts(part, key, column="row_count"):
        rows = [row for row in stored if (row["part"], row["property"]) == (part, key)]
        return {(row["value_form"], row["value_size"]): row[column] for row in rows}

    # 32 to 63 is 2^5, and 3200 is above 2^11.
    amounts = {("positive", 5): 3, ("positive", 11): 1, ("zero", None): 1, ("negative", None): 1}
    assert counts("forms", "value") == amounts
    assert counts("forms", "value", "top_rows")["positive", 5] == 2
    assert counts("forms", "cart_id") == {
        ("id:digits", 4): 2,
        ("id:letters", 4): 1,
        ("id::", 12): 1,
        ("variable", None): 1,
        ("id:uuid", 36): 1,
    }
    assert counts("forms", "way", "top_rows") == {("text", None): 4}
    assert counts("forms", "item_id") == {("id:-", 3): 6}
    assert sum(counts("forms", "").values()) == 12
    # The items come to 32. 25 ln(1.2) is 4.6, and a hundred times is off the scale.
    assert counts("item_sums", "value") == {(None, 0): 2, (None, 5): 1, (None, 25): 1}
    assert not any(text in repr(stored) for text in ("38.4", "gid://", "AB12"))
