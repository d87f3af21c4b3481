"""A tool's cases follow it to a new key, and go when it has gone."""

from dataclasses import replace
from datetime import timedelta

import pytest
import yaml

from audit_pipeline.evidence.project import load_project
from audit_pipeline.findings.finding import FAIL, Finding
from audit_pipeline.findings.history import Case
from audit_pipeline.findings.history_store import History, load_history
from audit_pipeline.findings.subjects import Subject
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
