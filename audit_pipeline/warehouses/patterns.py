"""Translates a JSON Schema pattern (ECMA-262) for a warehouse.

The result keeps to what RE2 and POSIX share. It is only asked whether a value matches, so lazy
quantifiers and the kinds of group make no difference, and are dropped.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import duckdb

from audit_pipeline.warehouses.engines import DUCKDB, ENGINES, Engine

LONGEST_PATTERN = 5000
MOST_REPEATS = 1000
"""RE2's limit, which nested counts share by their product."""

_Ranges = list[tuple[int, int]]
_LAST = 0x10FFFF
_ESCAPE = (
    r"\\(?:[pP]\{[^}]*\}|u\{[\da-fA-F]{1,6}\}|u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}"
    r"|u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)"
)
_MEMBER = rf"\[:[a-z]+:\]|{_ESCAPE}|[^\]\\]"
_TOKEN = re.compile(
    rf"(?P<set>\[(?:{_MEMBER})*+\])|(?P<repeat>[*+?]|\{{\d+(?:,\d*)?\}})\??"
    rf"|(?P<group>\((?:\?:|\?P?<\w+>|(?!\?)))|\(\?<?.?|\{{,\d+\}}|{_ESCAPE}|.",
    re.DOTALL | re.ASCII,
)
_ANCHORS = {"^": "^", "$": "$", r"\A": "^", r"\z": "$", r"\Z": "$", r"\b": r"\b", r"\B": r"\B", "|": "|"}
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13, "b": 8, "0": 0}
_SPACES = "\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_NAMED_SETS = {
    r"\d": "0-9", r"\w": "0-9A-Za-z_", r"\s": _SPACES, r"\D": "^0-9", r"\W": r"^\w", r"\S": r"^\s",
    "[:alpha:]": "A-Za-z", "[:digit:]": "0-9", "[:alnum:]": "0-9A-Za-z", "[:xdigit:]": "0-9A-Fa-f",
    "[:upper:]": "A-Z", "[:lower:]": "a-z", "[:space:]": "\t-\r ",
}  # fmt: skip


class PatternError(ValueError):
    """Its text continues "the pattern ..."."""


def fault(pattern: str, dialect: str = DUCKDB.name) -> str:
    """Why the warehouse cannot run it, or nothing. What DuckDB cannot run, none can."""
    try:
        translated(pattern, dialect)
    except PatternError as error:
        return str(error)
    return ""


@lru_cache(maxsize=10_000)
def translated(pattern: str, dialect: str) -> str:
    if len(pattern) > LONGEST_PATTERN:
        raise PatternError(f"is longer than {LONGEST_PATTERN:,} characters")
    if re.fullmatch(r"/\^.*/[a-z]*|/.*(?<!\\)\$/[a-z]*", pattern):
        raise PatternError("is written between slashes, and so matches nothing. Leave them out")
    # (?i) is not ECMA-262, but Go and Python accept it, and so plans have it.
    result = "".join(_parts(pattern.removeprefix("(?i)"), ENGINES[dialect], pattern.startswith("(?i)")))
    try:
        _unmatched(result, [""])  # DuckDB has the RE2 that BigQuery has, with its limits on size
    except duckdb.Error as error:
        if "repetition" in str(error) or "too large" in str(error):
            cause = f"repeats too much: warehouses allow a count of {MOST_REPEATS:,}, and less of a large set"
            raise PatternError(cause) from None
        raise PatternError(r"names a Unicode class that no warehouse knows. Use one such as \p{L}") from None
    return result


def unmatched(pattern: str, values: Iterable[str]) -> list[str]:
    """The values that break the pattern, as a warehouse would judge them."""
    return _unmatched(translated(pattern, DUCKDB.name), list(values))


def _unmatched(pattern: str, values: list[str]) -> list[str]:
    sql = (
        "SELECT text FROM unnest($values::VARCHAR[]) AS given(text) WHERE NOT regexp_matches(text, $pattern)"
    )
    with duckdb.cursor() as cursor:
        return [text for (text,) in cursor.execute(sql, {"values": values, "pattern": pattern}).fetchall()]


def _parts(pattern: str, engine: Engine, ignores_case: bool) -> Iterator[str]:
    depth, can_repeat = 0, False
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if repeat := token["repeat"]:
            counts = [int(count[:9]) for count in re.findall(r"[1-9]\d*|0(?!\d)", repeat)]
            if not can_repeat:
                raise PatternError(f'has "{text}" with nothing before it to repeat')
            if counts != sorted(counts):
                raise PatternError(f'has the counts of "{text}" in the wrong order')
            yield re.sub(r"\b0+(?=\d)", "", repeat)
        elif token["group"] or text == ")":
            depth += -1 if text == ")" else 1
            if depth < 0:
                raise PatternError('has a ")" that closes nothing')
            yield text[0]
        elif text in _ANCHORS:
            yield _ANCHORS[text]
        elif cause := _refusal(text):
            raise PatternError(cause)
        else:
            members = "^\n\r\u2028\u2029" if text == "." else text[1:-1] if token["set"] else text
            yield _one_character("\\]" if text == "]" else members, engine, ignores_case)
        can_repeat = not (repeat or token["group"] or text in _ANCHORS)
    if depth:
        raise PatternError('has a "(" that is never closed')


