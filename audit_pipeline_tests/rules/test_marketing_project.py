"""From audit.yaml to findings: the marketing checks on a small project."""

import json
from datetime import date

import pytest

from audit_pipeline.audit.judging import judged, steps_of
from audit_pipeline.audit.opening import open_project
from audit_pipeline.errors import InputError
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.exports import deal, write_ga4

DAY, LATER, AS_OF = date(2026, 10, 28), date(2026, 10, 30), date(2026, 11, 1)
FILES = {
    "events.csv": "event,occurrence_key\npurchase,transaction_id\n",
    "costs.csv": "date,campaign,spend\n2026-10-28,Brand,70\n2026-10-28,Fair,20\n2026-10-28,Lost,10\n",
    "lead.csv": "id,created_date,lead_source,utm_campaign_c\na,2026-10-28 10:00:00,Web,fair\n",
    "orders.csv": "id,day\n" + "".join(f"T{n},2026-10-28\n" for n in range(100)),
    "orders.sql": "SELECT id FROM orders WHERE day BETWEEN :start_date AND :end_date",
}
ORDERS = {"files": "orders.csv", "sql": "orders.sql", "event": "purchase", "route": "server", "key": "id"}
COSTS = {"files": "costs.csv", "columns": {"campaign": "campaign"}, "currency": "USD"}


def sessions(count, day, campaign, **more):
    tags = {"source": "google", "medium": "cpc", "campaign_name": campaign}
    columns = {"session_traffic_source_last_click": {"cross_channel_campaign": tags}}
    return deal(count, "purchase", day, ga_session_id=lambda n: f"{day:%d}{n}", columns=columns, **more)


def opened(folder, **sections):
    for name, text in FILES.items():
        (folder / name).write_text(text)
    # Five orders are lost and five unknown ones arrive, which nets to a ratio of 1.
    write_ga4(folder, sessions(100, DAY, "brand", transaction_id=lambda n: f"T{n + 5}"))
    write_ga4(folder, sessions(7, LATER, "{campaign}"))
    ga4 = write_ga4(folder, sessions(50, date(2026, 10, 31), "{x}"), "events_intraday_")
    config = {"tools": {"ga4": ga4}, "plan": {"events": "events.csv"}} | sections
    (folder / "audit.yaml").write_text(json.dumps(config))
    return open_project(folder / "audit.yaml")


def audit(folder, **sections):
    project = opened(folder, **sections)
    with Run(project, Calendar.of(project.config.window, AS_OF), "test") as run:
        results = [judged(run, step) for step in steps_of(project.config)]
    names = ("findings", "recent", "charts", "errors")
    return [[item for result in results for item in getattr(result, name)] for name in names]


def headline(findings, rule):
    [found] = [finding for finding in findings if finding.rule == rule and not finding.property]
    return found.severity, found.affected, found.denominator


def test_spend_leads_and_orders_meet_the_export(tmp_path):
    findings, recent, charts, errors = audit(
        tmp_path,
        ads={"costs": COSTS},
        crm={"salesforce": {"files": "lead.csv", "campaign_property": "UTM_Campaign__c"}},
        systems_of_record={"orders": ORDERS | {"timezone": "UTC"}},
    )
    assert errors == []
    assert headline(findings, "CHN-06") == ("WARN", 10, 100)
    assert any("GA4 has no session on 27 days" in finding.message for finding in findings)
    assert headline(findings, "CHN-07")[0] == "N/A"
    assert (headline(findings, "CHN-05"), headline(recent, "CHN-05")) == (("PASS", 0, 100), ("FAIL", 7, 7))
    d12 = {row.aspect: (row.severity, row.affected) for row in findings if row.rule == "D12"}
    assert d12 == {"ratio": ("PASS", 0), "missing keys": ("FAIL", 5), "unexpected keys": ("WARN", 5)}
    assert sorted([bar.value for bar in chart.bars] for chart in charts) == [[90, 10], [100]]


def test_a_source_that_cannot_be_read_is_a_fault_and_costs_only_its_own_check(tmp_path):
    findings, _, _, errors = audit(
        tmp_path,
        ads={"costs": COSTS, "linkedin": {"files": "gone/*.csv"}},
        systems_of_record={
            "orders": ORDERS,
            "stripe": {"files": "lead.csv", "event": "purchase", "route": "server"},
        },
    )
    causes = sorted(("gone" in error, "charge" in error) for error in set(errors))
    assert causes == [(False, True), (True, False)]
    assert headline(findings, "CHN-06") == ("FAIL", 30, 100)
    assert {"missing keys", "system of record 0"} <= {row.aspect for row in findings if row.rule == "D12"}


def test_the_checks_can_be_turned_off(tmp_path):
    project = opened(tmp_path, channels={"enabled": False}, ads={"costs": COSTS})
    assert not {step.kind.name for step in steps_of(project.config)} & {"traffic", "attribution", "crm"}


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"channels": {"registry": "costs.csv"}}, r'costs\.csv.*"source"'),
        ({"channels": {"rates": {"EUR": 1.1}}}, "`rates` needs the `currency`"),
        ({"channels": {"rules": [{"channel": "All"}]}}, "to match"),
        ({"ads": {"tiktok": {"files": "costs.csv"}}}, r"tiktok"),
        ({"systems_of_record": {"o": ORDERS | {"event": "purchased"}}}, 'Did you mean "purchase"'),
        ({"systems_of_record": {"o": ORDERS | {"tools": ["ga"]}}}, 'no tool is named "ga"'),
        ({"systems_of_record": {"o": ORDERS | {"sql": "costs.csv"}}}, "must begin with SELECT"),
        ({"systems_of_record": {"o": ORDERS | {"count": "n"}}}, "either the `key`"),
    ],
)
def test_a_mistake_is_told_before_anything_is_read(tmp_path, sections, cause):
    with pytest.raises(InputError, match=cause):
        opened(tmp_path, **sections)
