"""The latest test alert to each route, as a drill sent it."""

from dataclasses import dataclass
from datetime import date

from audit_pipeline.outputs.digest import digest
from audit_pipeline.project.config.alerts import Route
from audit_pipeline.storage.state.store import State


@dataclass(frozen=True)
class RouteTest:
    day: date
    refusal: str
    """Why it was not delivered. Empty when it was."""


def load_route_test(state: State, route: Route) -> RouteTest | None:
    return state.load(_name(route), RouteTest)


def save_route_test(state: State, route: Route, test: RouteTest) -> None:
    state.save(_name(route), test, backup=True)


def _name(route: Route) -> str:
    """By destination, so that a route with a new address is untested, and one with a new name is not."""
    urls = [url.get_secret_value() for url in (route.slack, route.teams, route.webhook) if url]
    return f"alerts/tests/{digest(' '.join([*urls, *sorted(route.email)]))}.json"
