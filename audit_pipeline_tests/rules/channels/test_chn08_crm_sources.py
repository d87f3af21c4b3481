"""CHN-08: CRM source fields."""

from dataclasses import replace

import pytest

from audit_pipeline.findings.tally import Tally
from audit_pipeline.marketing.crm.sources import CrmSources, SourceStates
from audit_pipeline_tests.support.marketing import judged

CLEAN = CrmSources(
    SourceStates("contact", Tally(100)), SourceStates("deal", Tally(20)), True, "own", Tally(20)
)


@pytest.mark.parametrize(
    ("contacts", "more", "severity"),
    [
        ({"unknown": Tally(3), "offline": Tally(2)}, {}, "PASS"),
        ({"unknown": Tally(3), "offline": Tally(3)}, {}, "WARN"),
        ({"unknown": Tally(15)}, {}, "WARN"),
        ({"unknown": Tally(16)}, {}, "FAIL"),
        ({"defaulted": Tally(1)}, {}, "FAIL"),
        ({"overwritten": Tally(1)}, {}, "FAIL"),
        ({"changed": Tally(9)}, {}, "PASS"),
        ({"changed": Tally(9)}, {"knows_writers": False}, "NOT CHECKED"),
        ({"has_history": False}, {}, "NOT CHECKED"),
        ({"total": Tally()}, {}, "NOT CHECKED"),
        ({}, {"deals": SourceStates("deal", Tally(20), overwritten=Tally(1))}, "FAIL"),
        ({}, {"deal_rule": None}, "WARN"),
        ({}, {"deal_rule": None, "deals": SourceStates("deal")}, "PASS"),
        ({}, {"stray_deals": Tally(1)}, "PASS"),
        ({}, {"stray_deals": Tally(2)}, "WARN"),
        ({}, {"deals_have_source": False}, "NOT CHECKED"),
    ],
)
def test_chn08(contacts, more, severity):
    crm = replace(CLEAN, contacts=replace(CLEAN.contacts, **contacts), **more)
    assert judged("CHN-08", crm=crm)[0].severity == severity
