"""The part of audit.yaml that `check` reads. The rest may need secrets that a pull request's job lacks."""

import os
from pathlib import Path

from pydantic import BaseModel, Field, PositiveInt

from audit_pipeline.errors import refusal
from audit_pipeline.project.config.root import PlanFiles, Privacy
from audit_pipeline.project.config.tools import STANDARD_PARAMETER_LIMIT, ToolType
from audit_pipeline.project.config.yaml_file import YamlFile
from audit_pipeline.wording import did_you_mean, listed


class ToolSettings(BaseModel):
    """`exclude` is left out, because test events are what it usually matches."""

    type: ToolType | None = None
    parameter_limit: PositiveInt = STANDARD_PARAMETER_LIMIT


class CheckSettings(BaseModel):
    plan: PlanFiles
    tools: dict[str, ToolSettings] = Field(default_factory=dict)
    privacy: Privacy = Privacy()

    def tool_for(self, file: Path, kind: str, named: str | None) -> str:
        """The key whose names in the plan apply to a file in the shape of `kind`."""
        keys = [key for key, tool in self.tools.items() if (tool.type or key) == kind]
        if named and named not in self.tools:
            raise refusal("", f'no tool is named "{named}".{did_you_mean(named, self.tools)}', "--tool")
        if not named and len(keys) > 1:
            raise refusal(file, f"could be of {listed(keys)}. Name one with --tool")
        return named or next(iter(keys), kind)


def load_settings(path: Path) -> CheckSettings:
    return YamlFile(path, _Environment(os.environ)).validate(CheckSettings)


class _Environment(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return f"${{{name}}}"
