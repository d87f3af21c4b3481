"""What people write in a sheet's cells: lists of properties with remarks, types, flags and values."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

from audit_pipeline.onboarding.importers.rows import comma_list
from audit_pipeline.project.plan import columns
from audit_pipeline.project.plan.model import Condition, Scope, Status
from audit_pipeline.storage.tables import cells

MOST_WORDS_IN_A_NAME = 6

_REQUIRED = "req|r|m|mandatory|always|must|yes|required|☑"
_OPTIONAL = "opt|o|c|optional|recommended|sometimes|never|no|not|nullable|☐|❌"
_CONDITION = re.compile(r"\b(if|when|where|unless|only|for|conditional(ly)?)\b", re.IGNORECASE)
_STATUSES: dict[Status, str] = {
    "proposed": "planned draft spec todo backlog not_started not_implemented",
    "approved": "in_progress",
    "implemented": "live active done shipped",
    "retired": "removed deleted",
}
_NOTHING = re.compile(
    r"[\W_]*+(n/?a|none|tbd|no (\w+ )?(properties|parameters|params))?[\W_]*", re.IGNORECASE
)
_BULLET = re.compile(r"^(?:[-–*+]\s+|[•◦▪·↳└├─→]+\s*|\d+[.)]\s+)")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
_NUMBER = r"-?\d+(?:[.,]\d+)*"
_DEEPEST_BRACKETS = 4
_REMARK = re.compile(r"\s*\(|\s+[\[{]|:\s|\s*=|\s[-–—]\s")
_CODE_NAME = re.compile(r"[\w$.\[\]]*(?:_|[a-z][A-Z])[\w$.\[\]]*")
_OPEN_LIST = re.compile(r"\b(e\.g|etc|any|such as|example|free text)\b|\.\.\.|…|[<{].*[>}]", re.IGNORECASE)

status = cells.keyword(
    get_args(Status), {alias: word for word, aliases in _STATUSES.items() for alias in aliases.split()}
)


@dataclass(frozen=True)
class Mention:
    """A property as a cell names it, such as `plan (string, optional)`."""

    name: str
    remark: str = ""

    @property
    def types(self) -> tuple[str, ...]:
        first = re.split(r"[,;:)]|\s[-–—]\s", self.remark)[0]
        return types(first) if is_type(first) else ()

    @property
    def required(self) -> bool | None:
        if re.search(r"\b(optional|opt|nullable|not required)\b", self.remark, re.IGNORECASE):
            return False
        if re.search(r"\b(required|req|mandatory)\b", self.remark, re.IGNORECASE):
            return not _CONDITION.search(self.remark)
        return None

    @property
    def allowed_values(self) -> str:
        """Only after "enum": other values in a remark may be examples."""
        found = re.search(r"\benum\b[\w, ]*[:(]\s*([^()]+)", self.remark, re.IGNORECASE)
        return found[1].strip() if found else ""


def is_blank(text: str) -> bool:
    """A dash, a ditto mark, "n/a" or "none"."""
    return bool(_NOTHING.fullmatch(text))


def is_prose(text: str) -> bool:
    words = text.split()
    return len(words) > MOST_WORDS_IN_A_NAME or (len(words) > 2 and text.endswith((".", "!")))


def unquoted(text: str) -> str:
    """Without Markdown's marks and quotation marks around it."""
    return re.sub(r"^(\*\*|[\"'])(.+)\1$", r"\2", text.replace("`", "").strip())


def mentions(text: str, *, is_list: bool) -> tuple[list[Mention], list[str]]:
    """The properties in a cell, and the parts of it that name none. `is_list` is what its heading suggests."""
    if is_blank(text):
        return [], []
    if re.fullmatch(r"\{.*\}|\[[^\]]*[,\"'].*\]", text, re.DOTALL):
        text = text[1:-1]
    items = _items(text, [r"\n", ";", ",", r"\|", r"\s/\s"])
    found = [_mention(item, is_list=is_list or len(items) > 1) for item in items if not is_blank(item)]
    if "\n" not in text and is_prose(text) and text.endswith(".") and not any(map(_is_plain, found)):
        return [], [text]
    unclear = [each for each in found if is_prose(each.name) or re.search(r"\*|^\[.*\]$|:$|^$", each.name)]
    return [each for each in found if each not in unclear], [each.name or each.remark for each in unclear]


def _is_plain(found: Mention) -> bool:
    return bool(_CODE_NAME.fullmatch(found.name) or found.types)


def _items(text: str, separators: list[str]) -> list[str]:
    """Splits by each separator in turn, but not inside brackets, nor inside a remark as in `plan: free, pro`."""
    if not separators:
        return [text]
    outside = text
    for _ in range(_DEEPEST_BRACKETS):
        outside = _BRACKETS.sub(lambda found: "_" * len(found[0]), outside)
    cuts = [0, *(at for found in re.finditer(separators[0], outside) for at in found.span()), len(text)]
    parts: list[str] = []
    in_remark = False
    for start, end in zip(cuts[::2], cuts[1::2], strict=True):
        part = _BULLET.sub("", text[start:end].strip())
        remark = re.search(r"(?::\s|=|\s[-–—]\s)(.*)", _BULLET.sub("", outside[start:end].strip()))
        if in_remark and not remark:
            parts[-1] += f", {part}"
        elif part:
            parts.append(part)
            in_remark = bool(remark and separators[0] not in (r"\n", ";") and not is_type(remark[1].strip()))
    return [item for part in parts for item in _items(part, separators[1:])]


