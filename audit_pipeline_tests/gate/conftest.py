import dagster as dg
import pytest


@pytest.fixture(scope="module")
def instance():
    """On disk, as a deployment's is."""
    with dg.instance_for_test({"telemetry": {"enabled": False}}, set_dagster_home=False) as made:
        yield made
