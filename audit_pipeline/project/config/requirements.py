"""An output's `requires`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from audit_pipeline.project.config.base import OneOrMany, Percent, Section

MaxShare = Annotated[Percent, BeforeValidator(lambda share: str(share).rstrip("% "))]


class Requirement(Section):
    """Rules that must neither FAIL nor be NOT CHECKED on the latest days."""

    rules: Annotated[OneOrMany[Annotated[str, AfterValidator(str.upper)]], Field(min_length=1)] = ()
    """Their codes, such as D07. Left out, every rule that can judge the events."""
    events: OneOrMany[str] = ()
    """Planned events. Empty means everything that the rules check."""
    tools: OneOrMany[str] = ()
    """Empty means every tool that the events are sent to."""
    sources: OneOrMany[Literal["web", "ios", "android", "server"]] = ()
    """Empty means every source."""
    properties: OneOrMany[str] = ()
    """Planned properties. Empty means all."""
    days: Annotated[int, Field(ge=1, le=366)] = 3
    """How many of the latest complete days are judged."""
    max_share: MaxShare | None = None
    """The percentage of rows that may have the defect, in place of the rule's own limit."""
