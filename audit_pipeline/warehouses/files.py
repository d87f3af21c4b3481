"""Export files as tables."""

import glob
import hashlib
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from audit_pipeline.errors import SourceError
from audit_pipeline.storage.tables.table import column_name
from audit_pipeline.warehouses.archives import members
from audit_pipeline.warehouses.base import Columns, Table
from audit_pipeline.wording import listed

_FORMATS: dict[str, Literal["parquet", "json", "csv"]] = {
    "parquet": "parquet",
    "json": "json",
    "jsonl": "json",
    "ndjson": "json",
    "csv": "csv",
    "tsv": "csv",
}
# Spark and Snowflake put the codec that is used inside a Parquet file before its extension, PostHog after.
_NAME = re.compile(
    r"(?P<table>.+?)(\.(snappy|zstd|gz)(?=\.parquet))?\.(?P<format>\w+)(\.gz|\.zst|(?<=\.parquet)\.(sz|lz4|br))?",
    re.IGNORECASE,
)


def matching(globs: Sequence[str]) -> list[Path]:
    return sorted({Path(match) for pattern in globs for match in glob.glob(pattern, recursive=True)})  # noqa: PTH207


def find_files(globs: Sequence[str]) -> list[Table]:
    """One table per file, named after it."""
    if not (tables := [table for path in matching(globs) if path.is_file() for table in _tables(path)]):
        raise SourceError(f"No file matches {listed(globs)}.", "Check `files` in audit.yaml.")
    return tables


def as_one(name: str, tables: Iterable[Table]) -> Table:
    """Files of one format, read together."""
    parts = list(tables)
    if len(formats := {part.format for part in parts}) > 1:
        raise SourceError(f"The files of {name} mix {listed(sorted(formats))}.", "Keep one format per table.")
    return Table(
        name,
        files=tuple(file for part in parts for file in part.files),
        format=parts[0].format,
        json_columns=parts[0].json_columns,
        version=hashlib.sha256("".join(part.version for part in parts).encode()).hexdigest(),
        modified_at=max((part.modified_at for part in parts if part.modified_at), default=None),
        size=sum(part.size or 0 for part in parts),
    )


def by_heading(columns: Columns) -> Columns:
    """A file saved from a BI tool may head the column received_at `Received At`."""
    found: Columns = {}
    for name, column in columns.items():
        if (first := found.setdefault(column_name(name), column)) is not column:
            reason = f'One column is headed both "{first.name}" and "{column.name}".'
            raise SourceError(reason, "Save every file with the same headings.")
    return found


def format_of(file: str) -> str:
    """Empty when the extension is not a known format."""
    match = _NAME.fullmatch(Path(file).name)
    return _FORMATS.get(match["format"].lower(), "") if match else ""


def split_name(file: Path) -> tuple[str, str]:
    """The name of a file of a known format: up to that format, and from it on."""
    match = _NAME.fullmatch(file.name)
    assert match
    return file.name[: match.start("format") - 1], file.name[match.start("format") - 1 :]


def path_of(file: str) -> str:
    """One of a table's `files`, without its glob escapes."""
    return re.sub(r"\[([\[*?])\]", r"\1", file)


def place_of(table: Table) -> str:
    """For a message: its first file, or else its name in the warehouse."""
    return path_of(table.files[0]) if table.files else str(table)


def _tables(path: Path) -> list[Table]:
    status = path.stat()
    version = f"{path.name}:{status.st_size}:{status.st_mtime_ns}"
    files = members(path, version) if path.suffix.lower() == ".zip" else [path]
    # Exporters leave empty markers, such as _SUCCESS, beside their files.
    return [
        _table(file, version if file == path else f"{version}:{file.name}", status.st_mtime)
        for file in files
        if file.suffix or file.stat().st_size
    ]


def _table(path: Path, version: str, modified_at: float) -> Table:
    if not (match := _NAME.fullmatch(path.name)) or match["format"].lower() not in _FORMATS:
        remedy = "Give it its format's extension, unpack it, or narrow `files` in audit.yaml."
        raise SourceError(f"{path} is not named like a Parquet, JSON, CSV or zip file.", remedy)
    return Table(
        match["table"],
        files=(glob.escape(str(path)),),  # DuckDB reads every path as a glob
        format=_FORMATS[match["format"].lower()],
        version=version,
        modified_at=datetime.fromtimestamp(modified_at, UTC),
        size=path.stat().st_size,
    )
