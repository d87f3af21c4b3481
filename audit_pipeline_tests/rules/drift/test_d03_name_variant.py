"""D03: name variant."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, feb, judged, sent, table
from audit_pipeline_tests.support.stray_names import stray

CASES = [
    Case("plan_chosen", sent(30)),
    stray("planChosen", sent(8), "FAIL 8", "20% of the action's 40 rows"),
    stray("Plan-Chosen", sent(2), "FAIL 2"),
    stray("plan.chosen", sent(2, feb(-1)), "WARN 0", "last seen on 2026-01-30"),
    stray("Cart Opened", sent(9)),
    stray("cart_opened", sent(3), "FAIL 3", "another spelling of Cart Opened"),
    stray("Cart/Opened", sent(3, feb(-1)), "WARN 0"),
    stray("session_start", sent(9)),
    stray("sessionStart", sent(1), "FAIL 1", "session_start"),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d03"), CASES)


@table(*CASES)
def test_d03(findings, case):
    assert_case(findings, "D03", case)
