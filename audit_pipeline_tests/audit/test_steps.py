"""Steps that share only the state, as under a multiprocess executor or in a rerun."""

import json
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta

import pytest

from audit_pipeline.audit import step_store
from audit_pipeline.audit.conclusion import deliver
from audit_pipeline.audit.judging import rules_reading
from audit_pipeline.audit.opening import open_project
from audit_pipeline.audit.step_runner import InputsNotStored, StepRunner
from audit_pipeline.audit.steps import step_graph
from audit_pipeline.errors import SourceError
from audit_pipeline.outputs.build import without_dagster
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.report.files import render_files
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline_tests.support.exports import deal, write_ga4
from audit_pipeline_tests.support.projects import make_project

DAY, AS_OF = date(2026, 10, 28), date(2026, 11, 1)
INVENTORY = ("ga4", "inventory")
CRM, CRM_RULES, EVENT_RULES = ("salesforce", "records"), ("salesforce", "crm_rules"), ("ga4", "events_rules")
FILES = {
    "costs.csv": "date,campaign,spend\n2026-10-28,Brand,70\n2026-10-28,Lost,10\n",
    "orders.csv": "id,day\n" + "".join(f"T{n},2026-10-28\n" for n in range(100)),
    "orders.sql": "SELECT id FROM orders WHERE day BETWEEN :start_date AND :end_date",
}
ORDERS = {"files": "orders.csv", "sql": "orders.sql", "event": "purchase", "route": "server", "key": "id"}


def write_leads(folder, count):
    rows = "".join(f"L{n},2026-10-28 10:00:00,\n" for n in range(count))
    (folder / "lead.csv").write_text(f"id,created_date,lead_source\n{rows}")


@pytest.fixture
def leads(tmp_path):
    """A CRM alone, whose 3 leads have no source."""
    write_leads(tmp_path, 3)
    return make_project(tmp_path, crm={"salesforce": {"files": "lead.csv"}})


