"""What only the whole of audit.yaml can tell: that each `warehouse` is one of its `warehouses`."""

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.project.config.root import load_config
from audit_pipeline_tests.support.projects import make_project

WAREHOUSES = {"prod": {"type": "snowflake", "connection": "default", "warehouse": "AUDIT_XS"}}


def test_snowflakes_virtual_warehouse_is_not_taken_for_a_key(tmp_path):
    tools = {"amplitude": {"warehouse": "prod", "dataset": "raw"}}
    config = load_config(make_project(tmp_path, warehouses=WAREHOUSES, tools=tools))
    assert config.warehouses["prod"].warehouse == "AUDIT_XS"


def test_an_unknown_warehouse_is_named_wherever_it_stands(tmp_path):
    place = {"warehouse": "prd", "table": "marts.orders"}
    path = make_project(
        tmp_path, warehouses=WAREHOUSES, tools={"amplitude": place}, outputs={"upload": {"reads": [place]}}
    )
    with pytest.raises(InputError) as raised:
        load_config(path)
    tool, read = raised.value.problems
    assert tool.place.endswith("(tools.amplitude.warehouse)")
    assert read.place.endswith("(outputs.upload.reads[1].warehouse)")
    assert tool.cause == read.cause == 'no warehouse is named "prd". Did you mean "prod"?'


def test_decisions_yaml_is_read_when_it_is_there_and_no_other_file_is_named(tmp_path):
    (path := tmp_path / "audit.yaml").write_text("tools: {ga4: {files: x.json}}\n")
    assert load_config(path).decisions is None
    (tmp_path / "decisions.yaml").write_text("[]")
    assert load_config(path).decisions == tmp_path / "decisions.yaml"
    path.write_text(path.read_text() + "decisions: other.yaml\n")
    assert load_config(path).decisions == tmp_path / "other.yaml"
