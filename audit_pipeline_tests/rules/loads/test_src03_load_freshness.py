"""SRC-03: load freshness."""

import pytest

from audit_pipeline_tests.support.outputs import READ
from audit_pipeline_tests.support.publication_rules import NOW, drill, findings, severities


@pytest.mark.parametrize(
    ("load", "read", "severity", "words"),
    [
        ({"hours_ago": 24}, {}, "PASS", "24 hours ago, which is within"),
        ({"hours_ago": 24.5}, {}, "FAIL", "24 hours 30 minutes ago, which is past"),
        ({"hours_ago": -48}, {}, "FAIL", "2 rows with a load time in the future"),
        ({"hours_ago": 99}, {"loaded_at": None}, "PASS", "last changed"),
        ({}, {"sla": None}, "NOT CHECKED", "no SLA"),
        ({}, {"files": "gone.csv"}, "NOT CHECKED", "No file matches"),
        ({"ids": ()}, {}, "FAIL", "no rows"),
    ],
)
def test_freshness(upload, load, read, severity, words):
    upload.configure(reads=[READ | read]).load(now=NOW, **load)
    [finding] = findings(upload, "SRC-03")
    assert finding.severity == severity
    assert words in finding.message


def test_one_row_from_the_future_neither_hides_a_stale_table_nor_fails_a_fresh_one(upload):
    for hours, severity in ((1, "WARN"), (30, "FAIL")):
        upload.load(hours)
        with (upload.folder / "orders.csv").open("a") as table:
            table.write("3,2999-01-01T00:00:00+00:00\n")
        assert severities(upload, "SRC-03") == [severity]


def test_no_pass_claims_the_age_of_a_table_that_is_meant_to_be_old(upload):
    drill(upload.configure(reads=READ | {"sla": "none"}))
    [finding] = findings(upload, "OPS-04")
    assert (finding.severity, "age is not checked" in finding.message) == ("PASS", True)
    assert severities(upload, "SRC-03") == ["N/A"]
