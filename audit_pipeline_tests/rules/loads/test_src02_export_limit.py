"""SRC-02: GA4 daily export limit."""

import pytest

from audit_pipeline_tests.support.cases import Case, feb, judged, sent, told


@pytest.mark.parametrize(
    ("limit", "heartbeat", "expected"),
    [(100, feb(1, 31), ""), (13, feb(1, 31), "WARN 1"), (12, feb(1, 20), "FAIL 1")],
)
def test_src02_warns_near_the_limit_and_fails_when_tables_then_go_missing(
    tmp_path, limit, heartbeat, expected
):
    peak = Case("peak", sent(10, feb(5)))  # beside two or three other rows a day
    findings = judged(tmp_path, [peak], heartbeat=heartbeat, profile={"daily_export_limit": limit})
    assert told(findings, "SRC-02", "") == expected
