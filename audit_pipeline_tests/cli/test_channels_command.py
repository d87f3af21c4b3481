"""`audit-pipeline channels`, on files as people save them."""

from pathlib import Path

import pytest

from audit_pipeline_tests.support.projects import call, read_rows

GA4_REPORT = """﻿# ----------------------------------------
# Traffic acquisition: Session source / medium
# Account: Acme, Inc.
# ----------------------------------------
#
# All Users
# Start date: 20261001
# End date: 20261028
Nth day,Sessions
0000,12

# All Users
# Start date: 20261001
# End date: 20261028
Session source / medium,Session campaign,Sessions,Key events
,,"1,100",12.5,Grand total
google / cpc,brand,"1,000",10.5
a.example/x / referral,(referral),60,0
(not set),(not set),30,2
(other),(other),10,0

# Start date: 20260901
# End date: 20260928
Session source / medium,Session campaign,Sessions,Key events
google / cpc,brand,7,0
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def channels(text, *options, name="in.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return call("channels", name, *options)


def headlines():
    return {row["rule"]: row for row in read_rows("findings.csv") if not row["property"]}


def test_a_report_from_the_ga4_interface():
    result = channels(GA4_REPORT)
    assert [
        (row["source"], row["Sessions"], row["channel"], row["uncertain"])
        for row in read_rows("channels.csv")
    ] == [
        ("google", "1,000", "Paid Search", "ad network"),
        ("a.example/x", "60", "Referral", "source list"),
        ("(not set)", "30", "Unassigned", ""),
        ("(other)", "10", "No attribution", ""),
    ]
    found = headlines()
    assert (found["CHN-02"]["affected"], found["CHN-02"]["denominator"]) == ("30", "1100")
    assert found["CHN-03"]["severity"] == "NOT CHECKED"
    assert (result.status, "1 more table" in result.output) == (1, True)


BY_CHANNEL = """# ----------------------------------------
# Acquisition overview
# Start date: 20261001
# End date: 20261028
First user primary channel group (Default Channel Group),New users
Direct,5

# Start date: 20261001
# End date: 20261028
Session primary channel group (Default Channel Group),Sessions,Key events
,"2,000",20,Grand total
Direct,"1,980",16.125
Unassigned,10,3.875
(other),10,0.0
"""


def test_ga4s_default_report_scores_the_unassigned_share_alone():
    assert channels(BY_CHANNEL).status == 1
    found = headlines()
    unassigned = found.pop("CHN-02")
    assert (unassigned["severity"], unassigned["affected"], unassigned["denominator"]) == (
        "FAIL",
        "10",
        "2000",
    )
    assert "4 of 20 key events" in unassigned["message"]
    assert {row["severity"] for row in found.values()} == {"NOT CHECKED"}
    assert [row["channel"] for row in read_rows("channels.csv")] == ["Direct", "Unassigned", "No attribution"]


def test_a_registry_a_map_and_click_ids():
    Path("pairs.csv").write_text("utm_source;utm_medium\ngoogle;cpc\n")
    Path("map.csv").write_text("source,medium,channel\ngoogle,cpc,Paid Search\nbing,cpc,Paid Other\n")
    table = "source,medium,click_id,sessions\ngoogle,cpc,gclid,97\nbing,cpc,none,3\n"
    options = ["--registry", "pairs.csv", "--warehouse-map", "map.csv"]
    assert channels(table, *options).status == 0
    assert {rule: row["severity"] for rule, row in headlines().items() if row["severity"] != "PASS"} == {
        "CHN-01": "WARN",
        "CHN-07": "WARN",
    }
    assert headlines()["CHN-03"]["denominator"] == "97"
    assert channels(table, *options, "--fail-on", "warn").status == 1


@pytest.mark.parametrize(
    ("table", "variants"),
    [
        ("source,medium,sessions\nnews,email,90\nnews ,email,7\n news,email,3\n", "10"),
        ("Source / medium,Sessions\nnews / email,90\nnews  / email,7\nnews / email ,3\n", "10"),
        ("source, medium, sessions\nnews, email, 90\nblog,email,7\n", "0"),
    ],
)
def test_a_stray_space_is_a_spelling_only_beside_the_plain_row(table, variants):
    channels(table)
    assert headlines()["CHN-04"]["affected"] == variants


def test_text_stays_text_and_no_personal_value_is_written():
    result = channels("source,medium,campaign,Channel\n=1+1,x\x1b[2J,{ann@example.com},mine\n")
    [row] = read_rows("channels.csv")
    assert (row["source"], row["campaign"], row["input_Channel"]) == ("'=1+1", "[redacted]", "mine")
    assert "ann@" not in result.output + Path("findings.csv").read_text()
    assert "\x1b" not in result.output
    assert "each row counts as one session" in result.output


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("source,sessions\ngoogle,4\n", 'needs the columns "source" and "medium"'),
        ("Session default channel group,Users\nDirect,4\n", 'no "Sessions"'),
        ("source,medium\n", "no rows"),
        ("", "in.csv"),
        ("source,medium,sessions\na,b,3\na,c,many\n", 'row 3: sessions "many"'),
        ("source,medium,sessions\na,b,-3\n", "row 2: sessions"),
        ("Source / medium\ngoogle\n", "row 2"),
    ],
)
def test_a_wrong_file_writes_nothing(text, cause):
    result = channels(text)
    assert (result.status, cause in result.output, Path("channels.csv").exists()) == (2, True, False)


def test_the_input_is_never_overwritten():
    text = "source,medium\na,b\n"
    assert channels(text, name="channels.csv").status == 2
    assert Path("channels.csv").read_text() == text
