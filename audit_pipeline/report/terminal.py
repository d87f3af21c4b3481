"""The summary that a run prints."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from audit_pipeline.findings.finding import FAIL, Finding
from audit_pipeline.findings.result import AuditResult
from audit_pipeline.report.problems import change_summary, problems
from audit_pipeline.report.text import scoreline, shortened
from audit_pipeline.report.verdict import defects, verdict_of
from audit_pipeline.wording import visible

MOST_FINDINGS, MOST_RECENT, LONGEST_TEXT = 8, 4, 240
_COLORS = {"incomplete": "red", "fail": "red", "warn": "yellow", "partial": "yellow", "pass": "green"}


def print_summary(result: AuditResult, report_path: Path | str) -> None:
    console, verdict = Console(), verdict_of(result)
    console.print()
    console.print(Text(f"{verdict.headline}.", f"bold {_COLORS[verdict.state]}"))
    console.print(Text(f"{result.calendar.window}: {scoreline(verdict.counts)}."))
    console.print(Text(f"{verdict.coverage} {visible(result.scope)}".strip()))
    if result.previous_as_of:
        console.print(Text(f"Since the audit of {result.previous_as_of}: {change_summary(result)}."))
    if result.gates:
        console.print(Text("\nGates", "bold"))
    for gate in sorted(result.gates, key=lambda gate: gate.is_open):
        style = "red" if gate.label in ("closed", "stale") else "green" if gate.label == "open" else "yellow"
        width = max(len(one.label) for one in result.gates)
        _print_row(console, Text(gate.label.upper().ljust(width), style), gate.output, gate.grounds[0])
    title = f"Only in the recent days ({result.calendar.recent}, provisional)"
    _print_findings(console, title, verdict.fresh, MOST_RECENT)
    _print_findings(console, "Findings", defects(result.findings), MOST_FINDINGS)
    if result.errors:
        console.print(Text("\nCould not be read", "bold red"))
        for line in "\n".join(result.errors).split("\n"):
            # Left for the terminal to wrap, so that a file's name can be copied and searched for.
            console.print(Text(f"  {visible(line)}"), soft_wrap=True)
    console.print(Text.assemble("\nReport: ", (visible(str(report_path)), "bold")), soft_wrap=True)


def _print_findings(console: Console, title: str, findings: Sequence[Finding], most: int) -> None:
    if not findings:
        return
    console.print(Text(f"\n{title}", "bold"))
    shown = problems(findings)[:most]
    for problem in shown:
        lead = problem.lead
        since = f", since {lead.since}" if lead.since else ""
        heading = f"{lead.rule} {problem.where}{' (ended)' if lead.is_past else since}"
        label = Text(lead.severity, "red" if lead.severity is FAIL else "yellow")
        _print_row(console, label, heading, lead.message)
    if rest := len(findings) - sum(len(problem.findings) for problem in shown):
        console.print(Text(f"  and {rest:,} more in the report", "dim"))


def _print_row(console: Console, label: Text, heading: str, detail: str) -> None:
    margin = Text.assemble("  ", label, "  ")
    for text, style in ((heading, "bold"), (detail, "")):
        width = max(20, console.width - len(margin))
        for part in textwrap.wrap(shortened(visible(text), LONGEST_TEXT), width, break_on_hyphens=False):
            console.print(Text.assemble(margin, (part, style)), soft_wrap=True)
            margin = Text(" " * len(margin))
