"""The evidence for OPS-04, SRC-03, SRC-04 and SRC-07: one output's tables, its gate and its drills."""

import glob
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from audit_pipeline.outputs.destinations.bypasses import RunComparison, compare_runs
from audit_pipeline.outputs.destinations.reverse_etl import own_trigger
from audit_pipeline.outputs.digest import digest
from audit_pipeline.outputs.freshness import freshness_checks, freshness_remedy
from audit_pipeline.outputs.profile import SentProfile
from audit_pipeline.outputs.read_tables import ReadTable, load_query, read_table
from audit_pipeline.outputs.records import Drill, Records, Send
from audit_pipeline.project.config.outputs import Output
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.runs.evidence import Evidence, Missing, or_missing
from audit_pipeline.runs.query import Query

T = TypeVar("T")
_UNTESTED = {"timeout", "log"}


class OutputEvidence(Evidence):
    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        return list(config.outputs)

    @property
    def output(self) -> Output:
        return self.config.outputs[self.subject]


class PublicationEvidence(OutputEvidence):
    name = "publication"

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence[Query[Any]]:
        reads = enumerate(project.config.outputs[subject].reads, 1)
        return [load_query(project.config, read, f"outputs.{subject}.reads[{n}]") for n, read in reads]

    @property
    def now(self) -> datetime:
        return self.run.now

    @cached_property
    def freshness_checks(self) -> list[str] | Missing:
        # The rules about dbt say whether its missing artifacts are a fault.
        return _optional(lambda: freshness_checks(self.config, self.subject))

    @property
    def freshness_remedy(self) -> str:
        return freshness_remedy(self.config, self.subject)

    @cached_property
    def sent_profiles(self) -> dict[str, list[SentProfile]] | Missing:
        return or_missing(lambda: Records(self.project.state, self.subject).sent_profiles(self.now))

    @cached_property
    def tables(self) -> list[ReadTable] | Missing:
        if not self.output.reads:
            return Missing("The tables that this output reads are not listed.", "Add `reads` in audit.yaml.")
        return [read_table(self.run, read) for read in self.output.reads]

    @cached_property
    def own_trigger(self) -> str | Missing:
        """What starts the sync outside the gate, or nothing."""
        vendor = self.output.sync and self.output.sync.vendor
        if self.output.own_schedule or not vendor:
            return self.output.own_schedule
        return _optional(lambda: own_trigger(vendor))

    @cached_property
    def vendor_runs(self) -> RunComparison | Missing | None:
        if isinstance(self.own_trigger, Missing):
            return None  # OPS-04 already says that the vendor does not answer
        return _optional(lambda: compare_runs(self.project, self.subject, self.now))

    @cached_property
    def drill(self) -> Drill | Missing:
        """The latest one on the present configuration."""
        drills = or_missing(Records(self.project.state, self.subject).drills)
        if isinstance(drills, Missing):
            return drills
        configuration = gate_digest(self.project, self.subject)
        if present := [drill for drill in drills if drill.configuration == configuration]:
            return present[-1]
        reason = "No drill of this gate is on record."
        if drills:
            reason = (
                f"This gate's settings have changed since its last drill, on {drills[-1].finished_at:%F}."
            )
        return Missing(reason, f"Run `audit-pipeline drill {self.subject} --approved-by NAME`.")

    @cached_property
    def last_sent(self) -> Send | Missing | None:
        return or_missing(Records(self.project.state, self.subject).last_sent)


def _optional(gather: Callable[[], T]) -> T | Missing:
    """For what is not a source of the audit, such as a destination: its failure does not fault the run."""
    found = or_missing(gather)
    return replace(found, is_fault=False) if isinstance(found, Missing) else found


def gate_digest(project: Project, key: str) -> str:
    """Ties a drill to the settings that it tested, and not to an owner, a secret or the project's folder."""
    settings = project.config.outputs[key].model_dump_json(
        include={"kind", "mode", "build", "reads", "requires", "sync", "models", "label_file"},
        exclude={"build": _UNTESTED, "sync": _UNTESTED},
        exclude_defaults=True,
    )
    for folder in (glob.escape(str(project.folder)), str(project.folder)):
        settings = settings.replace(f'"{folder}/', '"')
    return digest(settings, 16)
