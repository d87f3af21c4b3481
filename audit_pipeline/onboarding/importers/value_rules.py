"""The JSON Schema keywords that become `pattern`, `min` and `max`. Each function removes those it carries."""

import math
from decimal import Decimal
from typing import Any

from audit_pipeline.project.plan import columns
from audit_pipeline.storage.tables import cells
from audit_pipeline.storage.tables.files import unpadded
from audit_pipeline.warehouses import patterns

_FORMATS = {
    "uuid": "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$",
    "date": r"^\d{4}-\d\d-\d\d$",
    "time": r"^\d\d:\d\d:\d\d",
    "email": r"^.+@[^@\s]+$",
    "uri": r"^[A-Za-z][A-Za-z0-9+.-]*:\S*$",
    "ipv4": r"^\d{1,3}(\.\d{1,3}){3}$",
}


def take_pattern(keywords: dict[str, Any], lost: list[str]) -> str:
    """A property has one pattern: its own, else that of its format, else that of its length."""
    if _number(keywords.get("minLength")) in (0, 1):
        del keywords["minLength"]  # empty text counts as missing
    if pattern := str(keywords.pop("pattern", "")):
        is_altered = unpadded(pattern) != pattern or "\xa0" in pattern or not columns.unless_none(pattern)
        if not (fault := "cannot be kept in a cell" if is_altered else patterns.fault(pattern)):
            return pattern
        lost.append(f"a pattern that {fault} ({pattern})")
    if keywords.get("format") in _FORMATS:
        return _FORMATS[keywords.pop("format")]
    lengths = {
        keyword: int(length)
        for keyword in ("minLength", "maxLength")
        if (length := _number(keywords.get(keyword))) is not None and 0 <= length <= patterns.MOST_REPEATS
    }
    pattern = rf"^[\s\S]{{{lengths.get('minLength', 0)},{lengths.get('maxLength', '')}}}$"
    if not lengths or patterns.fault(pattern):
        return ""
    for keyword in lengths:
        del keywords[keyword]
    return pattern


def take_limit(keywords: dict[str, Any], keyword: str, lost: list[str], *, is_whole: bool) -> Decimal | None:
    """`keyword` is minimum or maximum. Draft 4 makes it exclusive with a flag, and later drafts with a number."""
    exclusive, sign = f"exclusive{keyword.title()}", 1 if keyword == "minimum" else -1
    if isinstance(keywords.get(exclusive), bool) and keywords.pop(exclusive) and keyword in keywords:
        keywords[exclusive] = keywords.pop(keyword)
    limits = []
    for key in (keyword, exclusive):
        if (limit := _number(keywords.get(key))) is not None:
            del keywords[key]
            if key == exclusive and is_whole:
                limit = Decimal(sign * (math.floor(sign * limit) + 1))
            elif key == exclusive:
                lost.append(f"that the {keyword} itself is not allowed ({limit:f})")
            limits.append(limit)
    return max(limits, key=lambda limit: sign * limit, default=None)


def _number(value: Any) -> Decimal | None:
    """None for what the plan's cell would not read back."""
    try:
        cells.number(str(value))
        return Decimal(str(value)).normalize()
    except (ValueError, ArithmeticError):
        return None
