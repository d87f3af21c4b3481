"""D08: optional property unseen."""

import pytest

from audit_pipeline_tests.support.cases import assert_case, judged, table
from audit_pipeline_tests.support.property_cases import case

CASES = [
    case("busy", 1000, [], None, "WARN p 1000"),
    case("one_short", 999, [], None),
    case("once", 1000, ["a"], None),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d08"), CASES, "amplitude")


@table(*CASES)
def test_d08(findings, case):
    assert_case(findings, "D08", case)
