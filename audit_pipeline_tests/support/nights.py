"""A small shop, audited and published without Dagster, so that a test can afford many runs."""

import json
import shutil
import uuid
from datetime import UTC, date, datetime, timedelta

from audit_pipeline.audit.conclusion import conclude, deliver
from audit_pipeline.audit.opening import open_project
from audit_pipeline.gate.send import send_once
from audit_pipeline.outputs.build import run_build, without_dagster
from audit_pipeline.outputs.records import Delivery
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline_tests.support.exports import days_to, deal
from audit_pipeline_tests.support.json_exports import write_export
from audit_pipeline_tests.support.projects import make_project

AS_OF = date(2026, 3, 14)
WINDOW = days_to(date(2026, 3, 13), 2)
SETTINGS = {"window": {"days": 2, "lag_days": 1, "lookback_days": 3, "minimum_sample": 1}}
EVENTS = "event,tier,occurrence_key\npurchase,1,order_id\n"
PROPERTIES = "event,property,type,required\npurchase,order_id,string,yes\npurchase,currency,string,yes\n"


def purchases(days=WINDOW):
    """20 rows, of which 5 lack their currency and 2 repeat the order of another day."""
    return deal(
        20,
        "purchase",
        days,
        order_id=lambda n: f"A{n if n < 18 else n - 17}",
        currency=lambda n: "EUR" if n >= 5 else None,
    )


def shop(folder, tool=None, **sections):
    """Gives the path of audit.yaml."""
    tool = tool or write_export("amplitude", folder / "export", purchases())
    return make_project(folder, EVENTS, PROPERTIES, tools={"app": tool}, **SETTINGS | sections)


def night(path, as_of=AS_OF):
    """All that the audit job does, apart from the gates' summaries. Gives the Outcome."""
    project = open_project(path)
    with Run(project, Calendar.of(project.config.window, as_of), str(uuid.uuid4())) as run:
        return deliver(run, conclude(run))


def figures(outcome):
    """Each defect of the window, as its rule and property, with how many rows have it."""
    return {
        (one.rule, one.property): one.affected for one in outcome.result.findings if one.severity.is_defect
    }


SHOP_FIGURES = {("D07", "currency"): 5, ("D12", "order_id"): 2}


def publish(path, destination, key="upload"):
    """Builds if there is a command, and appends the build's id to `destination` if the gate lets it."""
    project, run_id = open_project(path), str(uuid.uuid4())
    if project.config.outputs[key].build:
        run_build(project, key, run_id, datetime.now(UTC))

    def send(verdict):
        destination.append(verdict.build_id)
        return Delivery("sent")

    return send_once(project, key, run_id, without_dagster, send)


def yesterday():
    return datetime.now(UTC).date() - timedelta(days=1)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def restore(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def remember_answers(monkeypatch):
    """For files that do not change: DuckDB plans each statement once. Gives the list of those asked for."""
    answers, asked, query = {}, [], DuckDB.query

    def remembered(warehouse, statement):
        asked.append(statement)
        key = statement.sql, json.dumps(dict(statement.parameters), default=str)
        if key not in answers:
            answers[key] = query(warehouse, statement)
        return answers[key]

    monkeypatch.setattr(DuckDB, "query", remembered)
    return asked
