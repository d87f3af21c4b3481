"""The files in deploy/, run as four machines would run them: no folder is shared."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest

from audit_pipeline.storage.state.store import State
from audit_pipeline_tests.support.exports import days_to, deal, write_ga4
from audit_pipeline_tests.support.outputs import Upload
from audit_pipeline_tests.support.projects import call
from audit_pipeline_tests.support.servers import BUCKET, Server, free_ports, postgres

pytestmark = pytest.mark.system

DEPLOY = Path(__file__).parents[2] / "deploy"
STATE = f"s3://{BUCKET}/shop"
NEVER = "0 0 29 2 *"
LAUNCH = """mutation($job: String!) { launchRun(executionParams: {selector: {
  repositoryLocationName: "audit_pipeline", repositoryName: "__repository__", jobName: $job}}) { __typename } }"""
RUNS = "{ runsOrError { ... on Runs { results { id jobName status endTime } } } }"
TICKS = """{ sensorOrError(sensorSelector: {repositoryLocationName: "audit_pipeline",
  repositoryName: "__repository__", sensorName: "load_table_orders_csv"}) {
  ... on Sensor { sensorState { ticks(statuses: [SKIPPED]) { id } } } } }"""


def write_project(folder):
    folder.mkdir()
    upload, week = Upload(folder), days_to(datetime.now(UTC).date() - timedelta(days=1), 7)
    (folder / "events.csv").write_text("event\norder\n")
    upload.sections = {
        "state": STATE,
        "plan": "events.csv",
        "tools": {"ga4": write_ga4(folder, deal(70, "purchase", week))},
        "schedule": {"cron": NEVER},
        "sensors": {"interval": "2s", "settle": "0s"},
    }
    return upload.configure(build=None, publish_on_load=True, check_schedule=NEVER)


class Deployment:
    def __init__(self, folder, database, stack):
        self.upload = write_project(folder / "project")
        code_port, web_port = free_ports(2)
        self.url = f"http://127.0.0.1:{web_port}/graphql"
        lines = (DEPLOY / "example.env").read_text().splitlines()
        example = dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))
        settings = example | {name: os.environ[name] for name in example if name.startswith("AWS_")}
        settings |= {
            "DAGSTER_POSTGRES_URL": f"{example['DAGSTER_POSTGRES_URL'].partition('@')[0]}@{database}",
            "CODE_PORT": str(code_port),
            "WEB_PORT": str(web_port),
            "AUDIT_PIPELINE_CONFIG": str(self.upload.path),
        }
        assert settings.keys() == example.keys()

        def environment(part):
            """Only the code server knows of the project and its state."""
            own = {"DAGSTER_HOME": str(folder / part), "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
            hidden = set() if part == "code" else {"AUDIT_PIPELINE_CONFIG", "AWS_SECRET_ACCESS_KEY"}
            return {
                name: value for name, value in (os.environ | settings | own).items() if name not in hidden
            }

        def start(part):
            command = [DEPLOY / "service", part]
            return stack.enter_context(Server(command, folder / f"{part}.log", env=environment(part)))

        code = start("code")
        subprocess.run([DEPLOY / "service", "migrate"], env=environment("migrate"), check=True)
        code.wait_for(lambda: "Started Dagster code proxy server" in code.log.read_text())
        self.daemon, self.webserver = start("daemon"), start("webserver")
        self.daemon.wait_for(lambda: self.ask(TICKS).get("sensorState", {}).get("ticks"))

    def ask(self, query, **variables):
        answer = httpx.post(self.url, json={"query": query, "variables": variables}, timeout=120)
        [found] = answer.json()["data"].values()
        return found

    def finished(self, job):
        def runs():
            return [run for run in self.ask(RUNS)["results"] if run["jobName"] == job and run["endTime"]]

        [run] = self.daemon.wait_for(runs)
        return run


def test_a_team_audits_and_publishes_with_no_shared_disk(store, tmp_path):
    with postgres() as database, ExitStack() as stack:
        deployment = Deployment(tmp_path, database, stack)
        upload = deployment.upload

        assert deployment.ask(LAUNCH, job="audit") == {"__typename": "LaunchRunSuccess"}
        audit = deployment.finished("audit")
        assert audit["status"] == "SUCCESS"
        assert b"purchase" in State(STATE).read(f"runs/{audit['id']}/report.html")

        upload.load()
        publication = deployment.finished("upload_publish")
        assert (publication["status"], upload.sends) == ("SUCCESS", 1)
        assert upload.records.last_sent().run_id == publication["id"]

    laptop = shutil.copytree(upload.folder, tmp_path / "laptop", ignore=shutil.ignore_patterns("sent"))
    done = call("publish", "upload", "-c", laptop / "audit.yaml")
    assert (done.status, (laptop / "sent").exists()) == (0, False)
    assert "is not sent again" in done.output
    assert not [*tmp_path.rglob(".audit"), *tmp_path.rglob("*.db")]
