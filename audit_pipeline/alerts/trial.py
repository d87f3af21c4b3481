"""Sends a drill's test alert to the routes of an output, and records what came of it for OPS-06."""

from datetime import UTC, datetime

from audit_pipeline.alerts.deliver import title_of
from audit_pipeline.alerts.message import compose_test
from audit_pipeline.alerts.transport import DeliveryError, send
from audit_pipeline.outputs.controls.route_tests import RouteTest, save_route_test
from audit_pipeline.project.project import Project


def send_test_alerts(project: Project, key: str, approved_by: str) -> list[str]:
    """Returns a line to show for each route."""
    settings, message = project.config.alerts, compose_test(title_of(project), key, approved_by)
    lines = []
    for name, route in settings.routes.items():
        if not route.serves(project.config.outputs[key].owner):
            continue
        refusal = ""
        try:
            send(message, route, settings)
            lines.append(f'A test alert was delivered to "{name}". Check that someone sees it.')
        except DeliveryError as error:
            refusal = str(error)
            lines.append(f'The test alert to "{name}" FAILED: {refusal}. OPS-06 warns until one arrives.')
        save_route_test(project.state, route, RouteTest(datetime.now(UTC).date(), refusal))
    return lines or [f"No test alert was sent, because no alert route takes the findings of {key}."]