@pytest.fixture
def shop(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    write_leads(tmp_path, 3)
    rows = deal(100, "purchase", [DAY, AS_OF], transaction_id=lambda n: f"T{n}", ga_session_id=str)
    return make_project(
        tmp_path,
        "event,occurrence_key\npurchase,transaction_id\n",
        "event,property,required\npurchase,value,yes\n",
        tools={"ga4": write_ga4(tmp_path, rows)},
        ads={"costs": {"files": "costs.csv", "columns": {"campaign": "campaign"}, "currency": "USD"}},
        crm={"salesforce": {"files": "lead.csv"}},
        systems_of_record={"orders": ORDERS},
        outputs={"upload": {"reads": {"files": "orders.csv", "grain": "id"}, "sync": {"command": ["true"]}}},
    )


@pytest.fixture
def sent(monkeypatch):
    """The statements sent over the sources, by template."""
    templates, query = Counter(), DuckDB.query

    def counting(self, statement):
        if not statement.template.startswith(("catalog/", "merge/")):
            templates[statement.template] += 1
        return query(self, statement)

    monkeypatch.setattr(DuckDB, "query", counting)
    return templates


def keys_of(path):
    return list(step_graph(open_project(path)))


@contextmanager
def process(path, run_id, as_of=AS_OF, ran=(), graph=None, warn=pytest.fail):
    project = open_project(path)
    with Run(project, Calendar.of(project.config.window, as_of), run_id) as run:
        yield StepRunner(run, graph or step_graph(project), without_dagster, lambda: ran, warn)
        step_store.prune(run)


def step(path, key, run_id, **options):
    with process(path, run_id, **options) as runner:
        return runner.execute(key)


def audit(path, run_id, as_of=AS_OF):
    with process(path, run_id, as_of) as runner:
        for key in keys_of(path):
            runner.execute(key)
        return deliver(runner.run, runner.findings(any_dates=False)).result


def leads_judged(results):
    return max(finding.denominator or 0 for finding in results.findings)


def stored(path):
    return sorted((path.parent / ".audit/steps").iterdir())


def test_a_process_for_each_step_repeats_no_query_and_writes_the_same_files(shop, sent):
    together, once = audit(shop, "run"), Counter(sent)
    (shop.parent / ".audit").rename(shop.parent / ".first")
    sent.clear()
    for key in keys_of(shop):
        step(shop, key, "run", ran=keys_of(shop))
    with process(shop, "run") as runner:
        apart = runner.findings(any_dates=False)
    assert sent == once
    assert len(once) >= 4
    assert {one.rule for one in apart.findings if one.severity.is_defect} >= {"D07", "CHN-08"}
    assert render_files(replace(apart, finished_at=together.finished_at)) == render_files(together)


def test_a_rerun_of_a_rule_step_uses_the_stored_result_until_its_query_is_rerun(leads, sent):
    audit(leads, "night")
    write_leads(leads.parent, 5)
    sent.clear()
    assert leads_judged(step(leads, CRM_RULES, "rules")) == 3
    assert not sent
    step(leads, CRM, "query")
    assert leads_judged(step(leads, CRM_RULES, "rules again")) == 5
    assert sent.total() == 1


def test_two_audits_at_once_each_use_their_own_results(leads):
    step(leads, CRM, "first")
    write_leads(leads.parent, 5)
    audit(leads, "second")
    assert leads_judged(step(leads, CRM_RULES, "first", ran=[CRM])) == 3
    with pytest.raises(InputsNotStored, match="salesforce/records"):
        step(leads, CRM_RULES, "could not store its own", ran=[CRM])


def test_a_result_of_other_dates_is_refused(leads):
    audit(leads, "night")
    later = AS_OF + timedelta(days=1)
    with pytest.raises(InputsNotStored, match=r"salesforce/records is stored for .* as of 2026-11-02"):
        step(leads, CRM_RULES, "rerun", as_of=later)
    with process(leads, "report", later) as runner:
        with pytest.raises(InputsNotStored, match="audit/findings"):
            runner.findings(any_dates=False)
        assert runner.findings(any_dates=True).calendar.as_of == AS_OF


def test_a_damaged_result_and_one_of_other_settings_are_refused(leads):
    step(leads, CRM, "query")
    make_project(leads.parent, crm={"salesforce": {"files": "lead*.csv"}})
    with pytest.raises(InputsNotStored, match="Materialize it first"):
        step(leads, CRM_RULES, "rules")
    step(leads, CRM, "query again")
    stored(leads)[-1].write_text("{")
    with pytest.raises(InputsNotStored, match="Materialize it first"):
        step(leads, CRM_RULES, "rules")


def test_days_that_another_run_replaced_are_not_judged_as_this_runs(shop):
    for key in step_graph(open_project(shop))[EVENT_RULES]:
        step(shop, key, "first")

    def restate(day):
        write_ga4(shop.parent, deal(7, "purchase", day))
        step(shop, INVENTORY, "second")
        return step(shop, EVENT_RULES, "first", ran=[INVENTORY])

    assert [one.affected for one in restate(AS_OF).recent if one.rule == "D07"] == [50]
    assert "replaced or removed ga4's stored counts of 2026-10-28" in restate(DAY).errors[0]


def test_the_state_keeps_one_result_a_step_and_none_past_the_lookback(leads, monkeypatch):
    for night in range(3):
        audit(leads, f"night{night}", AS_OF + timedelta(days=night))
    assert len(stored(leads)) == len(keys_of(leads))
    assert all("night2" in file.name for file in stored(leads))
    step(leads, CRM, "killed")
    monkeypatch.setattr(step_store, "LONGEST_RUN", timedelta())
    step(leads, CRM, "later", as_of=AS_OF + timedelta(days=365))
    assert ["later" in file.name for file in stored(leads)] == [True]


def test_one_process_needs_nothing_stored(leads, monkeypatch):
    def refuse(*arguments):
        raise SourceError("The disk is full.", "")

    monkeypatch.setattr(step_store, "save", refuse)
    warnings = []
    with process(leads, "night", warn=warnings.append) as runner:
        results = {key: runner.execute(key) for key in keys_of(leads)}
    assert leads_judged(results[CRM_RULES]) == 3
    assert "The result of salesforce/records was not stored. The disk is full." in warnings[0]


def test_a_query_added_or_removed_since_the_definitions_were_loaded_does_not_stop_the_audit(leads):
    assert leads_judged(step(leads, CRM_RULES, "night", graph={CRM_RULES: []})) == 3
    assert not step(leads, ("meta", "spend"), "night").is_fault


def test_an_unreadable_source_reaches_the_findings_through_the_state(leads):
    (leads.parent / "lead.csv").unlink()
    result = [step(leads, key, "night") for key in keys_of(leads)][-1]
    assert "lead.csv" in json.dumps(result.errors)
    assert [one.severity for one in result.findings if one.rule == "CHN-08"] == ["NOT CHECKED"]


def test_the_rules_that_read_a_setting_follow_from_the_evidence_that_they_take(shop):
    project = open_project(shop)
    assert rules_reading(project, "ads.costs") == ["CHN-02", "CHN-05", "CHN-06", "REC-03", "SRC-06"]
    assert rules_reading(project, "crm.salesforce") == ["CHN-08", "SRC-06"]  # its leads name no campaign
    assert rules_reading(project, "systems_of_record.orders") == ["D12", "REC-01"]
    assert rules_reading(project, "outputs.upload.reads[1]") == ["OPS-08", "SRC-03", "SRC-04", "SRC-07"]
