"""Reads files of test events, and says which of them break the plan."""

import glob
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from audit_pipeline.check import calls
from audit_pipeline.check.evidence import CheckSettings, SampleEvidence
from audit_pipeline.errors import SourceError, refusal
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, WARN, Finding, Severity
from audit_pipeline.onboarding.setup.in_files import column_names
from audit_pipeline.onboarding.setup.recognize import tool_type
from audit_pipeline.project.plan.constraints import CONSTRAINTS, constraints_of
from audit_pipeline.project.plan.load import load_plan
from audit_pipeline.project.plan.model import Property
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.kind import Defect
from audit_pipeline.rules.rule import Rule
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.warehouses.files import find_files
from audit_pipeline.wording import did_you_mean, listed

MOST_BYTES = 50_000_000


@dataclass(frozen=True)
class Issue:
    severity: Severity
    finding: Finding
    expected: str
    """What the plan says of the finding's property, if it has one."""


@dataclass(frozen=True)
class ToolCheck:
    tool: str
    rows: dict[str, int]
    """By event: the plan's name, or else the one that came."""
    planned: frozenset[str]
    """Those of the events that the plan has."""
    issues: tuple[Issue, ...]


def check_files(files: Sequence[Path], config_path: Path, tool: str | None) -> list[ToolCheck]:
    """One result for each shape of file. Raises InputError for a file that cannot be read in full."""
    settings = CheckSettings.read(config_path)
    plan = load_plan(settings.plan.events, settings.plan.properties)
    if sum(file.stat().st_size for file in files) > MOST_BYTES:
        raise refusal("", f"the files hold over {MOST_BYTES // 10**6} MB. Audit an export with `run`")
    groups: dict[tuple[str, str], list[Path]] = defaultdict(list)
    results = []
    try:
        for file in dict.fromkeys(files):
            shape = _shape_of(file)
            key = _tool_for(file, "segment" if shape == "calls" else shape, settings, tool)
            groups[key, shape].append(file)
        for (key, shape), group in groups.items():
            with tempfile.TemporaryDirectory(prefix="audit-pipeline-") as folder:
                readable, vendor = _readable(group, shape, Path(folder))
                results.append(_judge(SampleEvidence(readable, key, vendor, plan, settings, Path(folder))))
    except SourceError as error:
        raise refusal("", str(error)) from None
    return results


def _shape_of(file: Path) -> str:
    """A tool's type, or "calls"."""
    table = find_files([glob.escape(str(file))])[0]
    if not (names := column_names(table)):
        raise refusal(
            file, "holds no event. Each must be a row or a JSON object, and not JSON inside a string"
        )
    if shape := tool_type(table.name, names) or (
        table.format == "json" and calls.are_calls(names) and "calls"
    ):
        return shape
    titles = listed(vendor.title for vendor in VENDORS.values())
    raise refusal(file, f"has neither the columns of an export of {titles}, nor Segment's track calls")


def _tool_for(file: Path, kind: str, settings: CheckSettings, named: str | None) -> str:
    """The key whose names in the plan apply to a file in the shape of `kind`."""
    keys = [key for key, tool in settings.tools.items() if (tool.type or key) == kind]
    if named and named not in settings.tools:
        raise refusal("", f'no tool is named "{named}".{did_you_mean(named, settings.tools)}', "--tool")
    if not named and len(keys) > 1:
        raise refusal(file, f"could be of {listed(keys)}. Name one with --tool")
    return named or next(iter(keys), kind)


def _readable(files: list[Path], shape: str, scratch: Path) -> tuple[list[Path], Vendor]:
    if shape != "calls":
        return files, VENDORS[shape]
    if not (rows := [json.dumps(row) for file in files for row in calls.as_rows(file)]):
        raise refusal(files[0], "holds no track, page or screen call")
    (scratch / "calls.jsonl").write_text("\n".join(rows))
    return [scratch / "calls.jsonl"], calls.CALLS


def _judge(evidence: SampleEvidence) -> ToolCheck:
    plan, events = evidence.plan, evidence.inventory.events
    issues = [issue for rule in all_rules().values() for issue in _issues(rule, evidence)]
    planned = frozenset(plan.canonical(name) for name in events if name in plan.by_name)
    if not planned and not any(issue.severity is FAIL for issue in issues):
        message = "None of these events is in the plan, so no row was checked against it."
        issues.append(Issue(FAIL, Finding(FAIL, message), ""))
    return ToolCheck(
        evidence.subject,
        {plan.canonical(name): event.rows.total for name, event in sorted(events.items())},
        planned,
        tuple(sorted(issues, key=lambda issue: issue.severity.rank)),
    )


def _issues(rule: Rule, evidence: SampleEvidence) -> Iterator[Issue]:
    if not (
        rule.evidence is ToolEvidence and rule.can_run_on(evidence) and rule.applies_to(evidence.vendor.type)
    ):
        return
    for finding in run_rule(rule, evidence):
        severity = finding.severity
        if severity is WARN and rule.kind_of(finding).defect in (Defect.MISSING, Defect.INVALID):
            severity = FAIL  # an audit tolerates a small share, and a test none
        # A NOT CHECKED with no aspect only says that the rule had nothing to judge.
        if severity.is_defect or (severity is NOT_CHECKED and finding.aspect):
            yield Issue(severity, finding, _expected(evidence.plan, finding))


def _expected(plan: ToolPlan, finding: Finding) -> str:
    event = plan.by_canonical_name.get(finding.event)
    found = [one.planned for one in (event.properties if event else ()) if one.name == finding.property]
    return ", ".join(_terms(found[0])) if found else ""


def _terms(planned: Property) -> Iterator[str]:
    if planned.type:
        yield planned.type
    if planned.required:
        yield "required"
    elif planned.required_if:
        yield f"required if {planned.required_if}"
    if planned.allowed_values:
        yield f"one of {' | '.join(planned.allowed_values)}"
    for kind, argument in constraints_of(planned).items():
        yield CONSTRAINTS[kind].kept.format(argument)
