"""Builds audit results for the tests of what is made from them."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.result import (
    AuditResult,
    Bar,
    ChangeRequest,
    Chart,
    GateSummary,
    MatrixLine,
    ToolSummary,
    WarehouseUse,
)
from audit_pipeline.findings.tally import Tally
from audit_pipeline.project.calendar import Calendar, Period

WINDOW = Period(date(2026, 10, 3), date(2026, 10, 30))
CALENDAR = Calendar(date(2026, 11, 3), WINDOW, date(2026, 8, 2), WINDOW.end)
HOSTILE = "<img src=x onerror=alert(1)></script>\"'[bold red]|`x` @team \x1b[2J\u202e"


def finding(severity, rule="D07", tool="ga4", message="Something is off.", **fields):
    return Finding(severity, message, rule=rule, tool=tool, **fields)


def result(*findings, **fields):
    fields = {"run_id": "run-1", "name": "Acme", "calendar": CALENDAR} | fields
    return AuditResult(finished_at=datetime(2026, 11, 3, 6, 5, tzinfo=UTC), findings=findings, **fields)


def tally(*counts, start=WINDOW.start, **fields):
    """A count for each day from `start`."""
    days = {start + timedelta(days=offset): count for offset, count in enumerate(counts) if count}
    return Tally(sum(counts), days, **fields)


def full_result(name="purchase", warnings=1):
    """Something in every section. `name` stands wherever a user's text can."""
    failure = finding(
        FAIL,
        event=name,
        property=name,
        message=f"{name} lacks a value.",
        disposition=f"Mend {name}.",
        affected=30,
        denominator=300,
        tally=tally(0, 10, 20, sources={name: 30}, versions={name: 30}),
        base=tally(100, 100, 100),
        tier=1,
        owner=name,
        consumers=(name,),
        notes=(name,),
        since=date(2026, 10, 4),
        status="new",
    )
    orphans = [
        finding(WARN, "D02", "amplitude", event=f"orphan_{n:05}", affected=9, unit=name, tally=tally(4, 5))
        for n in range(warnings)
    ]
    gap = finding(NOT_CHECKED, "D12", event=name, message=name, disposition=name)
    return result(
        failure,
        *orphans,
        gap,
        finding(INFO, "D11", event=name, citation=name, downgraded_from=FAIL),
        finding(PASS, "D10", event=name, message=name),
        name=name,
        recent=(finding(FAIL, "D01", event=name, message=name), replace(gap, rule="D13")),
        changes=(failure, replace(failure, rule="D06", status="fixed")),
        previous_as_of=date(2026, 11, 2),
        change_requests=(
            ChangeRequest(name, name, name, (failure.id, orphans[-1].id), name, f"select 1\n-- {name}"),
        ),
        tools=(
            ToolSummary("ga4", "ga4", "America/New_York", 1300, 17, tally(600, 700).days),
            ToolSummary("amplitude", "amplitude", "UTC", error=name),
        ),
        gates=(
            GateSummary("dashboard", "dashboard", True, "open"),
            GateSummary("upload", "activation", False, "closed", (name,), name),
        ),
        matrix=(MatrixLine(name, name, {"ga4": name, "amplitude": name}, ("ga4",), name),),
        charts=(Chart(name, name, (Bar(name, 80), Bar("Unassigned", 20, True), Bar("Refunds", -5)), name),),
        warehouses=(WarehouseUse("prod", 3, 5 * 2**30, 7 * 2**40),),
    )
