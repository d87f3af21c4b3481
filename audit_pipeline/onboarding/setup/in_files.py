"""Finds the exports in a folder, and the globs that will match tomorrow's files too."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from audit_pipeline.errors import SourceError, refusal
from audit_pipeline.events.vendors.segment.roles import roles_of
from audit_pipeline.onboarding.setup import recognize
from audit_pipeline.onboarding.setup.recognize import TABLE_PER_EVENT, Found, SectionName, Survey
from audit_pipeline.storage.tables.table import column_name
from audit_pipeline.warehouses.base import Table
from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline.warehouses.files import find_files, format_of, split_name

MOST_FILES = 200_000
MOST_KINDS_OPENED = 40
"""In one folder."""

_ARCHIVE = re.compile(r".+\.(zip|tar|tgz|tar\.gz|avro)", re.IGNORECASE)
_DATED_FOLDER = re.compile(r"(\w+=).*|20\d\d([-_]?\d\d){0,3}|\d\d")
_VARYING = re.compile(r"([0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{16,})|\d")
_NOT_DATA = {"node_modules", "site-packages", "__pycache__", "dbt_packages"}

_UNKNOWN_COLUMNS = "the columns are not those of a known export."
_UNKNOWN_NAME = "not named like a Parquet, JSON or CSV file."
_UNOPENED_ARCHIVE = "archives are not opened. Unpack those that are exports."
_TOO_MANY = (
    f"not opened, because the folder has over {MOST_KINDS_OPENED} kinds of file. Name an export's own folder."
)


def survey_files(root: Path, project: Path, survey: Survey) -> None:
    """`root` is a folder or one file. Globs are relative to `project` where they lie inside it."""
    folders: dict[str, list[Path]] = defaultdict(list)
    root, project = Path(os.path.abspath(root)), Path(os.path.abspath(project))  # noqa: PTH100
    base = root if root.is_dir() else root.parent
    shown = base.relative_to(project) if base.is_relative_to(project) else base
    skipped: dict[Path, str] = {}
    for path in _files(root):
        if format_of(path.name):
            dated = map(_folder_glob, path.parent.relative_to(base).parts)
            folders[Path(glob.escape(str(shown)), *dated).as_posix()].append(path)
        else:
            skipped[path] = _UNOPENED_ARCHIVE if _ARCHIVE.fullmatch(path.name) else _UNKNOWN_NAME
    reasons: dict[Path, str] = {}
    for folder, paths in folders.items():
        prefix = "" if folder == "." else f"{folder}/"
        for section, name, patterns in list(_in_folder(paths, root.is_dir(), reasons)):
            globs = [prefix + pattern for pattern in patterns]
            survey.found.append(Found(section, name, {"files": globs[0] if len(globs) == 1 else globs}))
            for path in paths:
                if any(fnmatchcase(path.name, pattern) for pattern in patterns):
                    reasons.pop(path, None)
    for path, reason in (reasons | skipped).items():
        survey.passed_over.setdefault(reason, []).append(str(shown / path.relative_to(base)))


def _files(root: Path) -> Iterator[Path]:
    if not root.is_dir():
        yield root
    seen = 0
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NOT_DATA)
        if (seen := seen + len(names)) > MOST_FILES:
            raise refusal(root, f"holds over {MOST_FILES:,} files. Name the exports' own folder")
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _folder_glob(name: str) -> str:
    if not (match := _DATED_FOLDER.fullmatch(name)):
        return glob.escape(name)
    return f"{match[1]}*" if match[1] else "[0-9]*"


def _stem_glob(stem: str) -> str:
    """The name up to its date or its serial number."""
    if not (match := _VARYING.search(stem)):
        return glob.escape(stem)
    return glob.escape(stem[: match.start()]) + ("*" if match.start() or match[1] else "[0-9]*")


def _in_folder(
    paths: list[Path], is_folder: bool, reasons: dict[Path, str]
) -> Iterator[tuple[SectionName, str, list[str]]]:
    """Fills `reasons` with why each file is skipped, for those that no glob ends up matching."""
    reasons |= dict.fromkeys(paths, _TOO_MANY)
    kinds: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for path in paths:
        stem, extension = split_name(path)
        kinds[_stem_glob(stem) if is_folder else glob.escape(stem), extension].append(path)
    for section, name in recognize.connectors({split_name(path)[0] for path in paths}):
        yield section, name, sorted({f"*{extension}" for _, extension in kinds})

    globs: dict[str, set[str]] = defaultdict(set)
    # Large kinds come first, and Segment's `tracks` before them: it identifies every file in its folder.
    ordered = sorted(kinds, key=lambda kind: (kind[0].lower() != "tracks", -len(kinds[kind])))
    for stem, extension in ordered[:MOST_KINDS_OPENED]:
        found = _type_of(kinds[stem, extension], reasons)
        if found in TABLE_PER_EVENT:
            if globs.keys().isdisjoint(TABLE_PER_EVENT):
                globs[found].add(f"*{extension}")
        elif found == "ga4" and re.fullmatch(r"events_\w*\*", stem):
            globs[found].add(f"events_*{extension}")  # the daily and the intraday copies
        elif found:
            globs[found].add(stem + extension)
    for name, patterns in globs.items():
        yield "tools", name, sorted(patterns)


def _type_of(paths: list[Path], reasons: dict[Path, str]) -> str | None:
    """A file may be empty or cut short, so a few are tried."""
    faults = {}
    for path in dict.fromkeys([paths[len(paths) // 2], paths[0], paths[-1]]):
        try:
            table = find_files([glob.escape(str(path))])[0]
            names = column_names(table)
        except SourceError as error:
            faults[path] = f"{error.reason.replace(str(path), 'it')} {error.remedy}"
            continue
        role = roles_of([table]).get(table)
        if found := recognize.tool_type(role.slug if role else table.name, names):
            reasons |= dict.fromkeys(paths, "the folder's other tables have another format.")
            return found
        faults[path] = _UNKNOWN_COLUMNS if names else "empty."
    reasons |= dict.fromkeys(paths, "not opened, being named like another file that was passed over.")
    reasons |= faults
    return None


def column_names(table: Table) -> set[str]:
    if not table.size:
        return set()
    if table.format == "json":
        names = {row["name"] for row in DuckDB().rows("catalog/duckdb_json_keys.sql", table=table)}
    else:
        names = set(DuckDB().columns(table))
    return names | set(map(column_name, names))
