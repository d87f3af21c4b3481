"""Writes new rows into the plan's own files, in their columns and their spellings."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from audit_pipeline.errors import InputError, refusal
from audit_pipeline.events.tool_plan import plan_for_tool
from audit_pipeline.onboarding.plan_folder import Cells
from audit_pipeline.project.config.root import Config, PlanFiles
from audit_pipeline.project.plan import columns
from audit_pipeline.project.plan.load import load_plan, plan_from, read_plan_tables
from audit_pipeline.project.plan.model import Plan
from audit_pipeline.storage.editing import replace_files, trial_copies
from audit_pipeline.storage.tables import SavedTable, cells
from audit_pipeline.storage.tables.editor import with_rows
from audit_pipeline.storage.tables.files import read_bytes

_IF_THERE = (
    "status",
    "tier",
    "sources",
    "identifiers",
    "type",
    "required",
    "role",
    "rows_seen",
    "present_on",
)
"""The audit is as quiet without these, so a plan that lacks one does not get it."""
_KEYWORDS: dict[str, Callable[[str], object]] = {
    "status": columns.status,
    "tier": columns.tier,
    "type": columns.property_type,
    "required": cells.yes_no,
    "role": columns.role,
}
Additions = list[tuple[SavedTable, list[Cells]]]


class PlanTables:
    def __init__(self, files: PlanFiles, config: Config) -> None:
        self._files, self._config = files, config
        self.events, self.properties = read_plan_tables(files.events, files.properties)
        self.plan = plan_from(self.events, self.properties)

    def fitted(self, events: Sequence[Cells], properties: Sequence[Cells]) -> Additions:
        """Only the cells that say something, under the table's own columns."""
        # Events first: the plan is valid without their properties, and adopting again adds those.
        given = ((self.events, events), (self.properties, properties))
        return [
            (table, [self._fitted(table, row) for row in rows]) for table, rows in given if table and rows
        ]

    def add(self, additions: Additions) -> Plan:
        """Returns the new plan. Nothing is written unless it loads, and differs only by these rows."""
        contents: dict[Path, bytes] = {}
        for table, rows in additions:
            path = Path(table.file)
            contents[path] = with_rows(contents.get(path) or read_bytes(path), table, list(map(_typed, rows)))
        events, properties, plan = self._files.events, self._files.properties, None
        with trial_copies(contents) as trials, suppress(InputError):
            plan = load_plan(trials.get(events, events), properties and trials.get(properties, properties))
        if plan is None or not self._adds_only(plan, additions):
            raise refusal(next(iter(contents)), "would not read as meant with the new rows. Add them by hand")
        replace_files(contents)
        return plan

    def _adds_only(self, plan: Plan, additions: Additions) -> bool:
        old = Plan(plan.events[: len(self.plan.events)], plan.properties[: len(self.plan.properties)])
        added = [one.name for one in plan.events[len(old.events) :]]
        added += [one.name for one in plan.properties[len(old.properties) :]]
        meant = [row.get("property") or row["event"] for _, rows in additions for row in rows]
        is_kept = old.properties == self.plan.properties and self._seen(old) == self._seen(self.plan)
        return is_kept and added == meant

    def _seen(self, plan: Plan) -> list[object]:
        """Its events as each tool sees them. A new column for a tool's key would hide the one for its type."""
        views = (
            plan_for_tool(Plan(plan.events), key, tool.vendor) for key, tool in self._config.tools.items()
        )
        return [[(one.name, replace(one.planned, tool_names={})) for one in view.events] for view in views]

    def _fitted(self, table: SavedTable, row: Cells) -> Cells:
        fitted: Cells = {}
        # A reader keeps no-break spaces only in a row that a program has marked as its own.
        marks = ("rows_seen", "present_on") if "\u00a0" in "".join(row.values()) else ()
        for column, cell in row.items():
            is_default = column.endswith("_name") and cell == row["event"] and table is self.events
            if cell and not is_default and (column in (*table.headings, *marks) or column not in _IF_THERE):
                own = self._tool_column(table, column)
                if fitted.setdefault(own, cell := _as_spelled(table, column, cell)) != cell:
                    fitted[column] = cell
        return fitted

    def _tool_column(self, table: SavedTable, column: str) -> str:
        """The column for a tool's key, else that for its type."""
        suffix = "_name" if table is self.events else "_property"
        written = {tool: column for column, tool in columns.tool_columns(table, suffix).items()}
        types = {key.lower(): tool.type for key, tool in self._config.tools.items()}
        key = column.removesuffix(suffix)
        if key not in types or column == key:
            return column
        return written.get(key) or written.get(types[key]) or column


def _as_spelled(table: SavedTable, column: str, cell: str) -> str:
    """As the other rows write the same keyword, which a drop-down list may insist on."""
    if parse := _KEYWORDS.get(column):
        for written in dict.fromkeys(row[column] for row in table.rows):
            with suppress(ValueError):
                if (
                    written
                    and parse(written) == parse(cell)
                    and (column != "type" or written.lower() == cell)
                ):
                    return written
    return cell


def _typed(row: Cells) -> dict[str, str | int]:
    numbers = ("tier", "rows_seen")
    return {key: int(cell) if key in numbers and cell.isdecimal() else cell for key, cell in row.items()}
