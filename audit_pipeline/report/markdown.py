"""summary.md: the audit in a pull request's comment or a CI job's summary."""

import re
from collections.abc import Iterator, Sequence

from audit_pipeline.findings.finding import NOT_CHECKED
from audit_pipeline.findings.result import AuditResult
from audit_pipeline.report.problems import Problem, change_summary, changed, problems
from audit_pipeline.report.text import scoreline, shortened
from audit_pipeline.report.verdict import defects, verdict_of
from audit_pipeline.wording import visible

MOST_ROWS, LONGEST_TEXT = 15, 300

# An underscore inside a word is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub links addresses, mentions and issue numbers even when they are escaped.
_AUTOLINK = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=\bwww)(?=\.)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def summary_markdown(result: AuditResult) -> str:
    return "\n\n".join(_blocks(result)) + "\n"


def _blocks(result: AuditResult) -> Iterator[str]:
    verdict, calendar = verdict_of(result), result.calendar
    yield f"## {escaped(result.name or 'Data audit')}: {verdict.headline.lower()}"
    yield f"**{scoreline(verdict.counts)}** for {calendar.window}. {verdict.coverage} {escaped(result.scope)}".strip()
    if result.previous_as_of:
        yield f"Since the audit of {result.previous_as_of}: {change_summary(result)}."
    yield from _table("Could not be read", ["Cause"], [[error] for error in result.errors])
    gates = [
        [gate.output, gate.label, " ".join(gate.grounds)]
        for gate in sorted(result.gates, key=lambda gate: gate.is_open)
    ]
    yield from _table("Gates", ["Output", "Gate", "Why"], gates)
    changes = [[status, *_row(one)[1:]] for status, found in changed(result).items() for one in found]
    yield from _table("What changed", ["Change", "Rule", "Where", "What"], changes)
    header = ["Severity", "Rule", "Where", "What"]
    yield from _table("Findings", header, [_row(one) for one in problems(defects(result.findings))])
    title = f"Only in the recent days ({calendar.recent}, provisional)"
    yield from _table(title, header, [_row(one) for one in problems(verdict.fresh)])
    gaps = [_row(gap)[1:] for gap in problems(one for one in result.findings if one.severity is NOT_CHECKED)]
    yield from _table("Not checked", ["Rule", "Where", "Why"], gaps)


def _row(problem: Problem) -> list[str]:
    finding = problem.lead
    message = f"{finding.message} {finding.citation}".strip()
    return [finding.severity, finding.rule, problem.where, message]


def _table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if not rows:
        return
    yield f"### {title}"
    lines = [header, ["---"] * len(header), *([escaped(cell) for cell in row] for row in rows[:MOST_ROWS])]
    yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if len(rows) > MOST_ROWS:
        yield f"And {len(rows) - MOST_ROWS:,} more in `report.html`."


def escaped(text: str) -> str:
    line = shortened(visible(text), LONGEST_TEXT)
    return _MARKUP.sub(r"\\\g<0>", _AUTOLINK.sub(_WORD_JOINER, line))
