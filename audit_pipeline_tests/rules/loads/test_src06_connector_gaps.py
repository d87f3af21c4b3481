"""SRC-06: connectors that stopped or have gaps."""

import pytest

from audit_pipeline.runs.completeness import Completeness
from audit_pipeline_tests.support.ad_project import WINDOW, findings, ga4, google_ads, table
from audit_pipeline_tests.support.marketing import OCTOBER


@pytest.mark.parametrize(
    ("spent", "clicked", "severity", "days"),
    [
        (WINDOW[:3], WINDOW, "FAIL", 25),
        (WINDOW[:3], WINDOW[:3], "PASS", None),
        (WINDOW[5:], WINDOW, "WARN", 5),
        (WINDOW[:3], [], "NOT CHECKED", None),
        (WINDOW, [], "PASS", None),
    ],
)
def test_ads(tmp_path, spent, clicked, severity, days):
    tools = ga4(tmp_path, clicked, 3) if clicked else {}
    [found] = findings(tmp_path, "SRC-06", ads={"google_ads": google_ads(tmp_path, spent)}, tools=tools)
    assert (found.tool, found.severity, found.affected) == ("google_ads", severity, days)


def test_a_crm_that_stops_while_lead_events_go_on(tmp_path):
    leads = [(f"{day}{n}", f"{day} 10:00:00", "Web") for day in WINDOW[:20] for n in range(2)]
    config = {
        "crm": {"salesforce": {"files": table(tmp_path, "lead.csv", "id created_date lead_source", leads)}},
        "tools": ga4(tmp_path, WINDOW, 2, "generate_lead"),
    }
    [found] = findings(tmp_path, "SRC-06", **config)
    assert (found.severity, found.affected) == ("FAIL", 8)
    assert "lacks 2026-10-21 to 2026-10-28" in findings(tmp_path, "CHN-08", **config)[0].message


@pytest.mark.parametrize(
    ("rows", "activity", "missing"),
    [
        ([9] * 10 + [0] + [9] * 17, [9] * 28, 1),
        ([1] * 10 + [0] + [1] * 17, [20] * 28, 0),  # few events leave a record, so a day may have none
        ([9, 9, 0, 0, 9, 9, 9] * 4, [9] * 28, 0),  # nobody enters records at weekends
        ([9] * 10 + [0] * 18, [9] * 10 + [1] * 18, 0),
    ],
)
def test_a_gap_needs_activity_that_would_have_left_rows(rows, activity, missing):
    found = Completeness(
        name="crm",
        period=OCTOBER,
        holds="lead",
        rows={day: count for day, count in zip(WINDOW, rows, strict=True) if count},
        shown_by="event",
        activity=dict(zip(WINDOW, activity, strict=True)),
    )
    assert len(found.missing_days) == missing