def _refusal(token: str) -> str:
    if token in ("(?=", "(?!", "(?<=", "(?<!"):
        return f'has the look{"behind" if "<" in token else "ahead"} "{token}", which no warehouse can run'
    if re.fullmatch(r"\\[1-9k]", token):
        return f'has the backreference "{token}", which no warehouse can run'
    if token.startswith(("(?", "{,")):
        return f'has "{token}", which is not JSON Schema\'s syntax'
    return {"[": 'has a "[" that is never closed', "\\": "ends in a backslash"}.get(token, "")


def _one_character(members: str, engine: Engine, ignores_case: bool) -> str:
    """`members` is the inside of a bracket. Every set is spelt out, as `\\s` and `.` differ by engine."""
    ranges, classes = _set(members.removeprefix("^"))
    is_negated = members.startswith("^")
    if ignores_case:
        letters = (chr(code) for low, high in ranges for code in range(low, min(high, 0x2000) + 1))
        ranges += [(ord(other),) * 2 for letter in letters if len(other := letter.swapcase()) == 1]
    if classes:
        if not engine.has_unicode_classes:
            raise PatternError(f'has the Unicode class "{classes[0]}", which {engine.title} cannot run')
        spelt = "".join(rf"\x{{{low:x}}}-\x{{{high:x}}}" for low, high in ranges)
        return f"[{'^' * is_negated}{spelt}{''.join(classes)}]"
    outside = _complement(_complement(ranges) if is_negated else ranges)
    inside = _complement(outside)
    if not inside:
        raise PatternError(f'has "[{members}]", which matches nothing. In a set, write "]" as "\\]"')
    if not outside:
        return "(.|\n)"
    if inside[0][0] == 0:  # a statement's value cannot hold NUL
        return f"[^{_spelt(outside)}]"
    if inside == [(code := inside[0][0], code)]:
        return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", chr(code))
    return f"[{_spelt(inside)}]"


def _set(members: str) -> tuple[_Ranges, list[str]]:
    """Its characters, and its Unicode classes as RE2 names them."""
    ranges: _Ranges = []
    classes = []
    tokens = re.findall(_MEMBER, members, re.DOTALL | re.ASCII)[::-1]
    while tokens:
        token = tokens.pop()
        if named := _NAMED_SETS.get(token):
            found, _ = _set(named.removeprefix("^"))
            ranges += _complement(found) if named.startswith("^") else found
        elif re.fullmatch(r"\\[pP]\{[\w=]+\}", token):
            classes.append(re.sub(r"\w+=", "", token))
        else:
            low = high = _code(token)
            if len(tokens) > 1 and tokens[-1] == "-" and tokens[-2] not in _NAMED_SETS:
                tokens.pop()
                high = _code(tokens.pop())
            if low > high:
                raise PatternError(f'has a range that runs backwards from "{token}"')
            ranges.append((low, high))
    return ranges, classes


def _code(token: str) -> int:
    if len(token) == 1 or (len(token) == 2 and not token[1].isalnum()):
        return ord(token[-1])
    if token[1:] in _CONTROLS:
        return _CONTROLS[token[1:]]
    if token[1] in "ux" and (codes := [int(code, 16) for code in re.findall(r"[\da-fA-F]+", token)]):
        code = codes[0] if len(codes) == 1 else 0x10000 + (codes[0] - 0xD800 << 10) + codes[1] - 0xDC00
        if 0 <= code <= _LAST:
            return code
    raise PatternError(f'has "{token}", which stands for no character')


def _complement(ranges: _Ranges) -> _Ranges:
    """Sorted and merged. Surrogates are in neither a set nor its complement, as UTF-8 has none."""
    gaps, start = [], 0
    for low, high in sorted([*ranges, (0xD800, 0xDFFF), (_LAST + 1, _LAST + 1)]):
        if low > start:
            gaps.append((start, low - 1))
        start = max(start, high + 1)
    return gaps


def _spelt(ranges: _Ranges) -> str:
    """Only RE2 reads a backslash in a bracket as an escape, so one never starts or ends a range."""
    spans, marks = [], set()
    for low, high in ranges:
        while low <= high and (edge := {chr(low), chr(high)} & set("\\[]^-")):
            marks |= edge
            low, high = low + (chr(low) in edge), high - (chr(high) in edge)
        if low <= high:
            spans.append(chr(low) if low == high else f"{chr(low)}-{chr(high)}")
    return "".join([*spans, *(f"\\{mark}" for mark in sorted(marks - {"-"})), *(marks & {"-"})])
