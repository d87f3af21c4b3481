"""Each event's rows a day, against four things that say how many to expect.

| Measure | The rows are divided by |
|---|---|
| `weekday` | How busy that day of the week is. The event "" is the whole tool. |
| `traffic` | The same, times how busy the middle one of the other events was that day |
| `neighbour` | The rows of the event that it follows most closely, which is in `property` |
| `devices` | The devices that sent them |

A tool with several sources also has these for each, with the source in `segment`.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from audit_pipeline.events.days import tool_plan
from audit_pipeline.events.series import DailySeries

REFERENCE_EVENTS, REFERENCE_ROWS = 40, 5
"""The busiest events, of at least this many rows a day, say what a day was like."""
EXACT = 1e9
"""Scales a denominator that is no count, so that the detector sees no chance in it."""


def volume_series(series: DailySeries) -> pd.DataFrame:
    plan, counts = tool_plan(series.run, series.tool), series.query("event_rows")
    # During a rename, both names count as the new one.
    names = {
        name: min(
            plan.rename_of(event), key=lambda one: (not one.is_active, bool(one.planned.replaced_by))
        ).name
        for name, event in plan.by_name.items()
    }
    counts = counts[~counts["day"].dt.date.isin(series.partial_days)]
    counts = counts.assign(event=counts["event"].map(lambda name: names.get(name, name)))
    days = pd.DatetimeIndex(sorted(counts["day"].unique()))
    sources = dict(list(counts.groupby("source"))) if counts["source"].nunique() > 1 else {}
    tables = [
        table.assign(dimension="source" if source else "", segment=source)
        for source, some in {"": counts, **sources}.items()
        if source != "unknown" and len(some)
        for table in _measures(some, days)
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _measures(counts: pd.DataFrame, days: pd.DatetimeIndex) -> Iterator[pd.DataFrame]:
    totals = counts.groupby(["day", "event"])[["rows", "devices"]].sum()
    rows, devices = (totals[name].unstack().reindex(days).fillna(0) for name in ("rows", "devices"))
    rows = rows.drop(columns="", errors="ignore")
    rows[""] = rows.sum(axis=1)
    # An event's first day may be half a day.
    has_begun = rows.cumsum().shift(1, fill_value=0).gt(0) | rows.iloc[0].gt(0)
    rows = rows.where(has_begun)
    weekday = _weekday_factors(rows)
    yield _tidy("weekday", rows, EXACT * weekday)

    rows, weekday = rows.drop(columns=""), weekday.drop(columns="")
    adjusted = rows / weekday
    usual = adjusted.median()
    references = usual[usual >= REFERENCE_ROWS].nlargest(REFERENCE_EVENTS).index
    levels = adjusted[references] / usual[references]
    of_all = levels.median(axis=1)
    traffic = pd.DataFrame(
        {name: levels.drop(columns=name).median(axis=1) if name in references else of_all for name in rows},
        index=days,
        dtype=float,
    ).fillna(1)
    yield _tidy("traffic", rows, EXACT * weekday * traffic)
    yield _tidy("devices", rows, devices.reindex(columns=rows.columns))

    logs = pd.DataFrame(np.log1p(rows[references]))
    for name in references if len(references) > 2 else ():
        spreads = logs.drop(columns=name).sub(logs[name], axis=0).diff().abs().median().dropna()
        by_traffic = np.log((1 + rows[name]) / (weekday[name] * traffic[name]).clip(lower=1e-3))
        if len(spreads) and spreads.min() < by_traffic.diff().abs().median():
            neighbour = str(spreads.idxmin())
            yield _tidy("neighbour", rows[[name]], rows[[neighbour]]).assign(property=neighbour)


def _weekday_factors(rows: pd.DataFrame) -> pd.DataFrame:
    """A day's usual part of its week. With under five weeks, only weekends are told from weekdays."""
    days = pd.DatetimeIndex(rows.index)
    week = rows.rolling("7D", center=True).mean()
    kinds = days.day_of_week if len(days) >= 35 else days.day_of_week > 4
    factors = ((rows + 1) / (week + 1)).groupby(kinds).transform("median")
    return factors.fillna(1)


def _tidy(measure: str, numerator: pd.DataFrame, denominator: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "measure": measure,
            "event": np.tile(numerator.columns, len(numerator)),
            "day": numerator.index.repeat(numerator.shape[1]),
            "numerator": numerator.to_numpy().ravel(),
            "denominator": denominator.to_numpy().ravel(),
        }
    )
    return table.dropna()
