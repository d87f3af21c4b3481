"""The columns of Meta's reports that hold an attribution window which Meta no longer returns."""

import re
from dataclasses import dataclass
from datetime import date

from audit_pipeline.project.calendar import Period
from audit_pipeline.warehouses.connector import Connector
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
    """The report tables whose columns were looked at."""
    windows: tuple[RemovedWindow, ...]


def read_meta_reports(dataset: Dataset, period: Period) -> MetaReports:
    since = Period(max(period.start, REMOVED_ON), period.end)
    reports = (
        Connector(dataset).open(table) for name, table in dataset.tables.items() if "_history" not in name
    )
    dated = [(report, day) for report in reports if (day := report.get("date", "date_start"))]
    windows = []
    for report, day in dated:
        if columns := report.present(*filter(_REMOVED_WINDOW.search, report.columns)):
            context = {"table": report, "windows": columns, "day": day, "period": since}
            [row] = dataset.warehouse.rows("checks/meta_windows.sql", **context)
            windows += [
                RemovedWindow(
                    report.table.name.lower(), column.name.lower(), row["row_count"], row[f"filled_{at}"]
                )
                for at, column in enumerate(columns)
            ]
    return MetaReports(tuple(sorted(report.table.name.lower() for report, _ in dated)), tuple(windows))
