"""Findings and nightly audits for the tests of alerts."""

from datetime import UTC, date, datetime, timedelta

from audit_pipeline.findings.finding import FAIL, WARN, Finding
from audit_pipeline.findings.history import Notice
from audit_pipeline.findings.history_store import AlertBatch, History, load_history, save_history
from audit_pipeline.findings.result import AuditResult
from audit_pipeline.project.calendar import Calendar

GAP = Finding(
    FAIL,
    "currency is missing on 40% of purchase rows.",
    rule="D07",
    tool="ga4",
    event="purchase",
    property="currency",
    source="ios",
    owner="checkout",
    since=date(2026, 11, 1),
    disposition="Send it.",
)
ORPHAN = Finding(WARN, "promo is not in the plan.", rule="D02", tool="ga4", event="promo", owner="growth")


def result_of(project, night, errors=()):
    calendar = Calendar.of(project.config.window, date(2026, 11, 1) + timedelta(days=night))
    return AuditResult(f"run{night}", "Shop", datetime.now(UTC), calendar, (), errors=errors)


def audit(project, night, *news, errors=(), is_first=False):
    """Advances the history as an audit does, and sends nothing."""
    result, before = result_of(project, night, errors), load_history(project.state)
    notices = tuple(one if isinstance(one, Notice) else Notice("new", one) for one in news)
    bulletin = AlertBatch(result.run_id, tuple(project.config.alerts.routes), notices, is_first)
    bulletins = (*(before.bulletins if before else ()), bulletin)
    history = History(result.calendar.as_of, result.calendar.window.end, "", {}, bulletins)
    save_history(project.state, history, result.run_id, {})
    return result


def headings(posts):
    return [[block["heading"] for block in post["blocks"]] for post in posts]
