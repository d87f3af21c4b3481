"""CHN-04: case and format variants."""

import pytest

from audit_pipeline_tests.support.marketing import visits as v
from audit_pipeline_tests.support.traffic_rules import judge

CASES = {
    "under 0.1%": ([v(9, "facebook / paid-social")], "PASS", 9),
    "the registry's spelling wins": (
        [v(10, "Facebook / Paid Social"), v(1, "facebook / paid_social")],
        "WARN",
        10,
    ),
    "else the most used": (
        [v(900, "a / email", "Big Sale"), v(20, "a / email", "big-sale ")],
        "WARN",
        20,
    ),
    "each group is small": ([v(6, "Google / cpc"), v(6, "a / Email")], "PASS", 12),
}


@pytest.mark.parametrize("name", CASES)
def test_headline(name):
    traffic, severity, affected = CASES[name]
    headline, details = judge("CHN-04", *traffic)
    assert (headline.severity, headline.affected) == (severity, affected)
    assert all(
        row.severity.rank >= headline.severity.rank for row in details.values() if row.severity.is_defect
    )
