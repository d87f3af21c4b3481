"""A rule is one file: the manual's example reaches every output, and no other code names a rule."""

import ast
import re
import sys
from datetime import UTC, datetime, time
from pathlib import Path

import pytest
from pydantic import TypeAdapter

import audit_pipeline
from audit_pipeline.audit.opening import open_project
from audit_pipeline.findings.finding import FAIL, Finding
from audit_pipeline.findings.history_store import History
from audit_pipeline.gate.text import verdict_text
from audit_pipeline.gate.verdict import judge
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.report.explain import find_rule, print_rule
from audit_pipeline.rules import drift
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.classify import kind_of
from audit_pipeline.rules.kind import Defect
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.inbox import Inbox
from audit_pipeline_tests.support.manual import examples
from audit_pipeline_tests.support.nights import AS_OF, night, shop


@pytest.fixture
def add_rule(tmp_path, monkeypatch):
    (example,) = (one.text for one in examples("python") if "RULE = Rule(" in one.text)

    def add(*, has_kind=True):
        text = example if has_kind else re.sub(r" +kind=.*\n", "", example)
        (tmp_path / "rules").mkdir()
        (tmp_path / "rules" / "d16_unowned.py").write_text(text)
        monkeypatch.setattr(drift, "__path__", [*drift.__path__, str(tmp_path / "rules")])
        all_rules.cache_clear()

    yield add
    sys.modules.pop(f"{drift.__name__}.d16_unowned", None)
    all_rules.cache_clear()


@pytest.mark.parametrize(
    ("has_kind", "brief", "title"),
    [(True, "Has no owner", "Give purchase an owner"), (False, "purchase has no owner", "Fix purchase")],
)
def test_the_manuals_rule_is_reported_and_alerted(add_rule, tmp_path, has_kind, brief, title):
    add_rule(has_kind=has_kind)
    with Inbox() as inbox:
        audit = night(shop(tmp_path, alerts={"routes": {"team": {"webhook": f"{inbox.url}/"}}}))
        [alert] = inbox.take()

    [finding] = (one for one in audit.result.findings if one.rule == "D16")
    assert (finding.severity, finding.tool, finding.event) == (FAIL, "app", "purchase")
    assert f'href="#f-{finding.id}">{brief}</a>' in audit.files["report.html"].decode()
    assert [one.title for one in audit.result.change_requests if finding.id in one.finding_ids] == [title]
    assert "FAIL · D16 · purchase · app" in [block["heading"] for block in alert["blocks"]]


def test_the_manuals_rule_is_explained_and_closes_a_gate(add_rule, tmp_path, capsys):
    add_rule()
    print_rule(find_rule("d16"))
    assert "Every tier 1 event has an owner." in capsys.readouterr().out

    project = open_project(shop(tmp_path, outputs={"upload": {"requires": {"rules": "D16"}}}))
    calendar = Calendar.of(project.config.window, AS_OF)
    with Run(project, calendar, "test", datetime.combine(AS_OF, time(6), UTC)) as run:
        verdict = judge(run, "upload")
    assert verdict.label == "closed"
    assert "purchase has no owner." in verdict_text(verdict)


def decisions_in(module):
    """Its comparisons, its calls of `startswith`, and its constants, such as a table by rule."""
    yield from (node for node in module.body if isinstance(node, ast.Assign | ast.AnnAssign))
    for node in ast.walk(module):
        is_prefix_test = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "startswith"
        if is_prefix_test or isinstance(node, ast.Compare | ast.MatchValue):
            yield node


def test_no_code_outside_the_rules_branches_on_a_rules_code():
    code, root = re.compile(r"D\d\d?|(CHN|OPS|SRC|VOL)(-\d\d)?"), Path(audit_pipeline.__file__).parent
    found = {
        f"{path.relative_to(root)}: {node.value}"
        for path in root.rglob("*.py")
        if path.relative_to(root).parts[0] not in ("rules", "demo")
        for decision in decisions_in(ast.parse(path.read_text(encoding="utf-8")))
        for node in ast.walk(decision)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and code.fullmatch(node.value)
    }
    assert not found


def test_findings_stored_by_an_earlier_release_get_their_rules_kind():
    stored = Path(__file__).parents[1] / "faults" / "format_1" / "state" / "history" / "cases.json"
    cases = TypeAdapter(History).validate_json(stored.read_bytes()).cases.values()
    defects = {case.finding.rule: kind_of(case.finding).defect for case in cases}
    assert (defects["D07"], defects["D12"]) == (Defect.MISSING, Defect.EXCESS)


def test_an_event_with_no_rows_against_the_system_of_record_is_lost_not_repeated():
    finding = Finding(FAIL, "purchase has 0 rows against 50.", "D12", "app", "purchase", ratio=0)
    assert kind_of(finding).fix == "Find where {events} gets lost"
