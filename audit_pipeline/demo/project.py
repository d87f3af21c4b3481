"""Writes the demo's project into a folder."""

import json
import shutil
import sys
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path
from string import Template

from audit_pipeline.demo import company, controls, defects, exports, marketing, outputs
from audit_pipeline.errors import refusal
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.root import Window
from audit_pipeline.project.plan.load import load_plan

MARKER = ".demo"


def write_demo(folder: Path, as_of: date) -> Path:
    """Gives the path of its audit.yaml."""
    _clear(folder)
    sent = list(defects.as_emitted(company.messages(as_of)))
    _write_templates(folder, sent, as_of)
    exports.write_ga4(folder / "data/ga4", defects.as_ga4_gets(sent), _ga4_names(folder))
    exports.write_amplitude(folder / "data/amplitude", defects.as_amplitude_gets(sent))
    exports.write_segment(folder / "data/segment", defects.as_segment_gets(sent))
    marketing.write(folder, sent)
    controls.write(folder, sent, as_of)
    return folder / "audit.yaml"


def _clear(folder: Path) -> None:
    """Only a folder that an earlier demo made is written over."""
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise refusal(folder, "is not empty. Give the demo a new folder.")
    for made in ("data", ".audit", *outputs.FOLDERS):
        shutil.rmtree(folder / made, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()


def _ga4_names(folder: Path) -> dict[str, str]:
    plan = load_plan(folder / "events.csv", folder / "properties.csv")
    names = {event.name: name for event in plan.events if (name := event.tool_names["ga4"])}
    return names | {one.name: one.tool_names["ga4"] for one in plan.properties if "ga4" in one.tool_names}


def _write_templates(folder: Path, sent: list[company.Message], as_of: date) -> None:
    window = Calendar.of(Window(), as_of).window
    values = {
        "python": json.dumps(sys.executable, ensure_ascii=False),
        "orders": sum(message.event == "Order Completed" and message.at.date() in window for message in sent),
        "window_start": window.start,
        "window_end": window.end,
        **{f"in_{days}_days": as_of + timedelta(days=days) for days in (30, 40, 60, 300)},
    }
    for file in (files(__package__) / "files").iterdir():
        text = Template(file.read_text(encoding="utf-8")).substitute(values)
        (folder / file.name.removesuffix(".template")).write_text(text, encoding="utf-8")
