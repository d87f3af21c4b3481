"""The draft's rows. Apart from keys and a sale's amount, a constraint is drafted only if every row meets it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from audit_pipeline.events.inventory.model import EventStats, Inventory, PropertyKey, PropertyStats
from audit_pipeline.events.inventory.wanted import is_entity_id
from audit_pipeline.events.nesting import ENTRIES
from audit_pipeline.onboarding.draft import guesses
from audit_pipeline.onboarding.draft.choice import PERSONAL, UNSEEN, ChosenEvent, Spellings
from audit_pipeline.onboarding.draft.inventories import key_candidate
from audit_pipeline.onboarding.plan_folder import Cells
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.plan.model import EVERY_EVENT, SOURCES, Event
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.rules.drift import d08_optional_unseen as optional_unseen
from audit_pipeline.rules.drift.d13_personal_data import is_named_personal
from audit_pipeline.rules.grading import CHANCE_ROWS
from audit_pipeline.storage.tables import cells
from audit_pipeline.wording import percent

FEWEST_ROWS = 20
"""Of an event, before anything is required of it."""
NEARLY_ALWAYS = 0.9
FEWEST_EVENTS_TO_SHARE = 3


@dataclass
class Rows:
    config: Config
    window: Period
    windows: Mapping[str, Inventory]
    detailed: Mapping[str, Inventory]
    left_out: Mapping[str, set[str]]
    """Names, by the reason."""
    events: list[Cells] = field(default_factory=list)
    properties: list[Cells] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    """What a person should decide."""

    def add(self, event: ChosenEvent) -> None:
        name = _canonical(event.names)
        copies = {tool: self.detailed[tool].events[own] for tool, own in event.names.items()}
        essential = essential_names(event, copies)
        properties = [
            self.property(name, spellings, copies, is_essential=_canonical(spellings) in essential)
            for spellings in event.properties
            if _canonical(spellings) in essential
            or not any(self._is_unseen(name, copies[tool], ("event", own)) for tool, own in spellings.items())
        ]
        self.properties += [*properties, *self._ga4_items(event, copies), *self._listed_items(event, copies)]
        self.events.append(self.event(event, copies, properties))

    def event(
        self, event: ChosenEvent, copies: Mapping[str, EventStats], properties: Sequence[Cells]
    ) -> Cells:
        name = _canonical(event.names)
        is_listed = any(self.config.tools[tool].listing for tool in copies)  # which shows no users
        return {
            "event": name,
            "status": Event.status,
            "tier": str(1 if guesses.is_sale(name) else Event.tier),
            "sources": self._sources(event),
            "identifiers": "" if is_listed else cells.joined(_identifiers(list(copies.values()), properties)),
            "occurrence_key": _occurrence_key(event, copies),
            **{f"{tool.lower()}_name": event.names.get(tool, "not sent") for tool in self.windows},
            "rows_seen": str(max(copy.rows.total for copy in copies.values())),
        }

    def share_common_properties(self) -> None:
        """A property that is alike on every event becomes one `*` row."""
        alike = defaultdict(list)
        for row in self.properties:
            alike[tuple(cell for cell in row.items() if cell[0] not in ("event", "present_on"))].append(row)
        shared = {
            (rows[0].get("scope"), rows[0]["property"]): dict(same) | {"event": EVERY_EVENT}
            for same, rows in alike.items()
            if len(rows) == len(self.events) >= FEWEST_EVENTS_TO_SHARE
        }
        self.properties = [
            *shared.values(),
            *(row for row in self.properties if (row.get("scope"), row["property"]) not in shared),
        ]

    def _is_unseen(self, name: str, event: EventStats, slot: PropertyKey) -> bool:
        """Whether an audit of these days would say that the property is never sent. If so, it is left out."""
        stats, total = event.properties[slot], event.rows.total
        enough = rows_to_miss(self.config)
        earlier = event.rows.within(self.window)
        later = total - earlier
        has_ended = stats.last_day is not None and stats.last_day <= self.window.end
        is_late = stats.first_day is not None and stats.first_day > self.window.end
        is_unseen = (is_late and earlier >= enough) or (
            has_ended and later >= enough and later * stats.present >= CHANCE_ROWS * earlier
        )
        if is_unseen:
            self.left_out[UNSEEN].add(f"{name}.{slot[1]}")
        return is_unseen

    def _ga4_items(self, event: ChosenEvent, copies: Mapping[str, EventStats]) -> Iterator[Cells]:
        """`items` where every row has it, and the fields that its entries have."""
        name, tools = _canonical(event.names), [tool for tool in event.item_fields if copies[tool].items]
        rows = sum(copies[tool].rows.total for tool in tools)
        with_items = sum(copies[tool].stats_of(("event", "items")).present for tool in tools)
        has_own_row = any(_canonical(spellings) == "items" for spellings in event.properties)
        if with_items >= max(rows, FEWEST_ROWS) and not has_own_row:
            yield {
                "event": name,
                "property": "items",
                "type": "array",
                "required": "yes",
                "excluded_destinations": cells.joined(tool.lower() for tool in copies if tool not in tools),
                "present_on": percent(rows, rows),
            }
        items = {tool: sum(copies[tool].items.values()) for tool in tools}
        for key in sorted({key for tool in tools for key in event.item_fields[tool]}):
            if row := self._field(name, key, dict.fromkeys(tools, ("item", key)), items, copies):
                yield row | {"property": key, "scope": "item"}

    def _listed_items(self, event: ChosenEvent, copies: Mapping[str, EventStats]) -> Iterator[Cells]:
        """The fields of a list of products in the other tools, such as `products[].sku`."""
        for spellings in (one for one in event.properties if guesses.is_item_list(_canonical(one))):
            prefixes = {tool: f"{key}{ENTRIES}." for tool, key in spellings.items()}
            items = {
                tool: sum(copies[tool].stats_of(("event", f"{prefix}sku")).expected.values())
                for tool, prefix in prefixes.items()
            }
            keys = {
                key.removeprefix(prefix)
                for tool, prefix in prefixes.items()
                for (scope, key), stats in copies[tool].properties.items()
                if scope == "event" and key.startswith(prefix) and stats.kind == "plain"
            }
            for key in sorted(key for key in keys if key.isidentifier()):
                slots = {tool: ("event", prefix + key) for tool, prefix in prefixes.items()}
                if row := self._field(_canonical(event.names), key, slots, items, copies):
                    yield row | {"property": f"{_canonical(spellings)}{ENTRIES}.{key}"}

    def _field(
        self,
        event: str,
        key: str,
        slots: Mapping[str, PropertyKey],
        items: Mapping[str, int],
        copies: Mapping[str, EventStats],
    ) -> Cells | None:
        """An item's field, for the tools that have it. The arguments are by tool."""
        stats = {
            tool: found for tool, slot in slots.items() if (found := copies[tool].stats_of(slot)).present
        }
        if any(one.personal or is_named_personal(key, one) for one in stats.values()):
            self.left_out[PERSONAL].add(key)
            return None
        if not stats or any(self._is_unseen(event, copies[tool], slots[tool]) for tool in stats):
            return None
        kind = guesses.type_of(key, [(self.config.tools[tool].vendor, stats[tool]) for tool in stats])
        present, total = sum(one.present for one in stats.values()), sum(items[tool] for tool in stats)
        return {
            "event": event,
            "type": kind or "",
            "required": "yes" if present >= max(total, FEWEST_ROWS) else "no",
            "role": guesses.role_of(key, kind) or "",
            "excluded_destinations": cells.joined(tool.lower() for tool in copies if tool not in stats),
            "present_on": percent(present, max(present, total)),
        }

    def _sources(self, event: ChosenEvent) -> str:
        by_tool = {
            tool: [source for source in SOURCES if self.windows[tool].events[name].by_source.get(source)]
            for tool, name in event.names.items()
        }
        first = next(iter(by_tool.values()))
        if all(sources == first for sources in by_tool.values()):
            return cells.joined(first)
        return cells.joined(f"{tool.lower()}:{source}" for tool, own in by_tool.items() for source in own)

    def property(
        self,
        event: str,
        spellings: Spellings,
        copies: Mapping[str, EventStats],
        *,
        is_essential: bool = False,
        scope: str = "event",
    ) -> Cells:
        name = _canonical(spellings)
        vendors = {tool: self.config.tools[tool].vendor for tool in spellings}
        stats = {tool: copies[tool].properties[scope, key] for tool, key in spellings.items()}
        present = sum(each.present for each in stats.values())
        # A listing has names without values.
        kind = guesses.type_of(name, [(vendors[tool], stats[tool]) for tool in stats]) if present else None
        rows = sum(copies[tool].rows.total for tool in stats)
        senders = _senders([(copies[tool], stats[tool]) for tool in stats])
        is_required = is_essential or (present >= FEWEST_ROWS and (present >= rows or bool(senders)))
        if present and not kind:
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
            "sources": cells.joined(senders if is_required and not is_essential else ()),
            **{_property_column(tool): key for tool, key in spellings.items() if is_renamed},
            "excluded_destinations": cells.joined(tool.lower() for tool in copies if tool not in spellings),
            "present_on": percent(min(present, rows), rows),
        }


def rows_to_miss(config: Config) -> int:
    """From this many rows of an event, the audit reports an optional property that none has."""
    return optional_unseen.Limits.model_validate(config.thresholds.get(optional_unseen.RULE.code, {})).rows


def essential_names(event: ChosenEvent, copies: Mapping[str, EventStats]) -> set[str]:
    """Its key and a sale's amount, which are required even if some rows lack them."""
    return {
        _occurrence_key(event, copies),
        _amount(event) if guesses.is_sale(_canonical(event.names)) else "",
    }


def _canonical(spellings: Spellings) -> str:
    return next(iter(spellings.values()))


def _amount(sale: ChosenEvent) -> str:
    names = {normalized(name): name for name in map(_canonical, sale.properties)}
    return next((names[amount] for amount in guesses.AMOUNTS if amount in names), "")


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
    must_be_unique = guesses.is_sale(_canonical(event.names)) or names == {"event_id"}
    return _canonical(keys) if is_unique or must_be_unique else ""
