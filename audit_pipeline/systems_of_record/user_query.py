"""The user's own SELECT against the system of record, and the bounds that it must take."""

import re
from pathlib import Path

from audit_pipeline.errors import refusal
from audit_pipeline.storage.tables import read_text

_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/)
      | '(?:[^'\\]|\\.)*' | "[^"]*" | `[^`]*`
      | (?<![:\w\]])(?P<bound>:(?:start|end)_(?:date|time))\b
      | (?P<end>;) | \w+ | .""",
    re.VERBOSE | re.DOTALL,
)
_BOUNDS = ({":start_date", ":end_date"}, {":start_time", ":end_time"})


def load_query(path: Path) -> list[str]:
    """Pieces of text alternating with placeholders, without comments."""
    pieces, has_ended, depth = [""], False, 0
    for token in _TOKEN.finditer(read_text(path).replace("\0", "")):
        if token["comment"]:
            pieces[-1] += " "
        elif token["end"]:
            has_ended = True
        elif has_ended and token[0].strip():
            raise refusal(path, "holds more than one statement. Keep only the SELECT")
        elif token["bound"]:
            pieces += [token[0], ""]
        else:
            pieces[-1] += token[0]
            if (depth := depth + (token[0] == "(") - (token[0] == ")")) < 0:
                break
    if depth:
        raise refusal(path, "has brackets that do not pair up")
    if not re.match(r"[\s(]*(select|with)\b", pieces[0], re.IGNORECASE):
        raise refusal(path, "must begin with SELECT or WITH")
    if set(pieces[1::2]) not in (*_BOUNDS, set.union(*_BOUNDS)):
        cause = "must be bounded by :start_date and :end_date, or by :start_time and :end_time"
        raise refusal(path, cause)
    return pieces
