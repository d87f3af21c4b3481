"""The one reader of tables that people save by hand, and the one CSV writer.

table = read_table(path, Layout(required=("source", "medium"), optional=("sessions",)))
counts = [row.parse("sessions", cells.whole_number) for row in table.rows]
table.problems.raise_any()
"""

from audit_pipeline.storage.tables import cells
from audit_pipeline.storage.tables.files import read_text
from audit_pipeline.storage.tables.reader import NoHeader, read_table, read_tables
from audit_pipeline.storage.tables.table import Layout, Row, SavedTable
from audit_pipeline.storage.tables.writer import csv_bytes

__all__ = [
    "Layout",
    "NoHeader",
    "Row",
    "SavedTable",
    "cells",
    "csv_bytes",
    "read_table",
    "read_tables",
    "read_text",
]
