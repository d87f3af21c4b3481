"""What a monitor's change does to a gate, in each layout of export."""

from datetime import UTC, date, datetime, time, timedelta

import pytest

from audit_pipeline.audit.opening import open_project
from audit_pipeline.gate.required_rules import judge_requirement
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.requirements import Requirement
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.exports import days_to, deal, write_ga4
from audit_pipeline_tests.support.json_exports import write_export
from audit_pipeline_tests.support.projects import make_project
from audit_pipeline_tests.support.segment_tables import write_segment

TODAY = date(2026, 11, 20)
YESTERDAY = TODAY - timedelta(days=1)


@pytest.mark.parametrize(
    ("tool", "tier", "days", "expected"),
    [
        ("amplitude", 1, 10, ["FAIL"]),
        ("segment", 1, 10, ["FAIL"]),
        ("ga4", 2, 10, ["WARN"]),
        ("ga4", 1, 4, []),
    ],
)
def test_amounts_in_cents_fail_on_tier_1_once_there_is_history(tmp_path, tool, tier, days, expected):
    rows = [
        row
        for day in days_to(YESTERDAY, days)
        for scale in [100 if day == YESTERDAY else 1]
        for row in deal(
            12, "purchase", day, value=lambda n, by=scale: (20.5 + 3 * n) * by, device_id="d-{}".format
        )
    ]
    writers = {"ga4": write_ga4, "segment": write_segment}
    place = (
        writers[tool](tmp_path / tool, rows) if tool in writers else write_export(tool, tmp_path / tool, rows)
    )
    events, properties = f"event,tier\npurchase,{tier}\n", "event,property\npurchase,value\n"
    project = open_project(make_project(tmp_path, events, properties, tools={tool: place}))
    now = datetime.combine(TODAY, time(9), UTC)
    with Run(project, Calendar.of(project.config.window, TODAY), "test", now) as run:
        judgement = judge_requirement(run, "upload", Requirement(events="purchase", rules="MON-02"))
    assert [one.severity for one in judgement.findings if one.severity != "PASS"] == expected
