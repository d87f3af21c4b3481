"""Follows the manual's recipe for a new event tool, in a copy of the package: three files, then a first audit."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import audit_pipeline_sql
import yaml

import audit_pipeline
from audit_pipeline_tests.support.projects import Done, make_project

DESCRIPTOR = """
from audit_pipeline.project.vendors.vendor import JsonTable, Names, Vendor

ACME = Vendor(
    type="acme",
    title="Acme",
    own_events=Names(prefixes=("acme.",)),
    own_properties=Names(prefixes=("_",)),
    signatures=("action seen_at payload",),
    export=JsonTable(
        table_pattern="actions",
        time="seen_at",
        properties="payload",
        sql_file="sources/acme.sql",
        fields={
            "event_name": "action",
            "visitor": "visitor",
            "device_id": "properties._browser",
            "message_key": "id",
            "library": "properties._sdk",
        },
    ),
)
"""
SQL = "SELECT *, NULLIF(visitor, 'guest') AS user_id FROM columns"
EVENTS = "event,tier,acme_name\npurchase,1,Bought\n"
PROPERTIES = "event,property,type,required,acme_property\npurchase,amount,number,yes,total\n"


def add_acme(site):
    for package in (audit_pipeline, audit_pipeline_sql):
        shutil.copytree(Path(package.__file__).parent, site / package.__name__)
    (site / "audit_pipeline/project/vendors/acme.py").write_text(DESCRIPTOR)
    (site / "audit_pipeline_sql/sources/acme.sql").write_text(SQL)
    catalog = site / "audit_pipeline/project/vendors/catalog.py"
    added = "from audit_pipeline.project.vendors.acme import ACME\nVENDORS = "
    catalog.write_text(catalog.read_text().replace("VENDORS = ", added).replace("(GA4, ", "(GA4, ACME, "))


def write_actions(path):
    """Ten a day of each event through March. Half of the purchases have no total."""
    rows = [
        {
            "id": f"{action}-{day}-{n}",
            "action": action,
            "seen_at": f"2026-03-{day:02}T12:00:00Z",
            "visitor": "guest" if n == 0 else f"customer-{n}",
            "payload": {"_sdk": "web", "_browser": f"browser-{n}"}
            | ({"total": 9.5} if action == "Bought" and n % 2 else {}),
        }
        for action in ("Bought", "Shared", "acme.ping")
        for day in range(1, 32)
        for n in range(10)
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_three_files_take_a_new_tool_from_init_to_findings(tmp_path):
    add_acme(tmp_path / "site")
    (project := tmp_path / "project").mkdir()
    write_actions(project / "actions.json")

    def command(*arguments):
        program = [sys.executable, "-c", "from audit_pipeline.cli.main import main; main()", *arguments]
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        done = subprocess.run(
            program, cwd=project, env=environment, capture_output=True, text=True, check=False
        )
        return Done(done.returncode, done.stdout + done.stderr, project / "out")

    assert "31 days" in (started := command("init")).output, started.output
    tools = yaml.safe_load((project / "audit.yaml").read_text())["tools"]
    assert tools["acme"]["files"] == "actions.json"
    make_project(project, EVENTS, PROPERTIES, tools=tools)

    assert "Acme, 31 days" in command("doctor").output
    done = command("run", "--as-of", "2026-04-01", "--out", "out")
    assert done.status == 1, done.output
    found = {
        (row["rule"], row["event"], row["property"])
        for row in done.rows()
        if row["severity"] in ("FAIL", "WARN")
    }
    assert found == {("D02", "Shared", ""), ("D07", "purchase", "amount")}
