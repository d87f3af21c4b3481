"""OPS-07: API version and deprecation calendar."""

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline_tests.support.controls import judge, said, severities


@pytest.mark.parametrize(
    ("rows", "expected", "words"),
    [
        ("spend,Ads API,v21,2027-01-31,,", "PASS", "Ads API v21, which sunsets in 91 days"),
        ("spend,Ads API,v21,2027-01-30,,UPLOAD", "WARN", "in 90 days, on 2027-01-30. Nobody owns"),
        ("spend,Ads API,v21,2026-11-16,tbd,", "WARN", "Nobody owns"),
        ("spend,Ads API,v21,2026-11-16,Lee,", "PASS", "Lee owns the migration"),
        ("spend,Ads API,v21,2026-10-31,Lee,", "WARN", "was sunset on 2026-10-31"),
        ("spend,,,none,,", "PASS", "has no sunset"),
        ("spend,Ads API,v21,TBD,,", "NOT CHECKED", "no sunset date given"),
        ("spend,Ads API,v21,2026-11-16,,board", "NOT CHECKED", "a command of your own"),
        ("", "WARN", "lists no job"),
    ],
)
def test_the_api_calendar(tmp_path, rows, expected, words):
    (tmp_path / "apis.csv").write_text(f"job,api,version,sunset,migration owner,outputs\n{rows}\n")
    outputs = {"upload": {"sync": {"command": ["upload"]}}, "board": {"kind": "dashboard"}}
    findings = judge("OPS-07", tmp_path, api_calendar="apis.csv", outputs=outputs)
    assert severities(findings) == [expected]
    assert words in said(findings)


@pytest.mark.parametrize(("calendar", "expected"), [(None, "WARN"), ("none", "N/A")])
def test_no_api_calendar(tmp_path, calendar, expected):
    assert severities(judge("OPS-07", tmp_path, api_calendar=calendar)) == [expected]


def test_a_register_that_no_output_would_read_is_refused(tmp_path):
    with pytest.raises(InputError, match="api_calendar: is read only for `outputs`"):
        judge("OPS-07", tmp_path, api_calendar="none", outputs={}, tools={"ga4": {"files": "*.json"}})
