"""Which route receives which alerts."""

from audit_pipeline.findings.finding import FAIL
from audit_pipeline.findings.history import Notice
from audit_pipeline.project.config.alerts import Alerts, Route


def is_for(route: Route, notice: Notice) -> bool:
    if route.severity == "FAIL":
        return notice.finding.severity is FAIL and route.serves(notice.finding.owner)
    return not notice.follows_warning and route.serves(notice.finding.owner)


def receives_faults(route: Route, settings: Alerts) -> bool:
    """A broken audit has no owner. It goes to the routes for everyone, and to all if there is none."""
    return not route.owners or all(other.owners for other in settings.routes.values())
