"""SRC-04: table grain."""

import pytest

from audit_pipeline_tests.support.outputs import READ
from audit_pipeline_tests.support.publication_rules import findings


@pytest.mark.parametrize(
    ("ids", "read", "severity", "affected"),
    [
        ((1, 2, 3), {}, "PASS", 0),
        ((1, 1, 1, 2), {}, "FAIL", 2),
        ((1, "", ""), {}, "FAIL", 2),
        ((), {}, "NOT CHECKED", None),
        ((1, 1), {"grain": None}, "NOT CHECKED", None),
    ],
)
def test_grain(upload, ids, read, severity, affected):
    upload.configure(reads=[READ | read]).load(ids=ids)
    assert [(f.severity, f.affected) for f in findings(upload, "SRC-04")] == [(severity, affected)]
