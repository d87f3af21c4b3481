"""An output's `build` and `sync`."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from audit_pipeline.project.config.base import ProjectPath, SecretUrl, Section, Span, Url
from audit_pipeline.project.config.requirements import MaxShare


def _arguments(value: object) -> object:
    if isinstance(value, str):
        raise ValueError("write the command as a list, such as [dbt, build]: it runs without a shell")
    return value


def _header_value(value: SecretStr) -> SecretStr:
    """A key that was pasted or read from a file often ends with a line break."""
    text = value.get_secret_value().strip()
    if not re.fullmatch(r"[ -~]+", text):
        raise ValueError("should be one line of ASCII text")
    return SecretStr(text)


def _asset_key(value: str) -> str:
    if not all(value.split("/")):
        raise ValueError('write an asset key such as "marts/conversions"')
    return value


Arguments = Annotated[tuple[str, ...], BeforeValidator(_arguments)]
Token = Annotated[SecretStr, AfterValidator(_header_value)]


class StepConfig(Section):
    """What a build and a sync share."""

    command: Arguments = ()
    """A program and its arguments. It runs in the folder of audit.yaml, without a shell."""
    log: ProjectPath | None = None
    """A file to add the command's output to. It can hold secrets, so it is kept nowhere else."""
    timeout: Span = timedelta(hours=1)
    """How long to wait for it to end."""


class Build(StepConfig):
    asset: Annotated[str, AfterValidator(_asset_key)] | None = None
    """The key of your own Dagster asset, such as `marts/conversions`."""
    dbt: ProjectPath | None = None
    """The folder of dbt's artifacts. With `command`, they are judged after it has run."""

    def check(self) -> None:
        if not (self.command or self.asset or self.dbt) or (self.command and self.asset):
            raise ValueError("give one of `command`, `asset` or `dbt`; `dbt` may join either of the others")


class VendorSync(Section):
    sync_id: Annotated[str, Field(pattern=r"^[\w-]+$")]
    """The sync's ID, as its address in the vendor's app shows it."""
    api_key: Token
    """Write it as `${NAME}`, to read it from the environment."""
    url: Url
    poll: Span = timedelta(seconds=10)
    """How often to ask whether the run has ended."""
    max_rejected: MaxShare = 20
    """The percentage of a run's rows that may be rejected. Past it, the sync has failed."""


class Hightouch(VendorSync):
    url: Url = "https://api.hightouch.io/api/v1"
    """The root of the API."""


class Census(VendorSync):
    url: Url = "https://app.getcensus.com/api/v1"
    """The root of the API."""


class Webhook(Section):
    shorthand = "url"
    url: SecretUrl
    """Receives one POST for each send."""
    headers: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], Token] = Field(default_factory=dict)
    """Sent with it, such as `Authorization`."""


class Sync(StepConfig):
    webhook: Webhook | None = None
    """An address to call, or its `url` and `headers`."""
    hightouch: Hightouch | None = None
    """A Hightouch sync to trigger and wait for."""
    census: Census | None = None
    """A Census sync to trigger and wait for."""
    idempotent: bool = False
    """Sending the same rows twice does no harm, so a send of unknown outcome does not hold the output."""

    def check(self) -> None:
        self.require_one("command", "webhook", "hightouch", "census")

    @property
    def vendor(self) -> VendorSync | None:
        return self.hightouch or self.census
