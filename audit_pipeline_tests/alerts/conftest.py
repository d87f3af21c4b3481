"""A project with alert routes, and the loopback server that they lead to."""

import pytest
import yaml

from audit_pipeline.project.project import load_project
from audit_pipeline_tests.support.inbox import Inbox


@pytest.fixture
def inbox():
    with Inbox() as inbox:
        yield inbox


@pytest.fixture
def project_with(tmp_path):
    def build(routes, **alerts):
        settings = {
            "name": "Shop",
            "tools": {"ga4": {"files": "*.json"}},
            "outputs": {"upload": {"owner": "growth"}},
            "alerts": {"routes": routes, **alerts},
        }
        (tmp_path / "audit.yaml").write_text(yaml.safe_dump(settings))
        return load_project(tmp_path / "audit.yaml")

    return build
