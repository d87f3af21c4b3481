"""CSV exports as people save them, and as they break."""

import csv
import glob
import gzip

import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.warehouses.csv_files import plain_csv
from audit_pipeline.warehouses.duckdb import DuckDB, embedded
from audit_pipeline.warehouses.files import find_files
from audit_pipeline_tests.support.fixture import FIRST, SECOND
from audit_pipeline_tests.support.json_exports import inventory_of
from audit_pipeline_tests.support.statements import rows_of

PLAIN = 'id,name,value\n1,"a, b",10\n2,c,20\n'


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    [table] = find_files([glob.escape(str(path))])
    return rows_of(DuckDB(), "SELECT * FROM {{ sql.table(table) }} ORDER BY 1", table=table)


SAVED = {
    "mixed line ends": 'id,name,value\r\n1,"a, b",10\n2,c,20\r',
    "a space after each comma": 'id, name, value\n1, "a, b", 10\n2, c, 20\n',
    "aligned": "id ; name ; value\n1  ; a, b ; 10\n2  ; c    ; 20\n",
    "a total": PLAIN + "Total,,30\n",
    "a short total": PLAIN + 'Grand Total,"$1,030.00"',
    "a total under the header": PLAIN.replace("\n", "\n,Total: Account,30\n", 1),
    "titles": "Orders,,\n\nSaved on Monday\n" + PLAIN,
    "a line that names the separator": "sep=;\nid;name;value\n1;a, b;10\n2;c;20\n",
    "empty rows": PLAIN.replace("10\n", "10\n,,\n\n  \n") + ",,\n",
    "pasted from a chat": f"```csv\n{PLAIN}```\n",
    "empty columns": PLAIN.replace("\n", ",,\n"),
    "a comma after one row": PLAIN.replace("20\n", "20,\n"),
    "a comma after each row": PLAIN.replace("0\n", "0,\n"),
    "apostrophes as quotes": PLAIN.replace('"', "'"),
    "two files joined": PLAIN.replace("10\n", "10\nid,name,value\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_reads_like_a_plain_one(tmp_path, form):
    rows = [{"id": 1, "name": "a, b", "value": 10}, {"id": 2, "name": "c", "value": 20}]
    assert read(tmp_path / "orders [1].csv", SAVED[form]) == rows
    assert read(tmp_path / "orders.csv.gz", gzip.compress(SAVED[form].encode())) == rows


@pytest.mark.parametrize(
    "text",
    [PLAIN, "id,name\n1, c\n2, d\n", "id,note\n1," + "x" * 200_000 + "\n", 'id,path\n1,"C:\\"\n'],
    ids=["plain", "spaces in values", "a long cell", "a backslash before the closing quote"],
)
def test_standard_csv_is_not_copied(tmp_path, text):
    (path := tmp_path / "orders.csv").write_text(text)
    with embedded() as connection:
        assert plain_csv(str(path), connection) == str(path)
    assert csv.field_size_limit() == 131_072


@pytest.mark.parametrize(
    ("text", "firsts"),
    [
        ("name,kind\nTotal,shampoo\nTotal Care,5\n", ["Total", "Total Care"]),
        ("tags\nTotal\nb\nc\nd;e\nf;g\n", ["Total", "b", "c", "d;e", "f;g"]),
        ('json,n\n"{\\"a\\": \\"b\\\\\\"c\\", \\"d\\": 1}",1\n\\N,2\n', ["\\N", '{"a": "b\\"c", "d": 1}']),
    ],
    ids=["a product named Total", "one column", "quotes escaped by a backslash"],
)
def test_values_are_kept(tmp_path, text, firsts):
    assert [next(iter(row.values())) for row in read(tmp_path / "orders.csv", text)] == firsts


@pytest.mark.parametrize("start", [PLAIN, SAVED["mixed line ends"], SAVED["a space after each comma"]])
@pytest.mark.parametrize("end", ["3,ada", '3,ada,"1', "3,ada,1,2\n", "3,ada\n4,b,1\n"])
def test_a_file_that_is_incomplete_is_refused_at_its_line(tmp_path, start, end):
    with pytest.raises(SourceError, match=r"orders\.csv is cut short.* at line 4") as caught:
        read(tmp_path / "orders.csv", start + end)
    assert "ada" not in str(caught.value)


def test_a_compressed_file_that_is_cut_short_is_refused(tmp_path):
    with pytest.raises(SourceError, match="cut short"):
        read(tmp_path / "orders.csv.gz", gzip.compress(PLAIN.encode())[:-6])


def test_a_file_is_checked_again_once_it_changes(tmp_path):
    assert len(read(tmp_path / "orders.csv", SAVED["a total"])) == 2
    assert len(read(tmp_path / "orders.csv", PLAIN + "3,d,5\nTotal,,35\n")) == 3


def test_a_time_that_does_not_begin_with_the_year_is_not_guessed(tmp_path):
    (tmp_path / "orders.csv").write_text("a,b\n11/03/2026 04:00:00,2026-11-03T04:00:00Z\n")
    columns = DuckDB().columns(*find_files([str(tmp_path / "orders.csv")]))
    assert [column.type for column in columns.values()] == ["text", "timestamp"]


def test_copies_and_plain_files_are_one_export(tmp_path):
    header = "event_type,event_time,event_properties\n"
    (tmp_path / "a.csv").write_text(f"{header}seen,{FIRST},{{}}\n")
    (tmp_path / "b.csv").write_text(f"{header}seen,{SECOND},{{}}\nTotal,,1\n".replace(",", ", "))
    events = inventory_of(tmp_path, {"type": "amplitude", "files": "?.csv"}).events
    assert {name: event.rows.days for name, event in events.items()} == {"seen": {FIRST: 1, SECOND: 1}}
