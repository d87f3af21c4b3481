"""What the OPS rules read: dbt artifacts, owners, the API calendar and access lists."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from audit_pipeline.project.config.base import (
    ExternalCron,
    Identifier,
    Location,
    OneOrMany,
    ProjectPath,
    Section,
    TimeZone,
)

TestKind = Literal["key", "unique", "not_null", "accepted_values", "relationships", "reconciliation"]
SchemaPolicy = Annotated[
    Literal["allow_all", "allow_columns", "block_all", "no_connector"],
    BeforeValidator(lambda policy: "_".join(str(policy).lower().split())),
]


class Dbt(Section):
    target: Annotated[ProjectPath, Field(validate_default=True)] = Path("target")
    """The folder that dbt writes its artifacts to."""
    run_results: OneOrMany[ProjectPath] = ()
    """Saved copies of run_results.json, for a job in which a later command overwrites it."""
    freshness: ProjectPath | None = None
    """sources.json or freshness.json, when it is not in `target`."""
    counts_as: dict[TestKind, OneOrMany[str]] = Field(default_factory=dict)
    """OPS-01: your own tests, by what they prove. A `key` test proves both unique and not null."""
    failure_archive: str = ""
    """OPS-02: where dated copies of the rows that fail a test are kept."""
    failure_schemas: OneOrMany[Identifier] = ()
    """OPS-08: schemas of failure tables that neither the manifest nor dbt's default name shows."""


class Mart(Location):
    """A table, or a whole dataset, that is shared with an output's readers."""

    dated_by: Identifier | None = None
    """Only rows whose date in this column is in or after the window are read. Defaults to the partition."""


class Category(Mart):
    """A column that raw values are mapped into. With no location, it is in a table that the output reads."""

    shorthand = "column"
    column: Identifier
    """The mapped column, such as `lifecycle_stage`."""
    raw_column: Identifier | None = None
    """The column that it is mapped from. With it, the finding names the new values."""
    unmapped: OneOrMany[str] = ("other", "(other)", "unmapped")
    """The labels that the mapping gives to a value that it does not know. Null and blank always count."""
    values: OneOrMany[str | bool] = ()
    """Every proper label. When given, any other is unmapped."""

    @property
    def has_location(self) -> bool:
        return bool(self.files or self.warehouse or self.dataset or self.table)

    def check(self) -> None:
        if self.has_location:
            super().check()


class ExternalChecks(Section):
    """Freshness checks and tests that another scheduler runs."""

    cron: ExternalCron
    """When they are due."""
    timezone: TimeZone = "UTC"
    """The zone of `cron`, and of times in `run_log` that name none."""
    dagster_schedule: str = ""
    """The name of your own Dagster schedule that runs them."""
    run_log: ProjectPath | None = None
    """A table of the runs that happened: `started_at`, and optionally `status`."""

    def check(self) -> None:
        if self.dagster_schedule and self.run_log:
            raise ValueError("give either `dagster_schedule` or `run_log`")


class OutputControls(Section):
    """The keys of an output that describe its controls."""

    owner: str = ""
    """Who answers for the output."""
    backup: str = ""
    """Who answers for it when the owner is away."""
    models: OneOrMany[str] = ()
    """The dbt models that it reads, as `name`, `package.name` or `name.v2`."""
    money_models: OneOrMany[str] | None = None
    """The models that hold money or conversions. By default, those whose names suggest it."""
    reads_raw_tables: bool = False
    """True when nothing transforms the data on its way to the output, so there is no model to test."""
    categories: OneOrMany[Category] = ()
    """OPS-05: mapped columns, such as lifecycle stage, deal stage and channel."""
    marts: OneOrMany[Mart] = ()
    """OPS-08: what to search for personal data, besides the tables that it reads."""
    external_checks: ExternalChecks | None = None
    """OPS-02 and OPS-03: the schedule of checks that run outside the audit's own Dagster schedule."""


class ControlSections(Section):
    dbt: Dbt | None = None
    """Where dbt's artifacts are."""
    schema_changes: dict[str, SchemaPolicy] = Field(default_factory=dict)
    """OPS-05: what each source's connector does with new tables and columns, by tool or dbt source."""
    owner_register: ProjectPath | None = None
    """OPS-06: a table of `name`, `owner`, `backup` and `acknowledged`."""
    api_calendar: Literal["none"] | ProjectPath | None = Field(None, union_mode="left_to_right")
    """OPS-07: a table of `job`, `version`, `sunset` and `migration_owner`; `none` if no job is custom."""
    access_lists: ProjectPath | None = None
    """OPS-08: a table of `dataset`, `role`, `broad` and `documentation`."""
