"""The draft's rows. Apart from the occurrence key, a constraint is drafted only if every row seen meets it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from audit_pipeline.events.inventory.model import EventStats, Inventory, PropertyStats
from audit_pipeline.events.inventory.wanted import is_entity_id
from audit_pipeline.onboarding.draft import guesses
from audit_pipeline.onboarding.draft.choice import ChosenEvent, Spellings
from audit_pipeline.onboarding.draft.inventories import key_candidate
from audit_pipeline.onboarding.plan_folder import Cells
from audit_pipeline.project.config.tools import Tool
from audit_pipeline.project.plan.model import EVERY_EVENT, SOURCES, Event
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.storage.tables import cells
from audit_pipeline.wording import percent

FEWEST_ROWS = 20
"""Of an event, before anything is required of it."""
NEARLY_ALWAYS = 0.9
FEWEST_EVENTS_TO_SHARE = 3
_SALES = ("purchase", "order_completed")


@dataclass
class Rows:
    tools: Mapping[str, Tool]
    windows: Mapping[str, Inventory]
    detailed: Mapping[str, Inventory]
    events: list[Cells] = field(default_factory=list)
    properties: list[Cells] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    """What a person should decide."""

    def add(self, event: ChosenEvent) -> None:
        name = _canonical(event.names)
        copies = {tool: self.detailed[tool].events[own] for tool, own in event.names.items()}
        key = _occurrence_key(event, copies)
        properties = [self._property(name, spellings, copies, key) for spellings in event.properties]
        self.properties += properties
        self.events.append(
            {
                "event": name,
                "status": Event.status,
                "tier": str(Event.tier),
                "sources": self._sources(event),
                "identifiers": cells.joined(_identifiers(list(copies.values()), properties)),
                "occurrence_key": key,
                **{f"{tool.lower()}_name": event.names.get(tool, "not sent") for tool in self.windows},
                "rows_seen": str(max(copy.rows.total for copy in copies.values())),
            }
        )

    def share_common_properties(self) -> None:
        """A property that is alike on every event becomes one `*` row."""
        alike = defaultdict(list)
        for row in self.properties:
            alike[tuple(cell for cell in row.items() if cell[0] not in ("event", "present_on"))].append(row)
        shared = {
            rows[0]["property"]: dict(same) | {"event": EVERY_EVENT}
            for same, rows in alike.items()
            if len(rows) == len(self.events) >= FEWEST_EVENTS_TO_SHARE
        }
        self.properties = [
            *shared.values(),
            *(row for row in self.properties if row["property"] not in shared),
        ]

    def _sources(self, event: ChosenEvent) -> str:
        by_tool = {
            tool: [source for source in SOURCES if self.windows[tool].events[name].by_source.get(source)]
            for tool, name in event.names.items()
        }
        first = next(iter(by_tool.values()))
        if all(sources == first for sources in by_tool.values()):
            return cells.joined(first)
        return cells.joined(f"{tool.lower()}:{source}" for tool, own in by_tool.items() for source in own)

    def _property(
        self, event: str, spellings: Spellings, copies: Mapping[str, EventStats], occurrence_key: str
    ) -> Cells:
        name = _canonical(spellings)
        vendors = {tool: VENDORS[self.tools[tool].type] for tool in spellings}
        stats = {tool: copies[tool].properties["event", key] for tool, key in spellings.items()}
        kind = guesses.type_of(name, [(vendors[tool], stats[tool]) for tool in stats])
        present = sum(each.present for each in stats.values())
        rows = sum(copies[tool].rows.total for tool in stats)
        senders = _senders([(copies[tool], stats[tool]) for tool in stats])
        is_required = name == occurrence_key or (
            present >= FEWEST_ROWS and (present >= rows or bool(senders))
        )
        if not kind:
            self.questions.append(f"{event}, {name}: its values are of several types. Give it the right one")
        if rows >= FEWEST_ROWS and not is_required and present >= NEARLY_ALWAYS * rows:
            self.questions.append(
                f"{event}, {name}: on {percent(present, rows)} of rows. Should it be required?"
            )
        is_renamed = any(vendors[tool].key_of(name) != key for tool, key in spellings.items())
        return {
            "event": event,
            "property": name,
            "type": kind or "",
            "required": "yes" if is_required else "no",
            "role": guesses.role_of(name, kind) or "",
            "allowed_values": cells.joined(guesses.allowed_values(list(stats.values()))),
            "sources": cells.joined(senders if is_required else ()),
            **{_property_column(tool): key for tool, key in spellings.items() if is_renamed},
            "excluded_destinations": cells.joined(tool.lower() for tool in copies if tool not in spellings),
            "present_on": percent(min(present, rows), rows),
        }


def _canonical(spellings: Spellings) -> str:
    return next(iter(spellings.values()))


def _property_column(tool: str) -> str:
    return "ga4_parameter" if tool.lower() == "ga4" else f"{tool.lower()}_property"


def _senders(copies: Sequence[tuple[EventStats, PropertyStats]]) -> list[str]:
    """The sources that always send a property, where the others never do."""
    always: set[str] = set()
    never: set[str] = set()
    for event, stats in copies:
        for source, rows in event.by_source.items():
            missing = stats.missing[source].total if source in stats.missing else 0
            if not source or 0 < missing < rows.total:
                return []
            (never if missing else always).add(source)
    return [source for source in SOURCES if source in always] if never and not always & never else []


def _identifiers(copies: Sequence[EventStats], properties: Sequence[Cells]) -> list[str]:
    def has_user(event: EventStats) -> bool:
        classes = event.identifiers.get(("identity", "user_id"), {})
        return not (classes.get("null") or classes.get("placeholder"))

    is_signed_in = all(map(has_user, copies)) and sum(copy.rows.total for copy in copies) >= FEWEST_ROWS
    groups = [
        row["property"]
        for row in properties
        if is_entity_id(row["property"]) and normalized(row["property"]) != "user_id"
        if row["required"] == "yes" and not (row["sources"] or row["excluded_destinations"])
    ]
    return ["user_id", *groups] if is_signed_in else groups


def _occurrence_key(event: ChosenEvent, copies: Mapping[str, EventStats]) -> str:
    """An order's ID rightly repeats on its items and shipments. On the sale, a repeat is a duplicate."""
    keys = {tool: key_candidate(tool, event) for tool in copies}
    if len(names := set(map(normalized, keys.values()))) > 1 or not all(keys.values()):
        return ""
    counts = [copy.occurrences for copy in copies.values()]
    is_unique = all(each and each.total >= FEWEST_ROWS and not each.repeats for each in counts)
    must_be_unique = normalized(_canonical(event.names)) in _SALES or names == {"event_id"}
    return _canonical(keys) if is_unique or must_be_unique else ""
