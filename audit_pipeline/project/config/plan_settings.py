"""The part of audit.yaml that bears on the plan. The rest may need secrets that a pull request's job lacks."""

import os
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveInt

from audit_pipeline.project.config.base import Section
from audit_pipeline.project.config.root import PlanFiles
from audit_pipeline.project.config.tools import STANDARD_PARAMETER_LIMIT, ToolType
from audit_pipeline.project.config.yaml_file import YamlFile


class ToolSettings(Section, extra="ignore"):
    """`exclude` is left out, because test events are what it usually matches."""

    type: ToolType | None = None
    warehouse: str = ""
    parameter_limit: PositiveInt = STANDARD_PARAMETER_LIMIT


class PlanSettings(Section, extra="ignore"):
    plan: PlanFiles | None = None
    tools: dict[str, ToolSettings] = Field(default_factory=dict)
    warehouses: dict[str, dict[str, Any]] = Field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        return YamlFile(path, _Environment(os.environ)).validate(cls)


class _Environment(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return f"${{{name}}}"
