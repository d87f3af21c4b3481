"""Writes the demo's project into a folder."""

import shutil
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from audit_pipeline.demo import company, controls, defects, exports, marketing, outputs
from audit_pipeline.errors import refusal
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.config.root import Window
from audit_pipeline.project.plan.load import load_plan
from audit_pipeline.storage.tables.writer import csv_bytes

MARKER = ".demo"


def write_demo(folder: Path, as_of: date) -> Path:
    """Gives the path of its audit.yaml."""
    _clear(folder)
    for file in (files(__package__) / "files").iterdir():
        (folder / file.name).write_bytes(file.read_bytes())
    sent = list(defects.as_emitted(company.messages(as_of)))
    exports.write_ga4(folder / "data/ga4", defects.as_ga4_gets(sent), _ga4_names(folder))
    exports.write_amplitude(folder / "data/amplitude", defects.as_amplitude_gets(sent))
    exports.write_segment(folder / "data/segment", defects.as_segment_gets(sent))
    _write_references(folder, sent, as_of)
    _write_decisions(folder, as_of)

    syncs, board = outputs.write(folder), controls.write(folder, sent, as_of)
    every_output = {"outputs": syncs["outputs"] | board["outputs"]}
    sections: dict[str, Any] = marketing.write(folder, sent) | syncs | board | every_output
    with (folder / "audit.yaml").open("a", encoding="utf-8") as config:
        for key, section in sections.items():
            style = False if isinstance(section, str) else None  # else the key itself would go in braces
            config.write("\n" + yaml.safe_dump({key: section}, sort_keys=False, default_flow_style=style))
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


def _write_references(folder: Path, sent: list[company.Message], as_of: date) -> None:
    window = Calendar.of(Window(), as_of).window
    orders = {
        "event": "Order Completed",
        "count": sum(message.event == "Order Completed" and message.at.date() in window for message in sent),
        "source_of_truth": "the orders table",
        "window_start": window.start,
        "window_end": window.end,
        "timezone": "UTC",
        "tool_timezone": "UTC",
    }
    row = orders | {"tool": "ga4", "route": "browser", "band_low": 0.85, "band_high": 1}
    (folder / "reference.csv").write_bytes(csv_bytes(list(row), [row]))


def _write_decisions(folder: Path, as_of: date) -> None:
    decision = {
        "name": "coupon-sunset",
        "rule": "D05",
        "event": "Coupon Entered",
        "owner": "checkout@example.com",
        "reason": "The old coupon field stays until the gift cards launch.",
        "expires": as_of + timedelta(days=60),
    }
    outgrown = decision | {
        "name": "ios-beta",
        "rule": "D07",
        "event": "Checkout Started",
        "reason": "Only the iOS beta leaves the currency out.",
        "max_share": 5,
        "expires": as_of + timedelta(days=30),
    }
    text = yaml.safe_dump([decision, outgrown], sort_keys=False)
    (folder / "decisions.yaml").write_text(text, encoding="utf-8")
