"""What each table in a Segment or RudderStack dataset is, going by its name."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from audit_pipeline.events.traits import TRAIT_TABLES
from audit_pipeline.project.vendors.segment import PAGE_TABLES
from audit_pipeline.project.vendors.vendor import words
from audit_pipeline.warehouses.base import Table
from audit_pipeline.warehouses.files import path_of

MOST_NAMESAKES = 1000
"""Tables whose names differ only by an ID. The events of more than these are counted in `tracks`."""

_NOT_EVENTS = words("users aliases accounts")
_LOADER_TABLES = ("rudder_discards", "rudder_staging_", "rudder_identity_")
_EXTRACT_NUMBER = re.compile(r"[-_.]?0{6}\d{6}$")
_PART = re.compile(r"(part|data)?[-_]?\d[-_.0-9a-f]*")
_AFFIXED = re.compile(r"(.*[\W_]|)tracks([\W_][\W_\d]*\d[\W_]*)?")
_ID = re.compile(r"(?<![a-z0-9])[a-z]*\d[a-z0-9]*")


@dataclass(frozen=True)
class Role:
    dataset: tuple[str, ...]
    slug: str
    may_be_copy: bool
    """Only the rows of the event that it is named after are read from it."""

    @property
    def layout(self) -> str:
        if self.slug in TRAIT_TABLES:
            return "traits"
        return "tracks" if self.slug == "tracks" else "pages" if self.slug in PAGE_TABLES else "event"


def roles_of(tables: Iterable[Table]) -> dict[Table, Role]:
    """Of one dataset's tables, those that may hold events or traits."""
    names = {table: table.name.lower() for table in tables}
    if any(table.files for table in names):
        names = {table: _EXTRACT_NUMBER.sub("", name) for table, name in names.items()}
        if not {"tracks", "tracks_view"} & set(names.values()):
            names = _without_affixes({table: _by_folder(table) or name for table, name in names.items()})
    taken = set(names.values())
    are_views = "tracks_view" in taken and "tracks" not in taken
    namesakes = Counter(_ID.sub("#", name) for name in taken if "tracks" in taken)
    roles = {}
    for table, name in names.items():
        slug = name.removesuffix("_view") if table.is_view or are_views else name
        # `<table>_view` holds the last 60 days, and stands in only for a table that is not there.
        is_skipped = (slug != name and slug in taken) or namesakes[_ID.sub("#", name)] > MOST_NAMESAKES
        if not (is_skipped or slug in _NOT_EVENTS or slug.startswith(_LOADER_TABLES)):
            # Without `tracks`, nothing else would give the rows of a file that has another name.
            is_sole = bool(table.files) and not ("tracks" in taken or are_views or slug.endswith("_view"))
            roles[table] = Role(table.path[:-1], slug, may_be_copy=not is_sole)
    return roles


def _by_folder(file: Table) -> str:
    """A file with only a number, as in `tracks/2026/part-0.parquet`, is named by its folder."""
    if not _PART.fullmatch(file.name.lower()):
        return ""
    folders = (folder.name.lower() for folder in Path(path_of(file.files[0])).parents)
    return next(folder for folder in folders if "=" not in folder and not _PART.fullmatch(folder))


def _without_affixes(names: dict[Table, str]) -> dict[Table, str]:
    """The name of the file of `tracks` shows what the export added, as in `web.tracks_20261001`."""
    for name in sorted(names.values(), key=len):
        match = _AFFIXED.fullmatch(name)
        if match and len(names) > 1 and all(other.startswith(match[1]) for other in names.values()):
            stamp = r"\d+".join(map(re.escape, re.split(r"\d+", match[2] or "")))
            affixes = re.compile(f"^{re.escape(match[1])}|{stamp}$")
            return {table: affixes.sub("", other) for table, other in names.items()}
    return names
