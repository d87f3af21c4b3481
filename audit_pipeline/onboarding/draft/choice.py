"""Chooses what belongs in a draft, and matches one event's or property's names across tools."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from audit_pipeline.events.inventory.model import WITHHELD, EventStats, Inventory
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.plan.columns import fits_a_cell
from audit_pipeline.project.plan.model import EVERY_EVENT
from audit_pipeline.project.plan.spelling import ID_MASK, masked, normalized
from audit_pipeline.project.vendors.ga4 import EXPORTED_ITEM_FIELDS, ITEM_FIELDS
from audit_pipeline.rules.drift import d04_dynamic_names as dynamic_names
from audit_pipeline.rules.drift import d08_optional_unseen as optional_unseen
from audit_pipeline.rules.drift import d13_personal_data as personal_data
from audit_pipeline.rules.drift.names import EventNames, key_patterns

OWN = "The tools' own events"
VARIANT = "Other spellings of a name"
DYNAMIC = f"Names with an ID or a page in them ({dynamic_names.RULE.code})"
PERSONAL = f"Personal data ({personal_data.RULE.code})"
OVER_LIMIT = "The rarest parameters, past GA4's limit for one event"
UNSEEN = (
    f"Properties that are not sent on both the window's days and the later ones ({optional_unseen.RULE.code})"
)
UNWRITABLE = "Names that a table cannot hold as they are"

Spellings = dict[str, str]
"""By tool. The first is the canonical name."""


@dataclass
class ChosenEvent:
    names: Spellings
    properties: list[Spellings]
    item_fields: dict[str, list[str]]
    """Those to look for, by each tool that has items."""


class Choice:
    """Leaves out the names that the naming rules flag, since planning them would hide those findings."""

    def __init__(self, config: Config, inventories: Mapping[str, Inventory]) -> None:
        self._tools = config.tools
        self._pattern_names = pattern_names(config)
        self._key_patterns = {
            tool: key_patterns([inventory], ToolPlan(), self._tools[tool].vendor, self._pattern_names)
            for tool, inventory in inventories.items()
        }
        self.left_out: dict[str, set[str]] = defaultdict(set)
        """Names, by the reason."""
        alike: dict[str, dict[str, EventStats]] = defaultdict(dict)
        for tool, inventory in inventories.items():
            for event in self._events(tool, inventory):
                alike[normalized(event.name)][tool] = event
        self.events = [
            ChosenEvent(
                {tool: event.name for tool, event in copies.items()},
                self._properties(copies),
                self._item_fields(copies),
            )
            for _, copies in sorted(alike.items())
        ]

    def _events(self, tool: str, inventory: Inventory) -> list[EventStats]:
        vendor, current = (
            self._tools[tool].vendor,
            [event for event in inventory.events.values() if event.rows],
        )
        names = EventNames(inventory, ToolPlan(), vendor, self._pattern_names)
        self.left_out[OWN].update(event.name for event in current if event.name in vendor.own_events)
        self.left_out[PERSONAL].update(event.name for event in current if event.kind == "redacted")
        self.left_out[DYNAMIC].update(names.patterns, names.per_page)
        self.left_out[VARIANT].update(event.name for group in names.spellings for event in group.variants)
        return [event for event in names.orphans if event.rows and self._is_writable(event.name)]

    def _properties(self, copies: Mapping[str, EventStats]) -> list[Spellings]:
        """One tool's own key joins the draft when another tool has it as a custom property."""
        alike: dict[str, Spellings] = defaultdict(dict)
        custom: set[str] = set()
        refused: set[str] = set()
        for tool, event in copies.items():
            vendor, rows, own = self._tools[tool].vendor, {}, []
            for (scope, key), stats in event.properties.items():
                if scope != "event" or not stats.present:
                    continue
                if stats.personal or stats.kind == "redacted" or personal_data.is_named_personal(key, stats):
                    self.left_out[PERSONAL].add(key)
                    refused.add(letters(key))
                elif vendor.owns_property(event.name, key):
                    own.append(key)
                elif stats.kind != "plain" or masked(key) in self._key_patterns[tool]:
                    self.left_out[DYNAMIC].add(masked(key))
                elif self._is_writable(key):
                    rows[key] = stats.present
            keys = self._commonest_spellings(rows)
            if vendor.type == "ga4":
                rarest = keys[self._tools[tool].parameter_limit :]
                self.left_out[OVER_LIMIT].update(rarest)
                refused.update(map(letters, rarest))
            custom.update(map(letters, keys))
            for key in [*keys, *sorted(own)]:
                alike[letters(key)].setdefault(tool, key)
        return [alike[name] for name in sorted(custom - refused)]

    def _item_fields(self, copies: Mapping[str, EventStats]) -> dict[str, list[str]]:
        def custom(event: EventStats) -> set[str]:
            return {
                key
                for (scope, key), stats in event.properties.items()
                if scope == "item" and key and stats.kind == "plain" and key not in EXPORTED_ITEM_FIELDS
                if self._is_writable(key)
            }

        with_items = (tool for tool in copies if "item" in self._tools[tool].vendor.scopes)
        return {tool: sorted(ITEM_FIELDS | custom(copies[tool])) for tool in with_items}

    def _is_writable(self, name: str) -> bool:
        if name == WITHHELD or ID_MASK in name:
            self.left_out[PERSONAL if name == WITHHELD else DYNAMIC].add(name)
            return False
        if is_plannable(name):
            return True
        self.left_out[UNWRITABLE].add(repr(name))
        return False

    def _commonest_spellings(self, rows: Mapping[str, int]) -> list[str]:
        """The most frequent name comes first."""
        firsts: dict[str, str] = {}
        for name in sorted(rows, key=lambda name: (-rows[name], name)):
            if firsts.setdefault(letters(name), name) != name:
                self.left_out[VARIANT].add(name)
        return list(firsts.values())


def pattern_names(config: Config) -> int:
    return dynamic_names.Limits.model_validate(config.thresholds.get(dynamic_names.RULE.code, {})).names


def is_plannable(name: str) -> bool:
    """Not a mask, and nothing that a table reads as a comment or as every event."""
    is_masked = name == WITHHELD or ID_MASK in name
    return fits_a_cell(name) and name != EVERY_EVENT and not name.startswith("#") and not is_masked


def letters(key: str) -> str:
    """Loaders that make columns of keys disagree on where the words begin: `i_os_build`, `ios_build`."""
    return normalized(key).replace("_", "")
