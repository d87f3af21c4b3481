from datetime import date

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit_pipeline.errors import InputError
from audit_pipeline.storage.tables import Layout, cells, csv_bytes, files, read_table, read_tables

PAIRS = Layout(("source", "medium"), ("sessions",), {"session source": "source", "session medium": "medium"})
CLEAN = [("google", "cpc", 1200), ("a, b", "email", 7)]


def saved(tmp_path, content):
    path = tmp_path / "pairs.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def pairs(path):
    table = read_table(path, PAIRS)
    found = [(row["source"], row["medium"], row.parse("sessions", cells.whole_number)) for row in table.rows]
    table.problems.raise_any()
    return found


@pytest.mark.parametrize(
    "text",
    [
        'source,medium,sessions\ngoogle,cpc,1200\n"a, b",email,7',
        "\ufeffsep=;\r\nTraffic, October;;\r\n;;\r\nSource ; MEDIUM;Sessions\r\n"
        "google\u00a0;cpc;1.200\r\n;;\r\na, b;email;7\r\n",
        "source\tmedium\tsessions\rgoogle\tcpc\t1,200\ra, b\temail\t7\r",
        "source|medium|sessions\ngoogle|cpc|1200\na, b|email|7\n",
        '#,source,medium,sessions,,\n1,google,cpc,1200,,stray\n# paused, for now\n2, "a, b" ,email,7\n',
        'sessions,medium,source\n1200,cpc,google\nsessions,medium,source\n7,email,"a, b"\n',
        "# ---\n# Start date: 20261001\nNth day,Users\n0,5\n\n"
        "# Start date: 20261001\nSession source,Session medium,Sessions\n,,1207,Grand total\n"
        'google,cpc,1200\n"a, b",email,7\n\n# Start date: 20261001\nCountry,Users\nPeru,4\n',
        "source;medium;sessions\ngoogle;cpc;1\u00a0200\na,\u00a0b;email;7\nTotal;;1 207\n",
        '```csv\nsource,medium,sessions\ngoogle,cpc,1200\n"a, b",email,7\n```\n',
    ],
    ids=[
        "clean",
        "european",
        "tabs",
        "bars",
        "numbered",
        "pasted twice",
        "ga4 interface",
        "summed",
        "fenced",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert pairs(saved(tmp_path, text)) == CLEAN


def test_a_workbook_is_searched_for_the_visible_sheet_that_fits(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for title in ("Traffic", "Old"):
        sheet = book.create_sheet(title)
        for row in [
            ["Traffic"],
            [],
            ["Source", "Medium", "Sessions", "Day"],
            *[[*r, date(2026, 3, 4)] for r in CLEAN],
        ]:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    book.save(path := tmp_path / "pairs.xlsx")

    assert pairs(path) == CLEAN
    table = read_table(path, PAIRS)
    assert table.rows[0]["day"] == "2026-03-04"
    assert table.place(table.rows[1].number) == 'sheet "Traffic", row 5'


def test_parquet(tmp_path):
    rows = [dict(zip(("source", "medium", "sessions"), row, strict=True)) for row in CLEAN]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path := tmp_path / "pairs.parquet")
    assert pairs(path) == CLEAN


def test_every_mistake_is_told_with_the_row_that_a_spreadsheet_shows(tmp_path):
    text = 'Title\n\nsource,medium,sessions\n"two\nlines",cpc,many\n\na,b,1,200\n'
    with pytest.raises(InputError) as error:
        pairs(saved(tmp_path, text))
    told = {problem.place: problem.cause for problem in error.value.problems}
    assert told.keys() == {"row 4", "row 6"}
    assert told["row 4"] == 'sessions "many" is not a number'
    assert "has 4 cells, but the header has 3" in told["row 6"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("source;channel\ngoogle;Paid\n", 'row 1: has no column headed "medium"'),
        ("source,medium,Medium\na,b,c\n", "is there twice"),
        ('source,medium\na,b\n"c,d\ne,f\n', "row 3: a quote"),
        ("source,medium\ncafé,b\n".encode("cp1252"), "line 2: is not UTF-8"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (b"PAR1 cut short", "not a whole Parquet file"),
        ("source,medium\na,b\n# Start date: 20261101\nsource,medium\nc,d\n", "has 2 tables"),
    ],
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        pairs(saved(tmp_path, content))


def test_a_missing_file_and_the_limits(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="No such file"):
        pairs(tmp_path / "nowhere.csv")
    monkeypatch.setattr(files, "MOST_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        pairs(saved(tmp_path, "source,medium\n" + "a,b\n" * 3))
    monkeypatch.setattr(files, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="more than the limit"):
        pairs(saved(tmp_path, "source,medium\n"))


def test_each_table_of_a_file_keeps_the_comments_above_it(tmp_path):
    text = "# Start date: 20261001\nsource,medium\na,b\n# Start date: 20261101\nsource,medium\nc,d\n"
    notes = [table.notes for table in read_tables(saved(tmp_path, text), PAIRS)]
    assert notes == [("Start date: 20261001",), ("Start date: 20261101",)]


def test_formulas_are_written_as_text_and_numbers_as_numbers():
    written = csv_bytes(["a", "b"], [{"a": "=1+1", "b": -1}, {"a": "@x", "b": None}])
    assert written == b"a,b\r\n'=1+1,-1\r\n'@x,\r\n"


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.text("'=+-@\",;|\n aé", min_size=1, max_size=8).filter(lambda text: text == text.strip()))
def test_what_is_written_is_read_back(tmp_path_factory, text):
    content = csv_bytes(["source", "medium"], [{"source": text, "medium": text}])
    assert pairs(saved(tmp_path_factory.mktemp("written"), content)) == [(text, text, None)]
