"""A project with one output, `upload`, whose build and destination a test can break and watch."""

import json
from datetime import UTC, datetime, timedelta

from audit_pipeline.outputs.records import Records
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import load_project
from audit_pipeline.runs.run import Run

READ = {"files": "orders.csv", "loaded_at": "loaded_at", "sla": "24h", "grain": "id"}


def shell(script):
    return {"command": ["sh", "-c", script]}


BUILD = shell("printf x >> built; test ! -e break_build")
SYNC = shell("test ! -e break_sync && printf x >> sent")


class Upload:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / "audit.yaml"
        self.sections = {}
        self.load()
        self.configure()

    def configure(self, **settings):
        """`settings` go over those of a sound output. None takes a key out."""
        output = {"build": BUILD, "reads": [READ], "sync": SYNC} | settings
        self.path.write_text(json.dumps(self.sections | {"outputs": {"upload": output}}))
        return self

    def load(self, hours_ago=1, ids=(1, 2), now=None):
        loaded = (now or datetime.now(UTC)) - timedelta(hours=hours_ago)
        rows = "".join(f"{number},{loaded.isoformat()}\n" for number in ids)
        (self.folder / "orders.csv").write_text(f"id,loaded_at\n{rows}")

    def break_(self, step):
        (self.folder / f"break_{step}").touch()

    def mend(self, step):
        (self.folder / f"break_{step}").unlink()

    def run(self, now=None):
        project, now = self.project, now or datetime.now(UTC)
        return Run(project, Calendar.of(project.config.window, now.date()), "a-run", now)

    @property
    def project(self):
        return load_project(self.path)

    @property
    def records(self):
        return Records(self.project.state, "upload")

    @property
    def builds(self):
        return self._marks("built")

    @property
    def sends(self):
        return self._marks("sent")

    def _marks(self, name):
        return len((self.folder / name).read_text()) if (self.folder / name).exists() else 0
