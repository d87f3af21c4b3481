"""A gate that requires VAL-01."""

from datetime import UTC, date, datetime

import pytest

from audit_pipeline.gate.verdict import judge
from audit_pipeline_tests.support.exports import days_to, deal, write_ga4


@pytest.mark.parametrize(("least", "value", "is_open"), [("0", 9, True), ("0", -9, False), ("", 9, False)])
def test_it_opens_only_on_values_that_were_checked_and_are_valid(upload, least, value, is_open):
    (upload.folder / "events.csv").write_text("event\npurchase\n")
    (upload.folder / "properties.csv").write_text(f"event,property,min\npurchase,value,{least}\n")
    rows = deal(120, "purchase", days_to(date(2026, 11, 19), 3), value=value)
    upload.sections = {
        "plan": {"events": "events.csv", "properties": "properties.csv"},
        "tools": {"ga4": write_ga4(upload.folder, rows)},
    }
    requires = {"rules": "VAL-01", "events": "purchase"}
    upload.configure(build=None, reads={"files": "orders.csv", "sla": "none"}, requires=requires)
    with upload.run(datetime(2026, 11, 20, 6, tzinfo=UTC)) as run:
        assert judge(run, "upload").is_open is is_open