def _mention(item: str, *, is_list: bool) -> Mention:
    name = _REMARK.split(item, maxsplit=1)[0]
    if ":" in name and is_type(name.partition(":")[2]):
        name = name.partition(":")[0]
    elif is_list and " " in name and _CODE_NAME.fullmatch(name.split()[0].strip("`")):
        name = name.split()[0]
    remark = item.removeprefix(name).strip(" :=-–—")
    found = Mention(
        unquoted(name), remark[1:-1] if re.fullmatch(r"[(\[{][^()]*[)\]}]", remark) else remark.lstrip("(")
    )
    if not is_list and item[0].isupper() and not found.types and found.required is None:
        return Mention(item)  # Price (USD)
    if is_list and re.search(r"[^\W_][?*]$", found.name):
        mark = "optional" if found.name.endswith("?") else ""
        return Mention(found.name[:-1], ", ".join(filter(None, [found.remark, mark])))
    return found


def types(text: str) -> tuple[str, ...]:
    """`String (ISO 4217)` is a string, `string[]` an array, and `int / null` two types."""
    text = re.split(r"\s*[(:]|\s[-–—]\s", unquoted(text).lower())[0]
    if re.match(r"(array|list)\b|.*(\[\]|\barray|\blist)$", text):
        return ("array",)
    names = [name.strip(" ?") for name in re.split(r"[,/|]|\bor\b", text)]
    return tuple(name for name in names if not is_blank(name))


def is_type(text: str) -> bool:
    with suppress(ValueError):
        return bool([columns.property_type(name) for name in types(text) if name != "null"])
    return False


def flag(text: str) -> bool:
    """Yes and no, Req and Opt. What holds only on a condition is a no."""
    first = re.findall(r"\w+|\S", text.lower())[0]
    if re.fullmatch(_REQUIRED, first):
        return not is_conditional(text)
    if re.fullmatch(_OPTIONAL, first) or _CONDITION.match(text):
        return False
    return cells.yes_no(first)


def is_conditional(text: str) -> bool:
    return bool(_CONDITION.search(text))


def condition(text: str) -> Condition | None:
    """`Required if method = post or courier`, `when coupon is present`, or as the plan writes it."""
    text = re.sub(r"(?is)^.*?\b(?:if|when|where)\b[\s:]*", "", text.replace("`", "")).rstrip(".) ")
    if re.search(r"(?i)\b(not|unless|and|empty|null|missing|absent|than)\b", text):
        return None
    text = re.sub(r"(?i)\s+(is\s+)?(present|set|sent|provided|given|exists)$", "", text)
    other, mark, values = re.sub(r"(?i)\s+(is|equals)\s+", "=", text, count=1).partition("=")
    with suppress(ValueError):
        return columns.condition(other + mark + re.sub(r",\s*(?:or\s+)?|\s+or\s+", "|", values))
    return None


def limit(text: str) -> str:
    return f"{cells.number(text):.15g}"


def limits(text: str) -> dict[str, str]:
    """`1-5`, `0 to 100` or `>= 0`, as JSON Schema's keywords."""
    if found := re.fullmatch(rf"({_NUMBER})\s*(?:[-–—]|\.\.|to)\s*({_NUMBER})", text):
        return {"minimum": limit(found[1]), "maximum": limit(found[2])}
    if found := re.fullmatch(rf"([<>]=?|[≥≤])\s*({_NUMBER})", text):
        keyword = "minimum" if found[1][0] in ">≥" else "maximum"
        return {f"exclusive{keyword.title()}" if found[1] in "<>" else keyword: limit(found[2])}
    raise ValueError("is not a range such as 1-5")


def pattern(text: str) -> str:
    """Without the backticks or slashes around it. A path such as /cart/ keeps its own."""
    text = text.strip("`")
    if found := re.fullmatch(r"/(\^.*|.*\$)/(i?)g?", text):
        return "(?i)" * len(found[2]) + found[1]
    return text


def nested_name(name: str) -> str:
    """`items[0].sku`, `items[n].sku` and `items.$.sku` are the plan's `items[].sku`."""
    return re.sub(r"(?:\[[0in]\]|\.\$)(?=\.)", "[]", name)


def scope(text: str) -> Scope:
    """`user`, or `User Property`."""
    word = re.sub(r"[\s_-]*(propert|param|trait|scope|level)\w*$", "", text.lower())
    return columns.scope({"super": "event", "profile": "user", "people": "user"}.get(word, word))


def allowed_values(text: str) -> list[str]:
    """Raises ValueError for examples or a description, which would make every other value a defect."""
    if re.fullmatch(r"\[.*\]", text):
        values = comma_list(text if '"' in text else text[1:-1])
    elif "|" in text or "," not in text:
        values = list(cells.items(re.sub(r"\s/\s|(?i:(?<=^true)/(?=false$))", "|", text), "|;"))
    else:
        values = comma_list(text)
    values = [unquoted(_BULLET.sub("", value)) for value in values]
    is_unsplit = len(values) == 1 and re.search(r"\w/\w|\w\s|\d[-–]\d|^[<>≥≤]", text)
    if (_OPEN_LIST.search(text) and "any" not in values[1:]) or is_unsplit or any(map(is_prose, values)):
        raise ValueError("is not clearly a whole list")
    return values
