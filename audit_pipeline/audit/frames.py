"""The state's findings and daily counts as pandas DataFrames. Nothing here reads a source or writes."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from audit_pipeline.errors import SourceError
from audit_pipeline.events.inventory.day_store import DayStore
from audit_pipeline.events.inventory.model import ABSENT_TYPES
from audit_pipeline.events.tool_plan import ToolPlan, plan_for_tool
from audit_pipeline.findings.history_store import NIGHTS
from audit_pipeline.project.project import Project, load_project
from audit_pipeline.storage.state.store import State

TEXT, DAY = "string", "datetime64[ns]"


def _each(dtype: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), dtype)


FINDINGS = {
    "as_of": DAY,
    **_each(TEXT, "period id rule severity tool event property source"),
    "affected": "float64",
    "unit": TEXT,
    "denominator": "float64",
    "share_pct": "float64",
    **_each(DAY, "last_seen since"),
    **_each(TEXT, "message disposition citation aspect status"),
    "still_happening": "boolean",
    "downgraded_from": TEXT,
    "priority": "boolean",
    "tier": "Int64",
    **_each(TEXT, "owner consumers notes run_id"),
}
_EVENT = {"tool": TEXT, "day": DAY, "event": TEXT, "source": TEXT}
EVENT_COUNTS = {**_EVENT, "rows": "int64", "event_in_tool": TEXT}
_PROPERTY_ROWS = _each("int64", "rows empty_rows missing_rows mistyped_rows")
PROPERTY_COUNTS = {
    **_EVENT,
    **_each(TEXT, "scope property"),
    **_PROPERTY_ROWS,
    **_each(TEXT, "event_in_tool property_in_tool"),
}
_FORMER_NAMES = {"label": "value_type", "is_defect": "is_tallied"}
"""Columns of the days that version 0.1 stored."""


def read_findings(path: str | PathLike[str] = "audit.yaml") -> pd.DataFrame:
    """Every audited night's findings, oldest first: `as_of`, `period`, findings.csv's columns and `run_id`.

    `period` is "window" or "recent", and a defect can have a row in each. Reads only the state.
    Before the first audit it warns, and the frame is empty.
    """
    state, nights = _open(path).state, []
    for name in state.names(NIGHTS):
        if name.endswith(".parquet") and (content := state.read(name)) is not None:
            try:
                nights.append(pq.ParquetFile(pa.BufferReader(content)).read())
            except (pa.ArrowException, OSError):
                reason = f"The record {state.root / name} is damaged."
                raise SourceError(reason, "Restore it from a backup, or move it away.") from None
    tables = [pa.concat_tables(nights, promote_options="default").to_pandas()] if nights else []
    return _typed(state, "findings", tables, FINDINGS)


def read_event_counts(path: str | PathLike[str] = "audit.yaml") -> pd.DataFrame:
    """The `rows` of each `tool`, `day`, `event` and `source`, for every stored day.

    `event` is the plan's name where it has one, and `event_in_tool` the name as sent. Reads only the state.
    Before the first audit it warns, and the frame is empty.
    """
    project = _open(path)
    tables = [
        _totals(rows.assign(rows=rows["row_count"]), ["rows"], tool, plan)
        for tool, plan, rows in _stored(project, ["events"], [])
    ]
    return _typed(project.state, "event counts", tables, EVENT_COUNTS)


def read_property_counts(path: str | PathLike[str] = "audit.yaml") -> pd.DataFrame:
    """Counts for each `tool`, `day`, `event`, `source`, `scope` and `property`, for every day read in detail.

    `rows` have a value, and `mistyped_rows` of them have the wrong type. `empty_rows` hold a null or a
    placeholder. `missing_rows` lack a value that the plan requires. Reads only the state.
    Before the first audit it warns, and the frame is empty.
    """
    project = _open(path)
    tables = []
    columns = ["scope", "property", "value_type", "is_tallied"]
    for tool, plan, rows in _stored(project, ["types", "gaps"], columns):
        rows = rows[rows["property"].fillna("") != ""]  # the others count list entries and calls
        count, is_gap, is_empty = (
            rows["row_count"],
            rows["part"] == "gaps",
            rows["value_type"].isin(ABSENT_TYPES),
        )
        rows = rows.assign(
            rows=count.where(~is_gap & ~is_empty, 0),
            empty_rows=count.where(is_empty, 0),
            missing_rows=count.where(is_gap, 0),
            mistyped_rows=count.where(rows["is_tallied"].eq(True), 0),
        )
        totals = _totals(rows, list(_PROPERTY_ROWS), tool, plan, ["scope", "property"])
        names = {(event.name, *one.slot): one.name for event in plan.with_traits for one in event.properties}
        slots = zip(totals["event_in_tool"], totals["scope"], totals["property"], strict=True)
        planned = [names.get(slot, slot[-1]) for slot in slots]
        tables.append(totals.assign(property_in_tool=totals["property"], property=planned))
    return _typed(project.state, "property counts", tables, PROPERTY_COUNTS)


def _open(path: str | PathLike[str]) -> Project:
    project = load_project(Path(path))
    project.state.check_format()
    return project


def _stored(
    project: Project, parts: Sequence[str], columns: Sequence[str]
) -> Iterator[tuple[str, ToolPlan, pd.DataFrame]]:
    """Only the tools in audit.yaml, because a renamed tool's days are also stored under its former key."""
    wanted = ["part", "day", "event", "source", "row_count", *columns]
    for tool, profile in project.config.tools.items():
        store = DayStore(project.state, tool)
        days = [_rows(stored[1], parts, wanted) for day in _days(store) if (stored := store.read(day))]
        if days:
            yield tool, plan_for_tool(project.plan, tool, profile.vendor), pa.concat_tables(days).to_pandas()


def _days(store: DayStore) -> list[date]:
    names = store.state.names(f"days/{store.tool}")
    found = (re.search(r"/(\d{4}-\d\d-\d\d)\.parquet$", name) for name in names)
    return [date.fromisoformat(one[1]) for one in found if one]


def _rows(content: bytes, parts: Sequence[str], columns: Sequence[str]) -> pa.Table:
    table = pq.ParquetFile(pa.BufferReader(content)).read([*columns, *_FORMER_NAMES])
    table = table.rename_columns([_FORMER_NAMES.get(name, name) for name in table.column_names])
    return table.select(columns).filter(pc.field("part").isin(parts))


def _totals(
    rows: pd.DataFrame, counts: list[str], tool: str, plan: ToolPlan, keys: Sequence[str] = ()
) -> pd.DataFrame:
    rows = rows.fillna({"event": "", "source": ""})
    totals = rows.groupby(["day", "event", "source", *keys], as_index=False)[counts].sum()
    return totals.assign(tool=tool, event_in_tool=totals["event"], event=totals["event"].map(plan.canonical))


def _typed(state: State, what: str, tables: list[pd.DataFrame], dtypes: Mapping[str, str]) -> pd.DataFrame:
    """Text is never null, so that `groupby` drops no row."""
    if not tables:
        message = f"No {what} are stored in {state.root} yet. Run `audit-pipeline run` first."
        warnings.warn(message, stacklevel=3)
    frame = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    frame = frame.reindex(columns=list(dtypes)).astype(dict(dtypes))
    return frame.fillna({name: "" for name, dtype in dtypes.items() if dtype == TEXT})
