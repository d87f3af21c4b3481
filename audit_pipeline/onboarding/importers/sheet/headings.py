"""What each column of a sheet is: a meaning is guessed from its heading, and confirmed by its cells."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from audit_pipeline.onboarding.importers.sheet import cells
from audit_pipeline.project.config.tools import TOOL_TYPES
from audit_pipeline.project.plan import columns
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.storage.tables import Layout, Row
from audit_pipeline.storage.tables.cells import day
from audit_pipeline.storage.tables.table import column_name

_MOST_WORDS = 6
_PLURALS = "properties props parameters params attributes fields traits variables metadata payload"
_NOUNS = {
    "event": "event events evento",
    "property": f"property prop parameter param attribute field trait variable {_PLURALS}",
    "type": "type types datatype format",
    "required": "required req mandatory requirement requiredness presence",
    "optional": "optional opt nullable",
    "array": "array",
    "allowed_values": "enum enums enumeration options",
    "pattern": "pattern regex regexp",
    "min": "min minimum",
    "max": "max maximum",
    "range": "range",
    "scope": "scope level",
    "sources": "source sources platform platforms",
    "description": "description desc definition",
    "trigger": "trigger triggers when fires fired",
    "notes": "note notes comment comments",
    "labels": "tags labels",
    "status": "status",
    "tier": "tier",
    "owner": "owner owners",
}
_BY_NOUN = {noun: meaning for meaning, nouns in _NOUNS.items() for noun in nouns.split()}
_FILLERS = {"name", "names", "key", "keys", "list", "is", "the", "sent", "tracked", "captured", "included"}
_CLOSED = {"allowed", "possible", "accepted", "valid", "permitted", "enum"}
_YES_OR_NO = {"yes", "no", "y", "n", "x", "true", "false"}
_PLAN_COLUMNS = (*columns.EVENTS.optional, *columns.PROPERTIES.optional)
_NAMING = ("property", "required_property", "optional_property", "user_property")

LENGTHS = ("min_length", "max_length")
MEANINGS = tuple(dict.fromkeys(("event", *_NAMING, *_NOUNS, *_PLAN_COLUMNS, *LENGTHS, "ignore")))
"""What `--column` can call a column."""
PARSERS: dict[str, Callable[[str], object]] = {
    "status": cells.status,
    "tier": columns.tier,
    "scope": cells.scope,
    "role": columns.role,
    "policy": columns.policy,
    "identifiers": columns.identifiers,
    "occurrence_key": columns.occurrence_key,
    "added_on": day,
    "range": cells.limits,
    **dict.fromkeys(("min", "max", *LENGTHS), cells.limit),
    **dict.fromkeys(("required", "optional", "array"), cells.flag),
}

Choices = Mapping[str, str]
"""The user's meaning for a heading, by `heading_key`."""


@dataclass(frozen=True)
class SheetColumn:
    key: str
    """Of its cell in a row."""
    heading: str
    meaning: str = ""
    """Empty for a column that is not read."""

    @property
    def words(self) -> list[str]:
        return _words(self.heading)

    @property
    def names_properties(self) -> bool:
        return self.meaning in _NAMING

    @property
    def is_list(self) -> bool:
        return bool(set(self.words) & {*_PLURALS.split(), "list"}) or not self.is_about_properties

    @property
    def is_about_properties(self) -> bool:
        return "property" in map(_BY_NOUN.get, self.words)


@dataclass(frozen=True)
class SheetLayout(Layout):
    """Finds the header by its words, and keeps every column, even one with no heading."""

    required: tuple[str, ...] = ("event",)
    optional: tuple[str, ...] = MEANINGS
    choices: Choices = field(default_factory=dict)

    def columns_of(self, headings: Sequence[str]) -> list[str]:
        # A title such as "Checkout events" is no header.
        is_title = sum(map(bool, headings)) == 1 and not any(map(is_name_heading, headings))
        keys: dict[str, None] = {}
        for index, heading in enumerate(headings):
            meaning = self.choices.get(heading_key(heading)) or ("" if is_title else proposed(heading))
            keys[meaning if meaning and meaning not in keys else f"column_{index + 1}"] = None
        return list(keys)


def heading_key(heading: str) -> str:
    return " ".join(heading.lower().replace("_", " ").split())


def is_name_heading(text: str) -> bool:
    """Such as "Event Name" or "User property", which no event is called."""
    words = set(_words(text)) - _FILLERS - {"user"}
    return bool(words) and all(_BY_NOUN.get(word) in ("event", "property") for word in words)


