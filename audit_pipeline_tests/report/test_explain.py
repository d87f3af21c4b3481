"""`explain` and the rule reference."""

from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from audit_pipeline.cli.main import main
from audit_pipeline.project.config.base import Duration, Percent
from audit_pipeline.report.reference import reference_page, thresholds_of
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.runs.evidence import Evidence

every_rule = pytest.mark.parametrize("rule", all_rules().values(), ids=list(all_rules()))


class Limits(Thresholds):
    fail_pct: Percent = 2.5
    """The share of rows
    above which it fails."""
    patience: Duration = timedelta(hours=36)
    """How long a | row may take."""
    words: tuple[str, ...] = ("tmp", "no")
    """What marks a test."""


def check(thresholds: Limits):
    return []


@pytest.fixture
def example(monkeypatch):
    rule = Rule(
        code="XYZ-07",
        name="late-rows",
        evidence=Evidence,
        check=check,
        tool_types=("ga4",),
        summary="Rows arrive in time.",
        why="Late rows change [bold]old totals.",
        verdicts="FAIL when many are late.",
        bad_example="Viewed <name> Page, in `<b>`.",
        good_example="All came today.",
        disposition="Mend the queue.",
    )
    monkeypatch.setitem(all_rules(), rule.code, rule)
    return rule


def explain(*arguments):
    return CliRunner().invoke(main, ["explain", *arguments])


@pytest.mark.parametrize("typed", ["XYZ-07", "xyz7", "xyz_07", " Xyz 007 ", "late-rows", "Late Rows"])
def test_a_rule_is_found_however_it_is_typed(example, typed):
    output = explain(typed).output
    assert output.startswith("XYZ-07  late-rows")
    for text in (example.summary, example.why, example.verdicts, example.bad_example, example.disposition):
        assert text in output


def test_an_unknown_rule_is_refused_with_the_nearest(example):
    done = explain("xyz-70")
    assert done.exit_code == 2
    assert 'there is no rule "xyz-70". Did you mean XYZ-07 (late-rows)?' in done.output


def test_without_a_rule_it_lists_them_all(example):
    listed = {line.split()[0] for line in explain().output.splitlines() if line.startswith("  ")}
    assert listed == set(all_rules())


def test_the_reference_takes_its_numbers_from_the_thresholds(example):
    page = reference_page()
    assert "| `fail_pct` | `2.5` | The share of rows above which it fails. |" in page
    assert "| `patience` | `36h` | How long a \\| row may take. |" in page
    assert "Viewed \\<name> Page, in `<b>`." in page


def test_the_reference_in_the_docs_is_current():
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    assert page == reference_page(), "Run: python -m audit_pipeline.report.reference > docs/rules.md"


@every_rule
def test_every_rule_has_its_texts_and_examples(rule):
    texts = [rule.summary, rule.why, rule.verdicts, rule.bad_example, rule.good_example, rule.disposition]
    assert all(len(text.split()) >= 2 for text in texts)
    assert len(set(texts)) == len(texts)
    assert [threshold.name for threshold in thresholds_of(rule) if not threshold.meaning] == []


@every_rule
def test_every_rule_is_explained_with_thresholds_that_can_be_pasted(rule):
    for typed in (rule.name, rule.code):
        output = explain(typed).output
        assert output.startswith(f"{rule.code}  {rule.name}")
    section = output.partition("  thresholds:\n")[2]
    pasted = yaml.safe_load(section)[rule.code] if section else {}
    assert pasted.keys() == rule.thresholds.model_fields.keys()
    assert rule.thresholds.model_validate(pasted) == rule.thresholds()
