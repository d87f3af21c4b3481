"""The two things that the controls ask of a model's SQL, so that the SQL itself need not be kept."""

import re
from dataclasses import dataclass

_COMMENT_OR_TEXT = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|\{#.*?(?:#\}|\Z)|'[^'\n]*'", re.DOTALL)
_SELECT = re.compile(r"\bselect\b")
_FROM = re.compile(r"\bfrom\b")
_STAR = re.compile(r"(?:^|,|\.|\bdistinct)\s{0,200}\*|\bstar\(")
_JOIN = re.compile(r"\bjoin\s++(?!unnest\b|lateral\b|table\b)")


@dataclass(frozen=True)
class Shape:
    joins: bool = False
    passes_every_column: bool = False
    """No SELECT narrows the columns, so one that is added upstream comes straight through."""


def shape_of(sql: object) -> Shape:
    code = _COMMENT_OR_TEXT.sub(" ", str(sql).lower())
    column_lists = [_FROM.split(rest, maxsplit=1)[0].strip() for rest in _SELECT.split(code)[1:]]
    return Shape(
        joins=bool(_JOIN.search(code)),
        passes_every_column=bool(column_lists) and all(map(_STAR.search, column_lists)),
    )
