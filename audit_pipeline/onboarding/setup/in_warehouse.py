"""Finds the exports in a warehouse, from its metadata alone."""

import re
from collections.abc import Callable, Iterator, Sequence

from audit_pipeline.errors import SourceError
from audit_pipeline.events.vendors.ga4.export import copy_and_day
from audit_pipeline.onboarding.setup.recognize import TABLE_PER_EVENT, Found, Survey, connectors, tool_type
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.project.vendors.segment import PAGE_TABLES
from audit_pipeline.project.vendors.vendor import JsonTable
from audit_pipeline.warehouses.base import Table, Warehouse

MOST_DATASETS = 200
MOST_TABLES_OPENED = 10
"""In one dataset."""


def survey_warehouse(
    warehouse: Warehouse, datasets: Sequence[str], survey: Survey, progress: Callable[[str], None]
) -> None:
    """Without `datasets` all are searched, and one that the account may not read is passed over."""
    names = datasets or [name for name in warehouse.datasets() if name.lower() != "information_schema"]
    if len(names) > MOST_DATASETS:
        survey.remarks.append(
            f"Only {MOST_DATASETS} of {len(names):,} datasets were searched. Name others with --dataset"
        )
    for name in names[:MOST_DATASETS]:
        progress(f"Looking in {name}")
        try:
            survey.found += _in_dataset(warehouse, name)
        except SourceError as error:
            if datasets:
                raise
            survey.remarks.append(f"{name} was passed over. {error.reason}")


def _in_dataset(warehouse: Warehouse, dataset: str) -> Iterator[Found]:
    tables = {table.name.lower(): table for table in warehouse.tables(dataset)}
    location: dict[str, str | list[str]] = {"warehouse": warehouse.name, "dataset": dataset}

    def type_of(table: Table) -> str | None:
        return tool_type(table.name, warehouse.columns(table))

    yield from (Found(section, name, location) for section, name in connectors(tables))
    dated = sorted(name for name, table in tables.items() if copy_and_day(table))
    is_ga4 = bool(dated) and type_of(tables[dated[-1]]) == "ga4"
    if is_ga4:
        yield Found("tools", "ga4", location)
    # RudderStack can be set to write no `tracks`.
    calls = next((tables[name] for name in ("tracks", "identifies", *PAGE_TABLES) if name in tables), None)
    found = tool_type(calls.name, {"event_text", *warehouse.columns(calls)}) if calls else None
    if found in TABLE_PER_EVENT:
        yield Found("tools", found, location)
        return
    others = [t for name, t in tables.items() if _may_hold_events(name) and not (is_ga4 and name in dated)]
    for table in others[:MOST_TABLES_OPENED]:
        if (found := type_of(table)) and found not in TABLE_PER_EVENT:
            yield Found("tools", found, location | {"table": table.name})


def _may_hold_events(table: str) -> bool:
    """Whether a table's lower-case name makes it worth opening."""
    usual = {name: v.export.table_pattern for name, v in VENDORS.items() if isinstance(v.export, JsonTable)}
    patterns = [r"events?(_\d+)?|analytics_\d+", *usual.values()]
    return any(name in table for name in usual) or any(re.fullmatch(pattern, table) for pattern in patterns)
