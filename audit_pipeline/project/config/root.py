"""The top level of audit.yaml."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationInfo, field_validator, model_validator

from audit_pipeline.errors import InputError, Problem
from audit_pipeline.project.config.alerts import Alerts
from audit_pipeline.project.config.base import (
    Cron,
    Duration,
    Key,
    Location,
    ProjectPath,
    Section,
    TimeZone,
    folder_of,
)
from audit_pipeline.project.config.controls import ControlSections
from audit_pipeline.project.config.marketing import MarketingSections, default_type
from audit_pipeline.project.config.outputs import Output, Sensors
from audit_pipeline.project.config.tools import Tool
from audit_pipeline.project.config.warehouses import WarehouseConfig
from audit_pipeline.project.config.yaml_file import KeyPath, YamlFile
from audit_pipeline.wording import did_you_mean


class PlanFiles(Section):
    shorthand = "events"
    events: ProjectPath
    """A CSV file, or a workbook with the sheets `events` and `properties`."""
    properties: ProjectPath | None = None


class Window(Section):
    days: Annotated[int, Field(ge=1, le=366)] = 28
    """The length of the frozen window."""
    lag_days: Annotated[int, Field(ge=1, le=30)] = 4
    """The window ends this many days before the audit, once late rows have landed."""
    lookback_days: Annotated[int, Field(ge=1, le=730)] = 90
    """How far back from the window's end an event's last day is looked for."""
    minimum_sample: Annotated[int, Field(ge=1)] = 100
    """Below this many rows, a FAIL that rests on a share is a WARN."""


class Schedule(Section):
    cron: Cron = "0 6 * * *"
    timezone: TimeZone = "UTC"


class Privacy(Section):
    withhold_values: bool = False
    """True keeps every value that the plan does not list inside the warehouse."""


class Retention(Section):
    """How long the state keeps each. One value sets both, and none keeps them for good."""

    shorthand = "reports"
    reports: Duration | None = None
    verdicts: Duration | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_for_both(cls, data: Any) -> Any:
        return dict.fromkeys(cls.model_fields, data) if isinstance(data, str) else data

    def check(self) -> None:
        # A running audit's files are younger than that.
        if any(age is not None and age.days < 1 for age in (self.reports, self.verdicts)):
            raise ValueError("should be 1d or more")


class Config(MarketingSections, ControlSections):
    name: str = ""
    """The title of the report."""
    state: Annotated[str, Field(min_length=1, validate_default=True)] = ".audit"
    """A folder or an object-store URL."""
    plan: PlanFiles | None = None
    warehouses: dict[Key, WarehouseConfig] = Field(default_factory=dict)
    tools: dict[Key, Tool] = Field(default_factory=dict)
    reference_counts: ProjectPath | None = None
    """D12: counts from the system of record."""
    ga4_definitions: ProjectPath | None = None
    """D15: the custom dimensions and metrics registered in GA4."""
    decisions: ProjectPath | None = Field(None, validate_default=True)
    """Defaults to decisions.yaml, when that file is there."""
    outputs: dict[Key, Output] = Field(default_factory=dict)
    alerts: Alerts = Alerts()
    window: Window = Window()
    schedule: Schedule = Schedule()
    sensors: Sensors = Sensors()
    privacy: Privacy = Privacy()
    retention: Retention = Retention()
    thresholds: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By rule. `audit-pipeline explain RULE` lists a rule's thresholds."""

    @field_validator("tools", "ads", "crm", "systems_of_record", mode="before")
    @classmethod
    def _default_types(cls, sources: Any) -> Any:
        if not isinstance(sources, dict):
            return sources
        return {
            key: {"type": default_type(key, source)} | source if isinstance(source, dict) else source
            for key, source in sources.items()
        }

    @field_validator("decisions")
    @classmethod
    def _default_decisions(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        default = folder_of(info) / "decisions.yaml"
        return path or (default if default.is_file() else None)

    @field_validator("state")
    @classmethod
    def _state_beside_the_file(cls, state: str, info: ValidationInfo) -> str:
        return state if "://" in state else str(folder_of(info) / Path(state).expanduser())


def load_config(path: Path) -> Config:
    file = YamlFile(path, os.environ)
    config = file.validate(Config)
    known = config.warehouses
    problems = [
        file.problem((*keys, "warehouse"), f'no warehouse is named "{name}".{did_you_mean(name, known)}')
        for keys, value in settings_in(config)
        if isinstance(value, Location) and (name := value.warehouse) and name not in known
    ]
    if not (config.tools or config.outputs or config.has_marketing_sources()):
        problems.append(Problem(path, "", "there is nothing to audit. Add `tools` or `outputs`."))
    if problems:
        raise InputError(*problems)
    return config


def settings_in(value: object, keys: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    """Every section and value, with the keys that lead to it."""
    yield keys, value
    if isinstance(value, BaseModel | dict | tuple):
        for key, item in enumerate(value) if isinstance(value, tuple) else dict(value).items():
            yield from settings_in(item, (*keys, key))
