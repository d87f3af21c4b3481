"""A small project of ad tables in CSV files, and a way to run one rule on it."""

import csv
import json
from datetime import date

from audit_pipeline.audit.opening import open_project
from audit_pipeline.project.calendar import Calendar, Period
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.exports import deal, write_ga4

AS_OF = date(2026, 11, 1)
DAYS = Period(date(2026, 9, 1), date(2026, 10, 28)).days
WINDOW = DAYS[-28:]


def table(folder, name, header, rows):
    (path := folder / name).parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])
    return name


def google_ads(folder, days=DAYS, header="conversions all_conversions", counts=(2, 5)):
    """Brand spends 60 USD a day and PMax 40, and each has `counts`."""
    rows = [(day, 1, id, cost * 10**6, *counts) for day in days for id, cost in ((11, 60), (12, 40))]
    table(folder, "google/campaign_stats.csv", f"date customer_id id cost_micros {header}", rows)
    table(folder, "google/campaign_history.csv", "id name", [(11, "Brand"), (12, "PMax")])
    table(folder, "google/account_history.csv", "id currency_code", [(1, "USD")])
    return {"files": "google/*.csv"}


def meta(folder, actions, days=DAYS):
    """One campaign spends 30 a day, and has `actions` by type."""
    table(folder, "meta/basic_ad.csv", "date ad_id spend", [(day, 5, 30) for day in days])
    rows = [(day, 5, *action) for day in days for action in actions.items()]
    table(folder, "meta/basic_ad_actions.csv", "date ad_id action_type value", rows)
    table(folder, "meta/ad_history.csv", "id campaign_id", [(5, 21)])
    table(folder, "meta/campaign_history.csv", "id name", [(21, "Reels")])
    return {"files": "meta/*.csv"}


def report(folder, rows, **settings):
    """A model in the shape of Fivetran's ad_reporting__campaign_report."""
    name = table(folder, "report.csv", "date_day platform campaign_id campaign_name spend conversions", rows)
    return {"report": {"files": name, **settings}}


def ga4(folder, days, each, event="purchase", source="google"):
    """Sessions from an ad, each with one event."""
    tags = {"source": source, "medium": "cpc", "campaign_name": "ad"}
    columns = {"session_traffic_source_last_click": {"cross_channel_campaign": tags}}
    rows = [
        row
        for day in days
        for row in deal(each, event, day, ga_session_id=lambda n, day=day: f"{day:%m%d}{n}", columns=columns)
    ]
    return {"ga4": write_ga4(folder, rows)}


def started(folder, **config):
    (folder / "audit.yaml").write_text(json.dumps(config))
    project = open_project(folder / "audit.yaml")
    return Run(project, Calendar.of(project.config.window, AS_OF), "test")


def findings(folder, code, **config):
    rule = all_rules()[code]
    with started(folder, **config) as run:
        steps = [
            rule.evidence(run, one, run.calendar.window) for one in rule.evidence.subjects(run.project.config)
        ]
        return [finding for evidence in steps for finding in run_rule(rule, evidence)]
