"""D02: unplanned event."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, feb, judged, sent, table
from audit_pipeline_tests.support.stray_names import stray

CASES = [
    stray("busy_orphan", sent(1000), "WARN 1000", "Priority"),
    stray("qa_ping", sent(2), "WARN 2", "suggests a test"),
    stray("contest_won", sent(2), "WARN 2", "add it to the plan"),
    stray("old_orphan", sent(2, feb(-2)), "INFO", "2026-01-29"),
    stray("session_start", sent(9)),
    Case("Signed Up", sent(3), "WARN 3", {"ga4_name": "sign_up"}, says="calls it sign_up"),
    Case("kept_home", sent(4), "WARN 4", {"ga4_name": "not sent"}, says="not sent to this tool"),
    stray("Cart Opened", sent(9), "WARN 9"),
    stray("cart_opened", sent(3)),
    *(stray(f"sku_{n}", sent(1)) for n in range(10, 20)),
    *(stray(f"doc_{n}", sent(1), "WARN 1") for n in range(10, 19)),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d02"), CASES)


@table(*CASES)
def test_d02(findings, case):
    assert_case(findings, "D02", case)


def test_a_name_gets_one_finding_and_only_a_busy_orphan_is_a_priority(findings):
    orphans = {one.event: one.priority for one in findings if one.rule == "D02" and one.severity == "WARN"}
    assert orphans.keys() == {case.event for case in CASES if "WARN" in case.expected}
    assert [name for name, is_priority in orphans.items() if is_priority] == ["busy_orphan"]
