"""Finds what is wrong with a file that DuckDB refused. DuckDB's own message quotes the data."""

import codecs
import io
import json
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from audit_pipeline.errors import SourceError
from audit_pipeline.warehouses.files import format_of

# DuckDB's limits.
LONGEST_LINE = 16_777_216
DEEPEST_JSON = 128

_TAKE_OUT = "Take it out of the export."


def fault_in(files: Sequence[str]) -> SourceError:
    """Of the first of these files that has one."""
    for file in files:
        try:
            if format_of(file) == "parquet":
                pq.ParquetFile(file).scan_contents()
            elif format_of(file) == "json" and (fault := _json_fault(file)):
                return fault
        except (OSError, pa.ArrowException):
            return _damaged(file)
    return _damaged(files[0] if len(files) == 1 else f"One of {len(files)} files from {files[0]} on")


def _damaged(subject: str, place: str = "") -> SourceError:
    reason = f"{subject} is not in the expected format, or is cut short{place}."
    return SourceError(reason, "Export it again.")


def _json_fault(file: str) -> SourceError | None:
    with io.BufferedReader(pa.input_stream(file)) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE + 1), b""), 1):
            if len(line) > LONGEST_LINE:
                reason = f"{file} has a line longer than the limit of {LONGEST_LINE:,} bytes."
                return SourceError(reason, _TAKE_OUT)
            if number == 1 and line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                return SourceError(f"{file} is in UTF-16, as PowerShell's > writes it.", "Save it as UTF-8.")
            if number == 1 and line.lstrip().startswith(b"["):
                return None  # one array, whose lines are not its rows
            try:
                row = json.loads(line.strip() or "{}")
                _check_depth(row)
                json.dumps(row, ensure_ascii=False).encode()
                if isinstance(row, dict) and len({key.lower() for key in row}) < len(row):
                    reason = f"{file} has a row with one column in two cases, at line {number}."
                    return SourceError(reason, "Keep one spelling in each row.")
            except RecursionError:
                reason = f"{file} has JSON nested deeper than the limit of {DEEPEST_JSON:,} levels."
                return SourceError(reason, _TAKE_OUT)
            except UnicodeEncodeError:
                remedy = (
                    "Remove that \\uD800-\\uDFFF escape, which a sender leaves when it cuts an emoji in two."
                )
                return SourceError(f"{file} holds half of a character, at line {number}.", remedy)
            except ValueError:
                return _damaged(file, f", at line {number}")
    return None


def _check_depth(value: object, depth: int = 0) -> None:
    if depth > DEEPEST_JSON:
        raise RecursionError
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, depth + 1)
