"""Reads and stores the days of the first tool in ./audit.yaml, and runs no rule. Takes the day of the audit."""

import sys
from datetime import date
from pathlib import Path

from audit_pipeline.events.days import read_days
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import load_project
from audit_pipeline.runs.run import Run

if __name__ == "__main__":
    project = load_project(Path("audit.yaml"))
    with Run(project, Calendar.of(project.config.window, date.fromisoformat(sys.argv[1])), "bench") as run:
        read_days(run, next(iter(project.config.tools)), forced=())
