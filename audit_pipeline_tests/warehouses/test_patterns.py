"""Patterns as JSON Schema writes them, translated for each warehouse."""

import random
import re

import pytest

from audit_pipeline.warehouses.patterns import fault, translated, unmatched

ATOMS = [
    *("a", "B", "1", "-", "é", "]", "}", ".", r"\.", r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\/", r"\\"),
    *("[a-c]", "[^a-c]", r"[\w-]", r"[\d.\-]", r"[^\W_]", r"[\s\S]", r"[\]\\^]", "[+-1]", r"\x41", r"\u00e9"),
]
REPEATS = ["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,}", "{0,2}?"]


def random_pattern(rng, depth=2):
    def part():
        if depth and rng.random() < 0.25:
            options = [random_pattern(rng, depth - 1) for _ in range(rng.randint(1, 2))]
            return rng.choice(["(", "(?:"]) + "|".join(options) + ")" + rng.choice(REPEATS)
        return rng.choice(ATOMS) + rng.choice(REPEATS)

    return "".join(part() for _ in range(rng.randint(1, 3)))


def test_translations_match_what_python_matches():
    rng = random.Random(7)
    for _ in range(200):
        pattern = rng.choice(["", "^", r"\b"]) + random_pattern(rng) + rng.choice(["", "$"])
        values = {"".join(rng.choices("abcAB1-é]}. /\\^_,", k=rng.randint(1, 4))) for _ in range(80)}
        expected = {value for value in values if not re.search(pattern, value, re.ASCII)}
        assert set(unmatched(pattern, values)) == expected, pattern
        posix = re.sub(r"\\.|\[\^?(\\.|[^\]])*\]", "x", translated(pattern, "snowflake"))
        assert not re.search(r"\(\?|[*+?}]\?", posix), pattern


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        ("^a$", "a", "a\n"),
        (r"^\d$", "7", "٧"),
        (r"^a\sb$", "a\xa0b", "a_b"),
        ("^.$", "😀", "\r"),
        ("^[^]$", "\n", "ab"),
        (r"^\uD83D\uDE00\u{e9}$", "😀é", "😀e"),
        (r"^(?<year>\d{4})$", "2026", "26"),
        (r"^[^\x00-\x1f]+$", "a b", "a\tb"),
        ("(?i)^us[^d]$", "UsA", "usD"),
        ("^[[:alpha:]]+$", "ab", "a]"),
        (r"^[\p{Lu}\d]\p{Script=Greek}$", "Éλ", "éλ"),
        ("/cart/", "/en/cart/1", "cart"),
    ],
)
def test_where_engines_differ(pattern, good, bad):
    assert unmatched(pattern, [good, bad]) == [bad]


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("^(?!test)", "lookahead"),
        ("(?<=a)b", "lookbehind"),
        (r"(a)\1", "backreference"),
        ("a{1001}", "repeats too much"),
        ("(a{40}){40}", "repeats too much"),
        ("a{3,2}", "wrong order"),
        ("a{,2}", "not JSON Schema's"),
        ("*.com", "nothing before it"),
        ("a++", "nothing before it"),
        ("(a", "never closed"),
        ("[a", "never closed"),
        ("a)", "closes nothing"),
        ("[z-a]", "backwards"),
        ("a\\", "backslash"),
        (r"\h", "no character"),
        (r"\p{Emoji}", "Unicode class"),
        ("/^a$/i", "between slashes"),
        ("a" * 5001, "longer than"),
    ],
    ids=lambda text: text[:20],
)
def test_what_no_warehouse_can_run(pattern, reason):
    assert all(reason in fault(pattern, dialect) for dialect in ("duckdb", "bigquery", "snowflake"))


def test_unicode_classes_need_re2():
    assert not fault(r"^\p{L}+$", "bigquery")
    assert fault(r"^\p{L}+$", "snowflake") == r'has the Unicode class "\p{L}", which Snowflake cannot run'
