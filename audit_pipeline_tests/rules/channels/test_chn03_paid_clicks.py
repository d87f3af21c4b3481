"""CHN-03: paid clicks classified as paid."""

import pytest

from audit_pipeline_tests.support.marketing import visits as v
from audit_pipeline_tests.support.traffic_rules import judge

CLICK = {"click_id": "gclid"}
CASES = {
    "at 98%": ([v(98, "google / cpc", **CLICK), v(2, "google / organic", **CLICK)], "PASS", 2),
    "at 95%": ([v(95, "dv360 / display", click_id="dclid"), v(5, "", **CLICK)], "WARN", 5),
    "under 95%": (
        [v(94, "google / cpc", **CLICK), v(6, "bing / organic", click_id="msclkid")],
        "FAIL",
        6,
    ),
    "no click IDs": ([v(50, "google / cpc")], "N/A", None),
    "clicks with no source": ([v(50, "", basis="none", **CLICK)], "NOT CHECKED", None),
}


@pytest.mark.parametrize("name", CASES)
def test_headline(name):
    traffic, severity, affected = CASES[name]
    headline, details = judge("CHN-03", *traffic)
    assert (headline.severity, headline.affected) == (severity, affected)
    assert all(
        row.severity.rank >= headline.severity.rank for row in details.values() if row.severity.is_defect
    )
