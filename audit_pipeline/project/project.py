"""A project: audit.yaml and the files that every part of the audit shares."""

from dataclasses import dataclass
from pathlib import Path

from audit_pipeline.project.config.root import Config, load_config
from audit_pipeline.project.plan.load import load_plan
from audit_pipeline.project.plan.model import Plan
from audit_pipeline.storage.state.store import State


@dataclass(frozen=True)
class Project:
    path: Path
    """Of audit.yaml."""
    config: Config
    plan: Plan
    """Empty when the project has none."""
    state: State

    @property
    def folder(self) -> Path:
        return self.path.parent


def load_project(path: Path) -> Project:
    return project_of(path, load_config(path))


def project_of(path: Path, config: Config) -> Project:
    plan = load_plan(config.plan.events, config.plan.properties) if config.plan else Plan()
    return Project(path.absolute(), config, plan, State(config.state))


def project_without_plan(path: Path, config: Config) -> Project:
    """For work that goes on while the plan is broken, or not yet written."""
    return Project(path.absolute(), config, Plan(), State(config.state))
