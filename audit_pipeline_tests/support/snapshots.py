"""Rendered statements kept as files, so that a change to a template shows in review."""

import os
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "snapshots"
UPDATE = "AUDIT_PIPELINE_TEST_UPDATE_SNAPSHOTS"


def assert_snapshot(name, text):
    path, text = FOLDER / name, text.strip() + "\n"
    if os.getenv(UPDATE):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8"), f"If the change is intended, run again with {UPDATE}=1."