def proposed(heading: str) -> str:
    """A heading's last noun says what it is: "Event Parameter Name" is a property, "Parameter Type" a type."""
    if len(heading) > 100:
        return ""
    own = column_name(heading).replace("-", "_")
    own = {**columns.EVENTS.aliases, **columns.PROPERTIES.aliases}.get(own, own)
    if own in _PLAN_COLUMNS:
        return own
    # "Type of property" is "property type", and "Properties to send" are properties.
    phrase = re.split(r"(?i)\s(?:to|for|with|in|and|per|&|\+)\s|\s*\(", heading.replace("_", " "))[0]
    words = [word for part in reversed(re.split(r"(?i)\sof\s", phrase)) for word in _words(part)]
    nouns = [word for word in words if word not in _FILLERS and not word.isdigit()]
    if not nouns or len(words) > _MOST_WORDS:
        return ""
    meanings = [_BY_NOUN.get(noun, "") for noun in nouns]
    if side := next((each for each in meanings[-2:] if each in ("min", "max")), ""):
        if nouns[-1] in ("length", "len", "characters", "chars"):
            return f"{side}_length"
        if nouns[-1] == "value":
            return side
    if nouns[-1] in ("value", "values"):
        if _CLOSED & set(nouns):
            return "allowed_values"
        return "property" if "/" in phrase and "property" in meanings else ""
    if meanings[-1] == "property":
        said = {*map(_BY_NOUN.get, _words(heading)), *nouns}
        kinds = [kind for kind in ("required", "optional", "user") if kind in said]
        return f"{kinds[0]}_property" if len(kinds) == 1 else "property"
    if meanings[-1] == "optional" and "required" in meanings:
        return "required"
    return meanings[-1] or ("trigger" if meanings[0] == "trigger" else "")


def read_columns(headings: Mapping[str, str], rows: Sequence[Row], choices: Choices) -> list[SheetColumn]:
    """The columns that have a heading or hold something."""
    filled = {
        key: [row[key] for row in rows if not cells.is_blank(row[key]) or _parses("required", row[key])]
        for key in headings
    }
    found = [SheetColumn(key, heading) for key, heading in headings.items() if heading or filled[key]]
    chosen = {column.key: choices[key] for column in found if (key := heading_key(column.heading)) in choices}
    result: dict[str, SheetColumn] = {}
    # Where two columns could be the same thing, the user's choice wins, then the plainer heading.
    for column in sorted(
        found, key=lambda c: (c.key not in chosen, len(set(c.words) - _FILLERS), not filled[c.key])
    ):
        confirmed = replace(column, meaning=_confirmed(column, filled[column.key]))
        meaning = chosen.get(column.key) or _resolved(confirmed, list(result.values()))
        result[column.key] = replace(column, meaning=meaning)
    return [result[column.key] for column in found]


def _confirmed(column: SheetColumn, filled: list[str]) -> str:
    meaning = proposed(column.heading)
    if column_name(column.heading) in ("status", "tier"):
        return meaning  # each value that is not understood is then listed
    others = ["scope"] if meaning == "type" else []
    holds_lists = len(column.words) == 1 and any(re.search(r"\w(_|[,;|\n]\s*)\w", cell) for cell in filled)
    if meaning in ("required", "optional") and (holds_lists or column.is_about_properties):
        others = [f"{meaning}_property"]
    if meaning in ("required_property", "optional_property"):
        meaning, others = meaning.removesuffix("_property"), [meaning]
    fitting = (
        each for each in (meaning, *others) if 2 * sum(_parses(each, cell) for cell in filled) >= len(filled)
    )
    return next(fitting, "")


def _parses(meaning: str, cell: str) -> bool:
    if not cell:
        return False
    if meaning == "event" or meaning.endswith("property"):
        return bool(re.search(r"[^\W\d]", cell)) and cell.lower() not in _YES_OR_NO
    if meaning == "type":
        return cells.is_type(cell.splitlines()[0])
    if meaning == "sources":
        return bool(sources_in(cell))
    with suppress(ValueError):
        PARSERS.get(meaning, str)(cell)
        return True
    return False


def sources_in(cell: str) -> tuple[str, ...]:
    """Empty unless all of it is understood."""
    with suppress(ValueError):
        return columns.sources(cell)
    found = [columns.sources_named_in(item) for item in re.split(r"[|,;\n]", cell) if item.strip()]
    return tuple(source for sources in found for source in sources) if all(found) else ()


def _resolved(column: SheetColumn, earlier: list[SheetColumn]) -> str:
    """Its meaning, given the plainer columns. Beside "Event", "GA4 Event" is the event's name in GA4."""
    tool = next((tool for tool in TOOL_TYPES if tool in column.words), "")
    has_properties = any(each.names_properties for each in earlier)
    if tool and column.words == [tool, "name"]:
        return f"{tool}_name"
    if column.meaning == "ga4_parameter" and not has_properties:
        return "property"
    if column.names_properties:
        return f"{tool}_property" if tool and has_properties and not column.is_list else column.meaning
    if column.meaning == "description" or all(each.meaning != column.meaning for each in earlier):
        return column.meaning
    return f"{tool}_name" if tool and column.meaning == "event" else ""


def _words(heading: str) -> list[str]:
    return re.findall(r"ga4|[^\W\d_]+|\d+", normalized(heading).replace("ga_4", "ga4"))
