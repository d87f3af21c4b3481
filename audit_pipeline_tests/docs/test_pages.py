"""The manual's links lead somewhere, and it leaves out no page, setting or rule."""

import re

import pytest

from audit_pipeline.project.config.root import Config
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline_tests.support.manual import FENCE, PAGES, ROOT


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def links(page):
    """Each as a file and an anchor."""
    targets = (target.partition("#") for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, _, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = [(file, at) for file, at in links(page) if not file.exists() or (at and at not in anchors(file))]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) - {file for file, _ in links(PAGES[0])} == set()


def test_every_setting_is_named():
    schema = Config.model_json_schema()
    keys = {key for section in [schema, *schema["$defs"].values()] for key in section.get("properties", ())}
    words = set(re.findall(r"\w+", " ".join(page.read_text(encoding="utf-8") for page in PAGES)))
    assert keys - words == set()


def test_every_rule_is_mapped_to_its_file():
    mapped = {file for file, _ in links(ROOT / "docs/coverage.md")}
    files = {ROOT / f"{rule.check.__module__.replace('.', '/')}.py" for rule in all_rules().values()}
    assert files - mapped == set()
