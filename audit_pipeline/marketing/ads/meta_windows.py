"""The columns of Meta's reports that hold an attribution window which Meta no longer returns."""

import re
from dataclasses import dataclass
from datetime import date

from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.marketing import Ads
from audit_pipeline.runs.evidence import NotApplicable
from audit_pipeline.runs.query import Prepared, Query, Select
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.connector import open_table
from audit_pipeline.warehouses.dataset import Dataset

REMOVED_ON = date(2026, 1, 12)
_REMOVED_WINDOW = re.compile(r"(?<![0-9])(7|28)_?d_view(?![a-z])")


@dataclass(frozen=True)
class RemovedWindow:
    table: str
    column: str
    rows: int
    """The table's, in the period and since the removal."""
    filled: int


@dataclass(frozen=True)
class MetaReports:
    tables: tuple[str, ...]
    """The report tables whose columns were checked."""
    windows: tuple[RemovedWindow, ...]


def meta_query(key: str, ads: Ads) -> Query[MetaReports]:
    def prepare(run: Run, period: Period) -> Prepared[MetaReports] | NotApplicable:
        if period.end < REMOVED_ON:
            return NotApplicable(f"These days end before {REMOVED_ON}, when Meta removed the windows.")
        return prepare_meta_reports(run.connections.dataset(ads), period)

    return Query(
        key=(key, "meta_reports"),
        setting=f"ads.{key}",
        description="The rows of Meta's reports that have a value in a removed attribution window.",
        location=ads,
        feeds=("reports",),
        result=MetaReports,
        prepare=prepare,
    )


def prepare_meta_reports(dataset: Dataset, period: Period) -> Prepared[MetaReports]:
    since = Period(max(period.start, REMOVED_ON), period.end)
    reports = (open_table(dataset, table) for name, table in dataset.tables.items() if "_history" not in name)
    dated = [(report, day) for report in reports if (day := report.get("date", "date_start"))]
    tables, selects, windows = [], [], []
    for report, day in dated:
        if columns := report.present(*filter(_REMOVED_WINDOW.search, report.columns)):
            context = {"table": report, "windows": columns, "day": day, "period": since}
            tables.append(report.table)
            windows.append([column.name.lower() for column in columns])
            selects.append(Select.of(dataset.warehouse, "checks/meta_windows.sql", **context))

    def execute() -> MetaReports:
        found = (
            RemovedWindow(table.name.lower(), name, row["row_count"], row[f"filled_{at}"])
            for table, select, names in zip(tables, selects, windows, strict=True)
            for row in select.rows()
            for at, name in enumerate(names)
        )
        return MetaReports(tuple(sorted(report.table.name.lower() for report, _ in dated)), tuple(found))

    return Prepared(tables, selects, execute)
