"""A property that already had a stray phone number begins to hold email addresses."""

from datetime import date, timedelta

from audit_pipeline.findings.history_store import load_history
from audit_pipeline.project.project import load_project
from audit_pipeline_tests.support.exports import days_to, deal, write_ga4
from audit_pipeline_tests.support.projects import audit, make_project

DAY = date(2025, 3, 10)


def test_the_addresses_are_alerted_the_next_morning(tmp_path):
    rows = [
        *deal(60, "search", days_to(DAY - timedelta(days=1), 6), words="ferns"),
        *deal(1, "search", DAY - timedelta(days=5), words="call +1 415 555 2671"),
    ]
    tools = {"ga4": write_ga4(tmp_path / "ga4", rows)}
    path = make_project(tmp_path, tools=tools, window={"days": 10, "lookback_days": 10})
    audit(path, DAY)
    write_ga4(tmp_path / "ga4", deal(2, "search", DAY, words="jo@example.org"))
    audit(path, DAY + timedelta(days=1))

    batches = load_history(load_project(path).state).bulletins
    assert [[one.turn for one in batch.notices if one.finding.rule == "D13"] for batch in batches] == [
        ["new"],
        ["worse"],
    ]
