"""Runs one step at a time, taking its inputs from this process or else from the state."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

from audit_pipeline.audit import step_store
from audit_pipeline.audit.conclusion import conclude
from audit_pipeline.audit.step_store import StepFile, StepRecord
from audit_pipeline.audit.steps import FINDINGS, AuditStep, Key, audit_steps
from audit_pipeline.errors import SourceError
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.result import AuditResult, WarehouseUse
from audit_pipeline.gate.summary import gate_summaries
from audit_pipeline.outputs.build import AssetBuilds
from audit_pipeline.runs.evidence import Missing, NotApplicable, or_missing
from audit_pipeline.runs.run import Run
from audit_pipeline.wording import listed


class InputsNotStored(Exception):
    """Its message says what to materialize first."""


@dataclass
class StepRunner:
    run: Run
    graph: Mapping[Key, Collection[Key]]
    """Each step's inputs when Dagster loaded them. One added since then runs with the step that needs it."""
    asset_builds: AssetBuilds
    ran_in_this_run: Callable[[], Collection[Key]]
    warn: Callable[[str], None]
    _results: dict[Key, Any] = field(default_factory=dict)
    _used_elsewhere: list[WarehouseUse] = field(default_factory=list)

    @cached_property
    def steps(self) -> dict[Key, AuditStep]:
        steps = audit_steps(self.run.project)
        findings = AuditStep(
            key=FINDINGS,
            inputs=list(steps),
            stored_type=AuditResult,
            compute=self._conclude,
            cache_key=lambda run: FINDINGS,
        )
        return steps | {FINDINGS: findings}

    def execute(self, key: Key) -> Any:
        """Runs the step, stores its result and returns it."""
        if not (step := self.steps.get(key)):
            return Missing(f"audit.yaml no longer has {_name(key)}. Reload the code location.")
        needed = [one for one in step.inputs if one not in self._results]
        self._restore_all([one for one in needed if one in self.graph.get(key, ())])
        for one in needed:
            if one not in self._results:
                self.execute(one)
        result = self._keep(step, step.compute(self.run))
        try:
            self._save(step, result)
        except (SourceError, ValueError) as error:  # later steps in this process do without
            self.warn(f"The result of {_name(key)} was not stored. {error}")
        return result

    def findings(self, *, any_dates: bool) -> AuditResult:
        """This run's, or else the latest that are stored."""
        if FINDINGS not in self._results:
            self._restore_all([FINDINGS], any_dates=any_dates)
        result: AuditResult = self._results[FINDINGS]
        return replace(result, run_id=self.run.id)

    def _restore_all(self, keys: Collection[Key], *, any_dates: bool = False) -> None:
        if not keys:
            return
        calendar, own = self.run.calendar, self.ran_in_this_run()
        files = [file for file in step_store.stored_files(self.run) if any_dates or file.is_for(calendar)]
        absent = []
        for key in keys:
            # Another run's result is used only for a step that this run left out.
            usable = [
                file
                for file in files
                if file.step == _name(key) and (file.run_id == self.run.id or key not in own)
            ]
            if not (usable and self._restore(self.steps[key], usable[0])):
                absent.append(_name(key))
        if absent:
            dates = "" if any_dates else f" for {calendar.window} as of {calendar.as_of}"
            raise InputsNotStored(
                f"No result of {listed(absent)} is stored{dates} with the present settings. "
                f"Materialize {'them' if absent[1:] else 'it'} first, or launch the audit job."
            )

    def _keep(self, step: AuditStep, result: object) -> Any:
        self._results[step.key] = self.run.once(step.cache_key(self.run), lambda: result)
        return self._results[step.key]

    def _save(self, step: AuditStep, result: object) -> None:
        record = StepRecord[Any](self._settings(step), self.run.connections.use())
        if isinstance(result, Missing):
            record = replace(record, missing=result, is_not_applicable=isinstance(result, NotApplicable))
        else:
            record = replace(record, result=step.to_stored(self.run, result))
        step_store.save(self.run, _name(step.key), step.stored_type, record)

    def _restore(self, step: AuditStep, file: StepFile) -> bool:
        record = step_store.load(self.run, file, step.stored_type)
        if not record or record.settings != self._settings(step):
            return False
        if missing := record.missing:
            self._keep(step, NotApplicable(**vars(missing)) if record.is_not_applicable else missing)
        else:
            self._keep(step, or_missing(lambda: step.from_stored(self.run, record.result)))
        if file.run_id == self.run.id:
            self._used_elsewhere += record.warehouses
        return True

    def _settings(self, step: AuditStep) -> str:
        return hashlib.sha256(repr(or_missing(lambda: step.settings(self.run))).encode()).hexdigest()

    def _conclude(self, run: Run) -> AuditResult:
        result = conclude(run, gate_summaries(run, self.asset_builds))
        uses = grouped([*self._used_elsewhere, *result.warehouses], lambda use: use.warehouse)
        return replace(result, warehouses=tuple(reduce(_added, some) for some in uses.values()))


def _added(one: WarehouseUse, other: WarehouseUse) -> WarehouseUse:
    billed = None if one.bytes_billed is None else one.bytes_billed + (other.bytes_billed or 0)
    months = (use.bytes_billed_this_month for use in (one, other))
    this_month = max((total for total in months if total is not None), default=None)
    return WarehouseUse(one.warehouse, one.statements + other.statements, billed, this_month)


def _name(key: Key) -> str:
    return "/".join(key)
