"""A project's dbt artifacts, each read when first asked for. Every failure is a SourceError."""

from functools import cached_property
from pathlib import Path

from audit_pipeline.outputs.dbt.manifest import Manifest
from audit_pipeline.outputs.dbt.results import Freshness, LatestResult, RunResults, latest_outcomes
from audit_pipeline.project.config.controls import Dbt
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.config.steps import Build


def settings_for(project_wide: Dbt | None, build: Build | None) -> Dbt | None:
    """A build with a folder of its own leaves its results there, wherever `dbt` says that others are."""
    if build and build.dbt and not (project_wide and project_wide.target == build.dbt):
        elsewhere = {"target": build.dbt, "run_results": (), "freshness": None}
        return (project_wide or Dbt()).model_copy(update=elsewhere)
    return project_wide


def dbt_settings(config: Config, key: str) -> Dbt | None:
    """Where the gate finds the output's dbt artifacts. None when dbt does not build it."""
    output = config.outputs[key]
    uses_dbt = output.models or (output.build and output.build.dbt)
    return settings_for(config.dbt, output.build) if uses_dbt else None


class Artifacts:
    """What was read is held, so make a new one after a build."""

    def __init__(self, settings: Dbt) -> None:
        self.settings = settings

    @property
    def run_results_paths(self) -> tuple[Path, ...]:
        return self.settings.run_results or (self.settings.target / "run_results.json",)

    @property
    def freshness_paths(self) -> tuple[Path, ...]:
        if self.settings.freshness:
            return (self.settings.freshness,)
        usual = (self.settings.target / name for name in ("sources.json", "freshness.json"))
        return tuple(path for path in usual if path.exists())

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.read(self.settings.target / "manifest.json")

    @cached_property
    def runs(self) -> list[RunResults]:
        """Oldest first."""
        return sorted(map(RunResults.read, self.run_results_paths), key=lambda run: run.metadata.generated_at)

    @cached_property
    def outcomes(self) -> dict[str, LatestResult]:
        """An ephemeral model is never built. dbt v2 lists it as skipped, where dbt 1 leaves it out."""
        ephemeral = {key for key, node in self.manifest.nodes.items() if node.is_ephemeral}
        found = latest_outcomes(self.runs)
        return {key: outcome for key, outcome in found.items() if outcome.failed or key not in ephemeral}

    @cached_property
    def freshness(self) -> Freshness | None:
        """The newer of the two files, or None when freshness has never been checked."""
        found = map(Freshness.read, self.freshness_paths)
        return max(found, key=lambda file: file.metadata.generated_at, default=None)
