"""SRC-05: no Meta report still asks for an attribution window that Meta has removed."""

from collections.abc import Iterator

from audit_pipeline.findings.finding import INFO, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.marketing.ads.meta_windows import REMOVED_ON, MetaReports
from audit_pipeline.marketing.evidence import MetaEvidence
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, listed


def check(reports: MetaReports) -> Iterator[Finding]:
    for window in reports.windows:
        name, rows = f"{window.table}.{window.column}", counted(window.rows, "row")
        if not window.rows:
            message = f"{name} is a removed window, in a table with no rows on these days."
            yield Finding(NOT_CHECKED, message, property=name)
        elif window.filled:
            message = (
                f"{name} is named after a removed window, yet has a value in {window.filled:,} of {rows}."
            )
            yield Finding(INFO, message, property=name, disposition="Find out what fills it.")
        else:
            message = (
                f"{name} is empty or zero in all {rows}: Meta stopped returning this window on {REMOVED_ON}. "
                "A model that reads it reports no conversions."
            )
            yield Finding(
                WARN, message, property=name, affected=window.rows, unit="rows", denominator=window.rows
            )
    if not reports.tables:
        yield Finding(NOT_CHECKED, "No table has a date or a date_start column, as Meta's reports do.")
    elif not reports.windows:
        yield Finding(PASS, f"No column of {listed(reports.tables)} is a 7-day or 28-day view window.")


RULE = Rule(
    code="SRC-05",
    name="Meta's removed attribution windows",
    evidence=MetaEvidence,
    check=check,
    summary="Meta's report tables have no column for the 7-day view or the 28-day view window.",
    why="Meta answers a request for them with nothing, and models turn that into zero conversions.",
    verdicts="Warns for each such column that is empty or zero on all rows since the removal. N/A for a "
    "window that ends before it.",
    bad_example="A model adds _7_d_click to COALESCE(_7_d_view, 0), and conversions drop overnight.",
    good_example="The report asks for 7-day click and 1-day view, and the model names both.",
    disposition="Take the window out of the connector's report and out of the models. If the column stays "
    "only for its history, record that as a decision.",
)
