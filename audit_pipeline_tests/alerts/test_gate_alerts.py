"""Alerts about gates that close and open."""

from dataclasses import replace

import pytest

from audit_pipeline.alerts.deliver import send_alerts
from audit_pipeline.findings.result import NOT_BUILT, GateSummary
from audit_pipeline_tests.support.alerts import GAP, ORPHAN, audit, headings


def test_a_gate_is_told_first_when_it_closes_and_once_more_when_it_opens(project_with, inbox):
    project = project_with(
        {"all": {"webhook": inbox.url}, "hr": {"webhook": f"{inbox.url}/hr", "owners": "hr"}}
    )
    nights = [(NOT_BUILT, ()), ("open", ()), ("closed", (GAP,)), ("closed", ()), ("closed", (ORPHAN,))]
    nights += [("open", ()), ("closed", ())]
    for night, (label, news) in enumerate(nights):
        reasons = ("The build failed.",) if label == "closed" else ()
        gate = GateSummary("upload", "activation", label == "open", label, reasons, "growth")
        send_alerts(project, replace(audit(project, night, *news), gates=(gate,)))
    posts = inbox.take()
    assert [post["title"] for post in posts] == [
        "Shop: upload is held back, 1 new",
        "Shop: 1 new, upload is still held back",
        "Shop: the gate of upload is open again",
        "Shop: upload is held back",
    ]
    assert headings(posts)[0] == ["Gate closed · upload", "New FAIL · D07 · purchase.currency · ga4 ios"]
    assert posts[0]["blocks"][0]["lines"][0] == "The build failed."
    assert inbox.take("/hr") == []


@pytest.mark.parametrize(
    ("has_file", "words"), [(True, "to its label file"), (False, "readers are not told")]
)
def test_a_stale_dashboard_is_not_held_back_and_has_a_label_only_with_a_file(
    project_with, inbox, has_file, words
):
    project = project_with({"all": {"webhook": inbox.url}})
    gate = GateSummary("board", "dashboard", False, "stale", ("It is late.",), has_label_file=has_file)
    send_alerts(project, replace(audit(project, 1), gates=(gate,)))
    [post] = inbox.take()
    assert post["title"] == "Shop: board is stale"
    assert words in post["blocks"][0]["lines"][1]
