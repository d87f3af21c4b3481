"""CHN-05: unresolved macros."""

import pytest

from audit_pipeline_tests.support.marketing import visits as v
from audit_pipeline_tests.support.traffic_rules import judge

CASES = {
    "single brackets": ([v(900, "google / cpc", "[Brand] US")], "PASS", 0),
    "under 0.1%": ([v(9, "a / email", "*|ID|*")], "WARN", 9),
    "at 0.1%": ([v(10, "{src} / email", "*|ID|*")], "FAIL", 10),
    "a paid channel": ([v(1, "google / cpc", "a", campaign_id="{campaignid}")], "FAIL", 1),
    "a campaign with spend": ([v(1, "dsp / ads", "{name}", campaign_id="777")], "FAIL", 1),
}


@pytest.mark.parametrize("name", CASES)
def test_headline(name):
    traffic, severity, affected = CASES[name]
    headline, details = judge("CHN-05", *traffic)
    assert (headline.severity, headline.affected) == (severity, affected)
    assert all(
        row.severity.rank >= headline.severity.rank for row in details.values() if row.severity.is_defect
    )
