"""Tells the formats apart by content, and hands the file to its importer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from audit_pipeline.errors import refusal
from audit_pipeline.onboarding.importers import amplitude, avo, mixpanel, rudderstack, segment
from audit_pipeline.onboarding.importers.imported import Imported
from audit_pipeline.onboarding.importers.sheet import importer as sheet
from audit_pipeline.project.plan.json_file import holds_json, read_documents
from audit_pipeline.storage.tables import Layout, NoHeader, SavedTable, read_tables

_VENDOR_TABLES: list[tuple[Layout, Callable[[SavedTable], Imported]]] = [
    (amplitude.LAYOUT, amplitude.from_table),
    (amplitude.USER_LAYOUT, amplitude.from_user_table),
    (mixpanel.LAYOUT, mixpanel.from_table),
    (segment.LAYOUT, segment.from_table),
]
_UNKNOWN = (
    "is not a plan from Segment Protocols (JSON or CSV), Amplitude Data (CSV), Avo (JSON), "
    "RudderStack (YAML) or Mixpanel Lexicon (CSV), nor a sheet with a column of events. "
    "If it has one, name it with --column event=HEADING"
)


def import_plan(path: Path, columns: Sequence[tuple[str, str]] = ()) -> Imported:
    """`columns` gives meanings to headings, and so says that the file is a team's own sheet."""
    if columns:
        if path.is_dir() or holds_json(path):
            raise refusal(path, "is not a sheet, so --column does not apply")
        imported = _from_sheet(path, columns)
    elif not path.is_dir() and holds_json(path):
        imported = _from_json(path)
    elif path.is_dir() or rudderstack.is_project_file(path):
        imported = rudderstack.from_project(path)
    else:
        imported = _from_table(path)
    if not imported.events:
        raise refusal(path, f"is a plan ({imported.vendor}) with no event to import")
    return imported


def _from_json(path: Path) -> Imported:
    pages = read_documents(path)
    if len(pages) == 1 and avo.is_avo(pages[0]):
        return avo.from_json(path, pages[0])
    rules = [segment.rules_in(page) for page in pages]
    if None in rules:
        raise refusal(path, _UNKNOWN)
    imported = segment.from_json(path, [rule for page in rules for rule in page or []])
    if segment.has_next_page(pages[-1]):
        imported.left_out.append(
            "the rules on the API's later pages: append them to the file and import again"
        )
    return imported


def _from_table(path: Path) -> Imported:
    for layout, importer in _VENDOR_TABLES:
        with suppress(NoHeader):
            tables = read_tables(path, layout)
            if tables and (layout is not segment.LAYOUT or segment.is_export(tables[0])):
                imported = importer(tables[0])
                tables[0].problems.raise_any()
                imported.left_out += [f'the sheet "{table.sheet}": import it alone' for table in tables[1:]]
                return imported
    return _from_sheet(path, ())


def _from_sheet(path: Path, columns: Sequence[tuple[str, str]]) -> Imported:
    try:
        return sheet.from_file(path, columns)
    except NoHeader:
        named = [heading for meaning, heading in columns if meaning == "event"]
        raise refusal(path, f'has no column headed "{named[0]}"' if named else _UNKNOWN) from None
