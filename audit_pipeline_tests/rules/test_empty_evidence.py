"""A PASS stands only when something was looked at."""

import re
from datetime import date

import pytest

from audit_pipeline.audit.opening import open_project
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Export, Inventory, Sessions
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.cases import AS_OF, Case, feb, judged, sent
from audit_pipeline_tests.support.exports import deal, write_ga4
from audit_pipeline_tests.support.judging import judge, said, verdicts
from audit_pipeline_tests.support.projects import make_project

PLANS = {
    "no plan": {},
    "an empty plan": {"events": "event\n"},
    "a plan": {
        "events": "event,status,sources,identifiers\npaid,verified,web,user_id\nold,retired,,\n",
        "properties": "event,property,type,required,allowed_values\npaid,value,number,yes,\npaid,currency,,,EUR\n",
    },
}


def passed(findings):
    return {finding.rule for finding in findings if finding.severity == "PASS"}


@pytest.mark.parametrize("is_read", [False, True], ids=["missing", "read and empty"])
@pytest.mark.parametrize("plan", PLANS)
def test_no_rule_passes_on_empty_evidence(tmp_path, plan, is_read):
    (tmp_path / "definitions.csv").write_text("parameter_name,scope,kind\n")
    (tmp_path / "orders.csv").write_text("id,at\n")
    reads = [{"files": "orders.csv", "grain": "id", "loaded_at": "at", "sla": "24h"}]
    path = make_project(
        tmp_path,
        **PLANS[plan],
        tools={"ga4": write_ga4(tmp_path / "ga4", deal(1, "paid", date(2020, 1, 1)))},
        ga4_definitions="definitions.csv",
        outputs={"board": {"kind": "dashboard", "reads": reads}},
    )
    project = open_project(path)
    passes = set()
    with Run(project, Calendar.of(project.config.window, AS_OF), "test") as run:
        for rule in all_rules().values():
            for subject in rule.evidence.subjects(project.config):
                evidence = rule.evidence(run, subject, run.calendar.window)
                if is_read and isinstance(evidence, ToolEvidence):
                    vars(evidence).update(inventory=Inventory({}), export=Export(), sessions=Sessions(()))
                findings = run_rule(rule, evidence)
                assert findings
                passes |= {(one.rule, one.message) for one in findings if one.severity == "PASS"}
    # D14 also judges the plan itself.
    of_the_plan = {("D14", "The plan keeps within GA4's limits on 1 event.")}
    assert passes == (of_the_plan if is_read and plan == "a plan" else set())


@pytest.mark.parametrize("plan", ["no plan", "an empty plan"])
def test_a_list_of_names_passes_only_the_rules_about_names(tmp_path, plan):
    (tmp_path / "names.csv").write_text("event\npage_view\n")
    findings = judge(make_project(tmp_path, **PLANS[plan], tools={"ga4": {"listing": "names.csv"}}), AS_OF)
    assert passed(findings) <= {"D03", "D04", "D13"}
    assert verdicts(findings, "D04") == ["NOT CHECKED", "PASS"]
    assert verdicts(findings, "D14") == ["NOT CHECKED"]


def test_what_the_plan_does_not_ask_for_neither_passes_nor_closes_a_gate(tmp_path):
    (tmp_path / "definitions.csv").write_text("parameter_name,scope,kind\n")
    paid = Case(
        "paid", sent(40, value=5), plan={"sources": "server"}, properties={"value": {"required": "yes"}}
    )
    findings = judged(tmp_path, [paid], ga4_definitions="definitions.csv")
    assert [verdicts(findings, rule) for rule in ("D06", "D08", "D15")] == [["INFO", "N/A"], ["N/A"], ["N/A"]]
    assert said(findings, "D10") == "Found 1 untyped property of one type."
    assert not [one for one in findings if one.severity == "PASS" and re.search(r"(^| )0 [a-z]", one.message)]


def test_an_optional_property_of_a_quiet_event_is_not_passed(tmp_path):
    findings = judged(tmp_path, [Case("paid", sent(40, feb(1, 28)), properties={"coupon": {}})])
    assert verdicts(findings, "D08") == ["N/A"]
