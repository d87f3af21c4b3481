"""`outputs`: what is built and synced, and what its gate requires."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from audit_pipeline.project.config.base import (
    Cron,
    Duration,
    Identifier,
    Location,
    OneOrMany,
    ProjectPath,
    Section,
    Span,
)
from audit_pipeline.project.config.columns import ColumnRules
from audit_pipeline.project.config.controls import OutputControls
from audit_pipeline.project.config.requirements import Requirement
from audit_pipeline.project.config.steps import Build, Sync

_Sla = Annotated[
    Span | None,
    BeforeValidator(
        lambda value: None if str(value).strip().lower() == "none" else value,
        json_schema_input_type=Span | Literal["none"] | None,
    ),
]


class Read(Location):
    """A table that the output reads."""

    loaded_at: Identifier | None = None
    """The column that says when each row was loaded. Without it, the table's last change counts."""
    sla: _Sla = None
    """The oldest that the latest load may be. `none` says that the table is meant to be old."""
    grain: OneOrMany[Identifier] = ()
    """The columns that tell one row from every other."""
    dated_by: Identifier | None = None
    """Only rows whose date in this column is in the lookback are read. Defaults to the partition column."""
    columns: dict[Identifier, ColumnRules] = Field(default_factory=dict)
    """By column, what every row must hold."""

    def __hash__(self) -> int:
        return hash((self.files, self.warehouse, self.table))  # `columns` has no hash

    @property
    def is_static(self) -> bool:
        """It has `sla: none`, which is not the same as having no `sla`."""
        return self.sla is None and "sla" in self.model_fields_set

    def check(self) -> None:
        super().check()
        if self.warehouse and not self.table:
            raise ValueError("`warehouse` needs a `table`")


class Output(OutputControls):
    kind: Literal["activation", "dashboard"] = "activation"
    """An activation is held back when its gate closes. A dashboard is found stale instead."""
    mode: Literal["enforce", "observe"] = "enforce"
    """`observe` records each verdict, and sends what the gate would have stopped."""
    build: Build | None = None
    """What makes the tables that it reads."""
    reads: OneOrMany[Read] = ()
    """The tables that must be fresh, unique on their grain, and like those sent before."""
    requires: OneOrMany[Requirement] = ()
    """The rules that must hold."""
    sync: Sync | None = None
    """What sends it onward. Leave it out when your own gated Dagster asset does."""
    label_file: ProjectPath | None = None
    """A JSON file that every verdict rewrites, for a dashboard to show its stale label from."""
    own_schedule: str = ""
    """Describes a trigger that starts the sync outside the gate, so that OPS-04 can report it."""
    check_schedule: Cron | None = None
    """When the gate is checked, in UTC. Defaults to twice within the shortest SLA."""
    publish_schedule: Cron | None = None
    """When it is published, in the time zone of `schedule`."""
    publish_on_load: bool = False
    """True publishes it when a load that it depends on has settled. False only checks the gate."""

    @property
    def sla(self) -> timedelta | None:
        """The shortest SLA of what it reads."""
        return min((read.sla for read in self.reads if read.sla), default=None)

    @property
    def is_static(self) -> bool:
        """Every table that it reads is meant to be old."""
        return bool(self.reads) and all(read.is_static for read in self.reads)

    @property
    def check_cron(self) -> str | None:
        """The cron line, in UTC, of the Dagster schedule `<output>_gate_check`."""
        return self.check_schedule or (_at_least_every(self.sla / 2) if self.sla else None)


class Sensors(Section):
    interval: Span = timedelta(minutes=10)
    """How often each source is checked."""
    settle: Duration = timedelta(minutes=5)
    """How long a source must stay unchanged for its load to count as finished."""


def _at_least_every(interval: timedelta) -> str:
    """Cron's steps are even only when they divide the hour or the day."""
    if interval >= timedelta(days=1):
        return "0 0 * * *"
    if hours := interval // timedelta(hours=1):
        return f"0 */{max(step for step in range(1, hours + 1) if 24 % step == 0)} * * *"
    minutes = max(1, interval // timedelta(minutes=1))
    return f"*/{max(step for step in range(1, minutes + 1) if 60 % step == 0)} * * * *"
