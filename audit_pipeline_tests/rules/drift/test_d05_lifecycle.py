"""D05: lifecycle."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, feb, judged, sent, table

OLD = {"status": "deprecated"}
CASES = [
    Case("still_retired", sent(5), "FAIL 5", {"status": "retired"}),
    Case("long_retired", sent(5, feb(-3)), plan={"status": "retired"}),
    Case("still_deprecated", sent(5), "WARN 5", OLD),
    Case("shipped_early", sent(5), "WARN 5", {"status": "approved"}, says="Amend the plan"),
    Case("new_name", sent(90), plan={"consumers": "Funnel"}),
    Case("old_name", sent(30), "WARN 30", OLD | {"replaced_by": "new_name"}, says="new_name: 75%"),
    Case(
        "read_twice",
        sent(10),
        "FAIL 10",
        OLD | {"replaced_by": "new_name", "consumers": "Funnel"},
        says="Funnel",
    ),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d05"), CASES, "amplitude")


@table(*CASES)
def test_d05(findings, case):
    assert_case(findings, "D05", case)
