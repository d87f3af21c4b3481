"""VAL-01."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, judged, sent, table
from audit_pipeline_tests.support.judging import said, verdicts


def first(count, bad, good):
    return lambda n: bad if n < count else good


def case(event, count, value, expected, says="", **cells):
    return Case(event, sent(count, x=value), expected, properties={"x": cells}, says=says)


CASES = (
    case("drafts", 200, first(30, "draft-1", "ORD-004211"), "FAIL x 30", '"aaaaa-9"', pattern=r"^ORD-\d{6}$"),
    case("unanchored", 200, "2026-a", "", pattern="[a-z]"),
    case("absent", 200, first(80, None, "ABC"), "", pattern="^[A-Z]+$"),
    case("sentinel", 200, first(80, "undefined", "ABC"), "", pattern="^[A-Z]+$"),
    case("on_the_limit", 200, first(2, -0.5, 0), "WARN x 2", "minimum of 0 (such as -0.5)", min=0),
    case("past_the_limit", 200, first(3, 10.5, 10), "FAIL x 3", max=10),
    case("both_ends", 200, lambda n: n % 7, "FAIL x 57", "29 below the minimum of 1", min=1, max=5),
    case("low_sample", 20, first(5, 0, 3), "WARN x 5", "Low sample", min=1),
    case("rejected", 200, first(1, 0, 3), "FAIL x 1", min=1, policy="reject"),
    case("breaks_two", 200, first(9, -15, 3), "FAIL x 9", pattern=r"^\d$", min=0),
    case("no_number", 200, first(9, "many", "3"), "FAIL x 9", "9 not a number", min=0),
    case("left_to_d10", 200, first(9, "many", 3), "", type="integer", min=0),
    case("in_a_list", 100, first(10, ["a", "B", "C"], ["a"]), "FAIL x 20", "of 120 items", pattern="^[a-z]$"),
    case("a_name", 200, first(9, "Ada Lovelace", "c-1"), "FAIL x 9", pattern="^c-"),
    case("a_phone", 200, first(9, 4155550123, 1), "FAIL x 9", max=5),
    case("lookahead", 200, "a", "", pattern="^(?!a)"),
)


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("project"), CASES, "amplitude")


@table(*CASES)
def test_case(findings, case):
    assert_case(findings, "VAL-01", case)


def test_nothing_personal_is_quoted(findings):
    assert not any(value in repr(findings) for value in ("Lovelace", "4155550123"))


def test_a_pattern_that_cannot_run_is_not_checked(findings):
    assert "NOT CHECKED" in verdicts(findings, "VAL-01")
    assert "cannot run the pattern of x on lookahead" in said(findings, "VAL-01")
