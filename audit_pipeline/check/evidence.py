"""The evidence in a few files of test events, whatever their dates."""

import glob
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from audit_pipeline.errors import refusal
from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.inventory.refresh import refresh
from audit_pipeline.events.inventory.wanted import wanted_from
from audit_pipeline.events.tool_plan import plan_for_tool
from audit_pipeline.events.vendors.catalog import reader_of
from audit_pipeline.project.calendar import ONE_DAY, Calendar, Period
from audit_pipeline.project.config.plan_settings import PlanSettings, ToolSettings
from audit_pipeline.project.config.root import Config, PlanFiles, Privacy
from audit_pipeline.project.config.tools import Tool
from audit_pipeline.project.plan.model import Plan
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.runs.evidence import Evidence, NotApplicable
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.dataset import Dataset
from audit_pipeline.warehouses.duckdb import DuckDB

_ANY_DAY = Period(date(2000, 1, 1), date(2999, 12, 31))


class CheckSettings(PlanSettings):
    plan: PlanFiles
    privacy: Privacy = Privacy()


class SampleEvidence(Evidence):
    """Has only the pieces that judge rows, so no rule about absent events, volumes or trends can run."""

    name = "sample"
    minimum_sample = 1
    references = NotApplicable("Test events are not compared with a system of record.")
    routed_to_amplitude: frozenset[str] = frozenset()

    def __init__(
        self,
        files: Sequence[Path],
        key: str,
        vendor: Vendor,
        plan: Plan,
        settings: CheckSettings,
        scratch: Path,
    ) -> None:
        self.subject, self.vendor, self.config = key, vendor, Config()
        limit = settings.tools.get(key, ToolSettings()).parameter_limit
        globs = [glob.escape(str(file.absolute())) for file in files]
        self.profile = Tool.model_validate({"type": vendor.type, "files": globs, "parameter_limit": limit})
        state = State(str(scratch / "state"))
        source = reader_of(vendor)(key, self.profile, Dataset(DuckDB(), self.profile), state)
        source.vendor = vendor
        if not (days := source.days(_ANY_DAY)):
            raise refusal(files[0], "holds no event")
        self.period = Period(min(days), max(days))
        self.calendar = Calendar(self.period.end + ONE_DAY, self.period, self.period.start, self.period.end)
        self.optional_plan = plan_for_tool(plan, key, vendor)
        wanted = wanted_from(self.optional_plan, vendor, None, settings.privacy.withhold_values)
        read = refresh(Reader(source, wanted, state.salt, reads_series=False), self.calendar, scratch)
        self.plan = self.optional_plan.with_unreadable(read.unseen)
        self.inventory = self.counts = self.usual = Merge(read, self.calendar, self.period).inventory()

    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        return []
