"""The demo's syncs: correct orders, checkouts with broken events, and values whose build turns to cents."""

from pathlib import Path

_BUILD = '''"""Stands in for dbt: makes marts/<output>.csv from one of Segment's tables."""

import os
import sys

import duckdb

os.makedirs("marts", exist_ok=True)
mart = f"marts/{os.environ['AUDIT_PIPELINE_OUTPUT']}"
value = "value * 100 AS value" if os.path.exists(f"{mart}.in_cents") else "value"
rows = duckdb.read_parquet(f"data/segment/{sys.argv[1]}.parquet").select(f"id, {value}, currency, received_at")
rows.distinct().write_csv(f"{mart}.csv")
'''
_SYNC = '''"""Stands in for an ad platform: what is sent arrives in destination/."""

import os
import shutil

os.makedirs("destination", exist_ok=True)
shutil.copy(f"marts/{os.environ['AUDIT_PIPELINE_OUTPUT']}.csv", "destination")
'''
VALUES = "order_values"
FOLDERS = ("marts", "destination")
"""What the two scripts make."""


def write(folder: Path) -> None:
    (folder / "build.py").write_text(_BUILD, encoding="utf-8")
    (folder / "sync.py").write_text(_SYNC, encoding="utf-8")


def switch_to_cents(folder: Path) -> None:
    """From now on the build of VALUES succeeds, with every value 100 times too large."""
    (folder / f"marts/{VALUES}.in_cents").touch()
