"""The result of `check` for a terminal, a pull request (Markdown) and a CI system (JUnit XML)."""

from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from audit_pipeline.check.judge import Issue, ToolCheck
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, WARN
from audit_pipeline.report.markdown import escaped
from audit_pipeline.wording import counted, listed, visible


def has_failed(checks: Sequence[ToolCheck]) -> bool:
    return any(issue.severity is FAIL for check in checks for issue in check.issues)


def as_text(checks: Sequence[ToolCheck]) -> str:
    return "\n".join(visible(line) for check in checks for line in _lines(check))


def as_markdown(checks: Sequence[ToolCheck]) -> str:
    lines = [f"## Tracking plan check: {'failed' if has_failed(checks) else 'passed'}"]
    for check in checks:
        lines += ["", escaped(_summary(check))]
        if check.issues:
            lines += ["", "| Result | Rule | Where | Expected | Found |", "|---|---|---|---|---|"]
        for issue in check.issues:
            finding = issue.finding
            cells = (issue.severity, finding.rule, finding.dotted_name, issue.expected, finding.message)
            lines.append(f"| {' | '.join(map(escaped, cells))} |")
    return "\n".join(lines) + "\n"


def as_junit(checks: Sequence[ToolCheck]) -> bytes:
    """A test case for each event. One that the plan lacks is skipped, unless it fails."""
    root = ElementTree.Element("testsuites", name="audit-pipeline check")
    for check in checks:
        suite = ElementTree.SubElement(root, "testsuite", name=visible(check.tool))
        for event in dict.fromkeys([*check.rows, *(issue.finding.event for issue in check.issues)]):
            name = visible(event or "all events")
            case = ElementTree.SubElement(suite, "testcase", classname=visible(check.tool), name=name)
            issues = [issue for issue in check.issues if issue.finding.event == event]
            details = "\n".join(visible(line) for issue in issues for line in _described(issue))
            if failures := [issue.finding.message for issue in issues if issue.severity is FAIL]:
                ElementTree.SubElement(case, "failure", message=visible(failures[0])).text = details
            elif event not in check.planned:
                ElementTree.SubElement(
                    case, "skipped", message="Not checked against the plan."
                ).text = details
            elif details:
                ElementTree.SubElement(case, "system-out").text = details
        for attribute, path in {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}.items():
            suite.set(attribute, str(len(suite.findall(path))))
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content


def _lines(check: ToolCheck) -> Iterator[str]:
    for issue in check.issues:
        yield from _described(issue)
    yield _summary(check)


def _described(issue: Issue) -> Iterator[str]:
    finding = issue.finding
    yield " ".join(filter(None, (issue.severity, finding.rule, finding.dotted_name)))
    if issue.expected:
        yield f"  Expected: {issue.expected}"
    yield f"  Found:    {finding.message}"


def _summary(check: ToolCheck) -> str:
    severities = [issue.severity for issue in check.issues]
    totals = [counted(severities.count(FAIL), "failure"), counted(severities.count(WARN), "warning")]
    if unchecked := severities.count(NOT_CHECKED):
        totals.append(f"{unchecked:,} not checked")
    names = listed(f"{event} ({rows:,})" for event, rows in check.rows.items())
    return f"{check.tool}: {', '.join(totals)} in {counted(sum(check.rows.values()), 'event')}: {names}."
