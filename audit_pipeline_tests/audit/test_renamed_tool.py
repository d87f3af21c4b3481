"""A tool's cases follow it to a new key, and go when it has gone."""

from dataclasses import replace
from datetime import timedelta

import pytest
import yaml

from audit_pipeline.audit.review.reviewing import review
from audit_pipeline.findings.finding import FAIL, Finding
from audit_pipeline.findings.history import Case
from audit_pipeline.findings.history_store import History, load_history
from audit_pipeline.findings.subjects import Subject
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import load_project
from audit_pipeline.runs.decisions import decided
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.inbox import Inbox
from audit_pipeline_tests.support.nights import AS_OF, night, remember_answers, shop

GAP = Finding(FAIL, "Missing.", rule="D07", tool="web", event="purchase", property="value")
WEB = Subject(AS_OF, "ga4", "here")


def rename(path, old, new):
    settings = yaml.safe_load(path.read_text())
    settings["tools"][new] = settings["tools"].pop(old)
    path.write_text(yaml.safe_dump(settings))


def open_cases(path):
    cases = load_history(load_project(path).state).cases.values()
    return sorted((one.finding.tool, one.finding.rule) for one in cases if not one.is_fixed)


def test_a_renamed_tools_defects_are_not_news(tmp_path, monkeypatch):
    remember_answers(monkeypatch)
    with Inbox() as inbox:
        path = shop(tmp_path, alerts={"routes": {"all": {"webhook": inbox.url}}})
        night(path)
        rename(path, "app", "product")
        night(path)
        assert len(inbox.take()) == 1
    assert open_cases(path) == [("product", "D07"), ("product", "D12")]


def test_a_renamed_tools_fault_neither_ends_nor_begins(tmp_path):
    with Inbox() as inbox:
        tool = {"type": "amplitude", "files": "nothing/*.json"}
        path = shop(tmp_path, tool, alerts={"routes": {"all": {"webhook": inbox.url}}})
        night(path)
        rename(path, "app", "app2")
        night(path)
        assert len(inbox.take()) == 1


@pytest.mark.parametrize(
    ("before", "site", "recurs", "days", "expected"),
    [
        ({"web": WEB}, WEB, False, 1, ["site"]),
        ({"web": WEB}, replace(WEB, place="there"), True, 1, ["site"]),
        ({}, WEB, True, 1, ["site"]),
        ({"web": WEB}, replace(WEB, place="there"), False, 6, ["web"]),
        ({"web": WEB}, replace(WEB, place="there"), False, 7, []),
        ({"web": WEB}, replace(WEB, type="segment"), True, 7, []),
        ({"web": WEB, "site": WEB}, WEB, True, 7, []),
    ],
    ids=[
        "same place",
        "same defects",
        "older state",
        "just gone",
        "long gone",
        "other type",
        "already there",
    ],
)
def test_where_the_case_of_a_key_that_went_ends_up(before, site, recurs, days, expected):
    history = History(AS_OF, AS_OF, "", {GAP.id: Case(GAP, AS_OF, AS_OF, "new")}, subjects=before)
    now = {"site": replace(site, last_audited=AS_OF + timedelta(days=days))}
    cases = history.for_subjects(now, [replace(GAP, tool="site")] if recurs else []).cases
    assert list(cases) == [replace(GAP, tool=key).id for key in expected]


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize("by", ["rule", "tool", "finding"])
def test_a_decision_keeps_its_ceiling_through_a_rename(tmp_path, by, is_edited):
    def run_as(tool, written):
        scope = {"rule": "D07", "tool": written, "finding": replace(GAP, tool=written).id}[by]
        decision = {by: scope, "owner": "Ana", "reason": "Known.", "expires": AS_OF}
        (tmp_path / "decisions.yaml").write_text(yaml.safe_dump([decision]))
        (tmp_path / "audit.yaml").write_text(
            f"decisions: decisions.yaml\ntools: {{{tool}: {{type: ga4, files: x.json}}}}"
        )
        project = load_project(tmp_path / "audit.yaml")
        return Run(project, Calendar.of(project.config.window, AS_OF), tool)

    def gap(tool, affected):
        return replace(GAP, tool=tool, affected=affected, denominator=1000, unit="rows")

    review(run_as("web", "web"), [gap("web", 60)], [], {})
    run = run_as("site", "site" if is_edited else "web")
    assert [one.severity for one in decided(run, [gap("site", 900)], "upload")] == ["FAIL"]
    for affected, severity in ((900, "FAIL"), (62, "WARN")):
        found = review(run, [gap("site", affected)], [], {}).findings
        assert [(one.tool, one.severity) for one in found] == [("site", severity)]
