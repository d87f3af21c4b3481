"""A draft keeps none of the window's days, so it must not pay for some and then stop."""

import re

import pytest

from audit_pipeline_tests.support.exports import days_to, deal
from audit_pipeline_tests.support.fixture import AS_OF, THIRD
from audit_pipeline_tests.support.json_exports import load_export
from audit_pipeline_tests.support.projects import call, make_project
from audit_pipeline_tests.support.warehouses import on


@on("bigquery")
@pytest.mark.parametrize(("gib", "status", "paid"), [(240, 0, 2), (249, 3, 0)])
def test_two_tools_are_read_only_if_both_fit_the_days_cap(tmp_path, loader, gib, status, paid):
    rows = deal(2, "sign_up", days_to(THIRD, 2))
    tools = {name: load_export("amplitude", loader, rows, name=name) | {"table": name} for name in "ab"}
    loader.rig.reads = lambda sql: gib * 2**30 if "The inventory of" in sql else None
    warehouses = {"prod": loader.config | {"max_bytes_per_day": "490 GiB"}}
    path = make_project(tmp_path, tools=tools, warehouses=warehouses)
    done = call("plan", "draft", "-c", path, "--as-of", AS_OF, "--out", tmp_path / "plan")
    assert done.status == status
    assert sum("The inventory of" in sql for sql in loader.statements) == paid
    assert bool(re.search(r"would read\s+498.0 GiB", done.output)) == (not paid)
