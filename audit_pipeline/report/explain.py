"""The rules, explained in the terminal."""

import difflib
import re
import textwrap

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from audit_pipeline.errors import InputError, Problem
from audit_pipeline.report.reference import thresholds_of
from audit_pipeline.report.text import shortened
from audit_pipeline.rules.catalog import all_rules, rules_by_family
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import visible

WIDEST = 100


def find_rule(typed: str) -> Rule:
    """By its code or name, in any case, with or without separators and leading zeros."""
    rules = {_bare(word): rule for rule in all_rules().values() for word in (rule.name, rule.code)}
    if rule := rules.get(_bare(typed)):
        return rule
    nearest = [rules[word] for word in difflib.get_close_matches(_bare(typed), rules, n=1)]
    hint = f" Did you mean {nearest[0].code} ({nearest[0].name})?" if nearest else ""
    cause = f'there is no rule "{shortened(visible(typed), 60)}".{hint} `audit-pipeline explain` lists them.'
    raise InputError(Problem("", "", cause))


def print_rules() -> None:
    console = _console()
    for title, rules in rules_by_family().items():
        console.print(Text(title, "bold"))
        for rule in rules:
            console.print(Text.assemble((f"  {rule.code:<8}", "cyan"), rule.name))
        console.print()
    console.print(Text("`audit-pipeline explain RULE` explains one of them."))


def print_rule(rule: Rule) -> None:
    console = _console()
    console.print(Text.assemble((rule.code, "bold cyan"), "  ", (rule.name, "bold")))
    console.print(Text(rule.summary))
    parts = {
        "Applies to": ", ".join(rule.tool_types),
        "Why it matters": rule.why,
        "Verdicts": rule.verdicts,
        "Flagged": rule.bad_example,
        "Fine": rule.good_example,
        "What to do": rule.disposition,
    }
    for title, text in parts.items():
        if text:
            console.print(Text(f"\n{title}", "bold"))
            console.print(Padding(Text(text), (0, 0, 0, 2), expand=False))
    if thresholds := thresholds_of(rule):
        console.print(Text("\nThe defaults, which audit.yaml can change", "bold"))
        console.print(Text(f"  thresholds:\n    {rule.code}:"))
        for threshold in thresholds:
            for line in textwrap.wrap(threshold.meaning, max(20, console.width - 8)):
                console.print(Text(f"      # {line}", "dim"), soft_wrap=True)
            console.print(Text(f"      {threshold.name}: {threshold.default}"), soft_wrap=True)


def _console() -> Console:
    return Console(width=min(Console().width, WIDEST))


def _bare(word: str) -> str:
    return "".join(part.lstrip("0") for part in re.findall(r"[a-z]+|\d+", word.lower()))
