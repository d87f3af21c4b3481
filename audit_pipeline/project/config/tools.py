"""`tools`: the analytics tools whose events are audited."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field, PositiveInt

from audit_pipeline.project.config.base import Identifier, Location, OneOrMany, ProjectPath, Section, TimeZone
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.project.vendors.vendor import JsonTable, Vendor

TOOL_TYPES = tuple(VENDORS)
if TYPE_CHECKING:
    ToolType = str
else:
    ToolType = Literal[TOOL_TYPES]
STANDARD_PARAMETER_LIMIT = 25
"""GA4's. A higher limit means Analytics 360, which allows more of everything."""


class Exclude(Section):
    """Test traffic. A row that matches any line is counted, and left out of every rule."""

    hostnames: OneOrMany[str] = ()
    streams: OneOrMany[str] = ()
    apps: OneOrMany[str] = ()
    user_ids: OneOrMany[str] = ()
    properties: dict[str, OneOrMany[str | bool]] = Field(default_factory=dict)
    """Values by property, under the name that the tool has for it."""

    @property
    def property_columns(self) -> dict[str, str]:
        """The key of each property, by its column in the staging query."""
        return {f"excluded_{number}": key for number, key in enumerate(self.properties, 1)}

    @property
    def by_column(self) -> list[tuple[str, list[str], bool]]:
        """Each column of the staging query to compare, its excluded values, and whether case is ignored."""
        exact = {"stream_id": self.streams, "app": self.apps, "user_id": self.user_ids}
        folded = {"hostname": self.hostnames} | {
            name: tuple(map(str, self.properties[key])) for name, key in self.property_columns.items()
        }
        return [(name, list(values), False) for name, values in exact.items() if values] + [
            (name, [value.lower() for value in values], True) for name, values in folded.items() if values
        ]


class Tool(Location):
    type: ToolType
    """Defaults to the tool's key."""
    datasets: OneOrMany[Identifier] = ()
    """Segment and RudderStack: several schemas, read as one tool."""
    listing: ProjectPath | None = None
    """A list of names, or a report of counts, in place of the events themselves."""
    timezone: TimeZone = "UTC"
    """The zone in which the tool cuts its days."""
    owner: str = ""
    """Who is alerted to findings whose event has no owner."""
    exclude: Exclude = Exclude()
    ga4_definitions: ProjectPath | None = None
    """This property's custom definitions, in place of the project's."""
    parameter_limit: PositiveInt = STANDARD_PARAMETER_LIMIT
    """GA4: custom parameters per event. Analytics 360 allows 100."""
    daily_export_limit: PositiveInt = 1_000_000
    """GA4: events a day in the daily export. Analytics 360 allows far more."""
    key_cap: PositiveInt = 250_000
    """The most occurrence keys, and the most sessions, kept as hashes for one day."""

    @property
    def vendor(self) -> Vendor:
        return VENDORS[self.type]

    def check(self) -> None:
        if self.listing:
            if self.files or self.warehouse:
                raise ValueError("give one of `files`, `warehouse` or `listing`")
            if self.exclude != Exclude():
                raise ValueError("a listing has no rows to `exclude`; filter the report before saving it")
        elif not (self.warehouse and self.datasets and not self.files):
            super().check()
        export = self.vendor.export
        for setting, name in {"streams": "stream_id", "apps": "app", "hostnames": "page"}.items():
            if isinstance(export, JsonTable) and name not in export.fields and getattr(self.exclude, setting):
                raise ValueError(
                    f"{self.type}'s events have no {setting} to exclude; use `properties` instead"
                )
