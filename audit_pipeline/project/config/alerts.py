"""`alerts`: where alerts go."""

import re
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from audit_pipeline.project.config.base import Duration, OneOrMany, SecretUrl, Section, Url

DESTINATIONS = ("slack", "teams", "webhook", "email")


def _email(text: str) -> str:
    if not re.fullmatch(r"[^\s@,;<>]+@[^\s@,;<>]+", text.strip()):
        raise ValueError(f'"{text}" is not one email address. Write several as a list.')
    return text.strip()


Email = Annotated[str, AfterValidator(_email)]


class Route(Section):
    """One place that alerts go to."""

    slack: SecretUrl | None = None
    """The address of a Slack incoming webhook."""
    teams: SecretUrl | None = None
    """The address of a Teams workflow that posts webhook requests to a channel."""
    webhook: SecretUrl | None = None
    """An address that is sent each alert as JSON."""
    email: OneOrMany[Email] = ()
    """Recipients, reached through `alerts.smtp`."""
    owners: OneOrMany[str] = ()
    """Whose findings go here. Empty means everyone's."""
    severity: Annotated[Literal["FAIL", "WARN"], BeforeValidator(lambda text: str(text).upper())] = "WARN"
    """FAIL leaves warnings out."""
    contact: str = ""
    """The person who answers for this route (OPS-06)."""

    def check(self) -> None:
        self.require_one(*DESTINATIONS)

    def serves(self, owner: str) -> bool:
        """A plan's cell can name several owners, between bars."""
        owners = {name.strip().casefold() for name in owner.split("|")}
        return not self.owners or any(name.strip().casefold() in owners for name in self.owners)


class Smtp(Section):
    host: str
    """The mail server."""
    port: Annotated[int, Field(ge=1, le=65535)] = 587
    """Usually 587 for starttls, 465 for tls and 25 for none."""
    security: Literal["starttls", "tls", "none"] = "starttls"
    """How the connection is encrypted."""
    sender: Email
    """The From address."""
    username: str = ""
    """Empty for a server that needs no sign-in."""
    password: SecretStr = SecretStr("")
    """Best read from the environment."""


class Alerts(Section):
    routes: dict[str, Route] = Field(default_factory=dict)
    """By a name of your choice."""
    smtp: Smtp | None = None
    """The server that `email` routes use."""
    report_url: Url | None = None
    """Where you publish report.html. `{run_id}` and `{as_of}` are filled in."""
    timeout: Duration = timedelta(seconds=15)
    """How long a destination may take to answer."""

    def check(self) -> None:
        if not self.smtp and any(route.email for route in self.routes.values()):
            raise ValueError("an `email` route needs `smtp`, with its `host` and `sender`")
