"""The terminal summary and summary.md."""

from datetime import date
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, WARN
from audit_pipeline.findings.result import GateSummary
from audit_pipeline.report.markdown import summary_markdown
from audit_pipeline.report.terminal import print_summary
from audit_pipeline_tests.support.results import HOSTILE, finding, result


@pytest.fixture
def printed(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def printed(audit):
        print_summary(audit, Path("out/report.html"))
        return capsys.readouterr().out

    return printed


@pytest.fixture(params=["terminal", "markdown"])
def summary(request, printed):
    return printed if request.param == "terminal" else summary_markdown


def test_it_tells_the_verdict_the_gates_and_the_defects(summary):
    text = summary(
        result(
            finding(FAIL, event="purchase", property="value", source="ios", message="30 rows lack it."),
            finding(PASS, rule="D10", message="Types are fine."),
            finding(NOT_CHECKED, rule="D12"),
            recent=(finding(WARN, rule="D01", message="sign_up stopped."),),
            gates=(GateSummary("upload", "activation", False, "closed", ("The build failed.",)),),
        )
    )
    for words in (
        "cannot be trusted",
        "1 failure, 0 warnings, 1 not checked, 1 passed",
        "purchase.value (ios)",
        "30 rows lack it.",
        "The build failed.",
        "2026-10-31 to 2026-11-03, provisional",
        "sign_up stopped.",
    ):
        assert words in text
    assert "Types are fine." not in text


def test_one_defect_in_several_tools_is_one_entry_and_one_change(summary):
    found = [finding(FAIL, tool=tool, event="purchase", status="new") for tool in ("ga4", "segment")]
    text = summary(result(*found, changes=tuple(found), previous_as_of=date(2026, 11, 2)))
    assert "Since the audit of 2026-11-02: 1 new." in text
    assert text.count("Something is off.") == text.count("purchase in ga4 and segment") > 0


@pytest.mark.parametrize(("summary", "shown"), [("terminal", 8), ("markdown", 15)], indirect=["summary"])
def test_it_stays_short(summary, shown):
    text = summary(result(*(finding(FAIL, event=f"e{n}", message="long " * 999) for n in range(2000))))
    assert len(text) < 6000
    assert f"{2000 - shown:,} more" in text


def test_the_terminal_names_every_unreadable_file_unwrapped(printed):
    errors = tuple(f"{'/a long folder' * 30}/day_{number}.json.gz is not gzip." for number in range(30))
    text = printed(result(errors=errors))
    assert all(error in text for error in errors)
    assert text.endswith("Report: out/report.html\n")


def test_the_terminal_shows_markup_and_escape_codes_as_text(printed):
    gate = GateSummary("upload", "activation", False, "closed", (HOSTILE,))
    text = printed(result(finding(FAIL, event=HOSTILE, message=HOSTILE), errors=(HOSTILE,), gates=(gate,)))
    assert text.count("[bold red]") == text.count("\\x1b[2J\\u202e") == 4
    assert "\x1b" not in text


@pytest.mark.parametrize(
    "name",
    [
        "<b>x</b>",
        "a|b",
        "a\\|b",
        "`x`",
        "*x*",
        "_x_",
        "__x__",
        "~~x~~",
        "[x](y)",
        "![x](y)",
        "&amp;",
        "sign_up",
    ],
)
def test_markdown_renders_a_name_as_it_is(name):
    tokens = MarkdownIt("js-default", {"html": True}).parse(
        summary_markdown(result(finding(FAIL, message=name)))
    )
    last_cell = [token for token in tokens if token.type == "inline"][-1]
    assert [(part.type, part.content) for part in last_cell.children] == [("text", name)]


def test_markdown_mentions_and_links_nobody():
    text = summary_markdown(
        result(finding(FAIL, message="@team #12 https://x.example www.x.example\n# Title"))
    )
    assert not any(active in text for active in ("@team", "#12", "://", "www.", "\n# "))
