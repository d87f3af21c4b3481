"""A large plan and a long span stay within the real services' limits, which the stand-ins do not check."""

import json
from functools import cache

import pytest
import sqlglot
from sqlglot import exp

from audit_pipeline.events.days import reader
from audit_pipeline.events.inventory.refresh import pending_statements
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.project.project import load_project
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import days_to, deal, load_ga4
from audit_pipeline_tests.support.ga4_loaders import connector_table

ROWS = deal(94, "purchase", days_to(fixture.AS_OF, 94))
EVENTS = [{"event": f"event_{n}", "occurrence_key": f"key_{n}"} for n in range(500)]
PROPERTIES = [{"event": f"event_{n % 500}", "property": f"key_{n}", "required": "yes"} for n in range(3000)]


def only_statement(folder, tool, loader):
    project = load_project(fixture.write_project(folder, tool, loader, EVENTS, PROPERTIES, window={}))
    with Run(project, Calendar.of(project.config.window, fixture.AS_OF), "test") as run:
        [statement] = pending_statements(reader(run, "ga4"), run.calendar)
    assert len(statement.sql) + len(json.dumps(statement.parameters)) < 1_000_000
    return statement


def scans(sql):
    """BigQuery expands a CTE wherever it is used, unless it is recursive."""
    tree = sqlglot.parse_one(sql, read="bigquery")
    ctes = {cte.alias: cte.this for cte in tree.ctes}
    held = {name for name, query in ctes.items() if name in {t.name for t in query.find_all(exp.Table)}}
    inner = {cte.alias for cte in tree.find_all(exp.CTE)}  # the steps of a staging query, each used once

    @cache
    def within(query):
        names = [table.name for table in query.find_all(exp.Table) if table.name not in held]
        return sum(within(ctes[name]) if name in ctes else name not in inner for name in names)

    tree.set("with_", None)
    return within(tree) + sum(within(ctes[name]) for name in held)


@pytest.mark.parametrize("loader", ["bigquery"], indirect=True)
def test_bigquery_plans_each_pass_once(tmp_path, loader):
    # Events in the window and before it; three kinds of parameter, item lists and item fields, in all and by
    # segment; item sums, sessions, segments and identity.
    assert scans(only_statement(tmp_path, load_ga4(loader, ROWS), loader).sql) == 2 + 2 * 5 + 4


@pytest.mark.parametrize("loader", ["snowflake"], indirect=True)
def test_snowflake_gets_few_bound_values(tmp_path, loader):
    loader.load("analytics_42", connector_table(ROWS), ["raw"])
    statement = only_statement(tmp_path, {"warehouse": "prod", "dataset": loader.dataset}, loader)
    assert len(statement.positional) < 200
