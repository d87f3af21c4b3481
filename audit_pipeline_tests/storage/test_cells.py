from datetime import date

import pytest

from audit_pipeline.storage.tables import cells

OCTOBER_28 = date(2026, 10, 28)


@pytest.mark.parametrize(
    ("parser", "texts", "expected"),
    [
        (
            cells.whole_number,
            ["1234", "1,234", "1.234", "1 234", "1\u202f234", "1'234", "1234.0", "1.234,00"],
            1234,
        ),
        (
            cells.whole_number,
            ["1,234,567", "1.234.567", "12,34,567", "1.234567E+06", "1,234,567.00"],
            1234567,
        ),
        (cells.number, ["1234.5", "1234,5", "1,234.50", "1.234,5", "1 234,5", "+1234.5"], 1234.5),
        (cells.number, ["-0.125", "−0,125", "-.125"], -0.125),
        (cells.ratio, ["0.85", "0,85", "0,850", ".85", "85%", "85 %", "85,0%"], 0.85),
        (cells.ratio, ["1.050", "1,05", "105%"], 1.05),
        (cells.yes_no, ["yes", "TRUE", "Y", "x", "1", "Required"], True),
        (cells.yes_no, ["No", "FALSE", "n", "0", "optional"], False),
        (
            cells.day,
            ["2026-10-28", "2026/10/28", "20261028", "2026-10-28 00:00:00", "2026-10-28T00:00:00Z"],
            OCTOBER_28,
        ),
        (cells.day, ["28/10/2026", "10/28/2026", "10/28/26", "28.10.2026", "46323"], OCTOBER_28),
        (
            cells.day,
            ["28 Oct 2026", "October 28th, 2026", "28-Oct-26", "Wed, Oct 28, 2026 4:00 PM"],
            OCTOBER_28,
        ),
        (cells.day, ["03.04.2026", "2026-04-03", "3Apr26", "3rd April 2026"], date(2026, 4, 3)),
        (cells.day, ["04/04/2026"], date(2026, 4, 4)),
        (cells.items, ["a|b", " a | b |", "a\nb", "a|b|a"], ("a", "b")),
        (cells.items, ["Paris, France|:)"], ("Paris, France", ":)")),
    ],
)
def test_spellings_of_one_value(parser, texts, expected):
    assert [parser(text) for text in texts] == [expected] * len(texts)


@pytest.mark.parametrize(
    ("parser", "text", "cause"),
    [
        (cells.ratio, "1,234", "could be 1234 or 1.234"),
        (cells.ratio, "85", "Write 0.85 or 85%"),
        (cells.ratio, "-0.5", "below 0"),
        (cells.whole_number, "12.5", "not a whole number"),
        (cells.whole_number, "-3", "not a whole number"),
        (cells.number, "nan", "not a number"),
        (cells.number, "1,2,3", "not a number"),
        (cells.number, "1e999999", "not a number"),
        (cells.day, "03/04/2026", "could be 2026-04-03 or 2026-03-04"),
        (cells.day, "Fri, 03/04/2026 10:00", "could be 2026-04-03 or 2026-03-04"),
        (cells.day, "3 4 26", "could be 2026-04-03 or 2026-03-04"),
        *(
            (cells.day, text, "not a date")
            for text in ("2026-02-30", "2026-13-01", "Oct 2026", "28 Oct", "10:30", "030426", "1,234.5")
        ),
        *(
            (cells.day, span, "not a date")
            for span in (
                "2026-10-01 - 2026-10-28",
                "Oct 1-7",
                "1-7 Oct 2026",
                "Oct 1 - 28, 2026",
                "20261001-20261028",
                "10/01/2026 - 10/28/2026",
                "2026-10-01 00:00 - 2026-10-28 23:59",
            )
        ),
        (cells.yes_no, "maybe", "neither yes nor no"),
        (cells.keyword(["verified", "retired"]), "verifed", 'Did you mean "verified"'),
    ],
)
def test_a_wrong_or_ambiguous_cell_names_its_cause(parser, text, cause):
    with pytest.raises(ValueError, match=cause):
        parser(text)


def test_other_dates_settle_the_order_only_when_they_agree():
    assert cells.day("10/01/2026", among=["10/28/2026"]) == date(2026, 10, 1)
    assert cells.day("01/10/2026", among=["28/10/2026"]) == date(2026, 10, 1)
    with pytest.raises(ValueError, match="could be"):
        cells.day("01/10/2026", among=["28/10/2026", "10/28/2026"])


def test_a_list_keeps_a_bar_inside_a_value_and_a_comma_inside_brackets():
    assert cells.items(cells.joined(["Home | Shop", "b"])) == ("Home | Shop", "b")
    assert cells.items("a (x, y), b", "|,") == ("a (x, y)", "b")


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (["1.500", "1.234,50"], [1500, 1234.5]),
        (["1.500", "0.25"], [1.5, 0.25]),
        (["1,500", "0,25"], [1.5, 0.25]),
        (["1,500", "1,234,567"], [1500, 1234567]),
        (["R$ 1.500", "-R$ 2,50", "3,00 kr", "IDR4", "(5,00 €)"], [1500, -2.5, 3, 4, -5]),
    ],
)
def test_a_column_has_one_number_format(column, expected):
    assert list(map(cells.amounts(column), column)) == expected


@pytest.mark.parametrize("column", [["1.500", "980"], ["1.234", "1,5", "2.5"]])
def test_a_column_that_shows_no_format_or_two_is_ambiguous(column):
    with pytest.raises(ValueError, match="could be"):
        cells.numbers(column)(column[0])
