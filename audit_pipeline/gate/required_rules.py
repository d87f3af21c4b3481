"""Runs the rules that an output requires, on the latest days."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from audit_pipeline.config.requirements import Requirement
from audit_pipeline.evidence.base import Missing
from audit_pipeline.evidence.events.tool import ToolEvidence
from audit_pipeline.evidence.run import Run
from audit_pipeline.findings.finding import FAIL, WARN, Finding
from audit_pipeline.findings.period import ONE_DAY, Period
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.gate.reach import days_with_data, reach
from audit_pipeline.gate.replays import with_replays
from audit_pipeline.gate.requirements import events_sent, subjects_judged
from audit_pipeline.inventory.model import Inventory
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.drift import d01_planned_unseen, d12_volume_and_duplicates
from audit_pipeline.rules.rule import Rule
from audit_pipeline.rules.runner import not_checked, run_rule
from audit_pipeline.rules.sources import src01_export_gaps
from audit_pipeline.sources.tool_plan import Focus
from audit_pipeline.wording import listed

STOPS, GAPS = d01_planned_unseen.RULE, src01_export_gaps.RULE
DUPLICATES = d12_volume_and_duplicates.RULE
MOST_DAYS_BEHIND = 3
"""A tool's last day with data may be this old: yesterday's export can be late, and two more days are no stop."""


@dataclass(frozen=True)
class Judgement:
    scope: str
    """Which rules were run on which days."""
    findings: list[Finding]


def judge_requirement(run: Run, key: str, requirement: Requirement) -> Iterator[Judgement]:
    config, by_tool = run.project.config, dict[str, list[Rule]]()
    for rule in (all_rules()[code] for code in requirement.rules):
        for subject in subjects_judged(run.project, key, requirement, rule):
            if rule.evidence.judges_recent_days and subject in config.tools:
                by_tool.setdefault(subject, []).append(rule)
            else:
                findings = run_rule(rule, rule.evidence(run, subject, run.calendar.window))
                days = "" if subject == key else f", {run.calendar.window}"
                yield Judgement(f"{rule.code} on {subject or 'the project'}{days}", findings)
    for tool, rules in by_tool.items():
        yield from _Tool(run, tool, requirement, rules).judgements()


@dataclass
class _Tool:
    """One tool under one requirement."""

    run: Run
    tool: str
    requirement: Requirement
    rules: list[Rule]

    def judgements(self) -> Iterator[Judgement]:
        if isinstance(inventory := self._all_days.inventory, Missing):
            unchecked = replace(not_checked(inventory), rule=self._codes, tool=self.tool)
            yield Judgement(f"{self._codes} on {self.tool}, on no day", [unchecked])
            return
        days = days_with_data(inventory.export, self.run.calendar)
        rows = self._rows(inventory)
        periods = {event: self._reach(days, tally) for event, tally in rows.items()}
        stops = [
            *self._stalled(days),
            *(stop for event in rows if event for stop in self._stops(event, rows[event])),
            *self._stops_by_source(),
        ]
        for period in dict.fromkeys(periods.values()):
            found = [(rule, finding) for rule in self.rules for finding in self._own(rule, period, periods)]
            events = listed(event for event in periods if periods[event] == period)
            scope = f"{self._codes} on {f'{events} in ' if events else ''}{self.tool}, {period}"
            yield Judgement(scope, stops + [finding for _, finding in found if not self._is_thin(finding)])
            stops = []
            for rule, finding in found:
                if self._is_thin(finding):
                    yield self._on_a_full_sample(rule, finding, days, period)

    @cached_property
    def _codes(self) -> str:
        return listed(rule.code for rule in self.rules)

    @cached_property
    def _all_days(self) -> ToolEvidence:
        calendar = self.run.calendar
        return self._evidence(Period(calendar.window.start, calendar.as_of, "gate"))

    def _evidence(self, period: Period) -> ToolEvidence:
        wanted = self.requirement
        return ToolEvidence(
            self.run, self.tool, period, Focus(wanted.events, wanted.properties, wanted.sources)
        )

    def _findings(self, rule: Rule, period: Period) -> list[Finding]:
        if rule is DUPLICATES and period != self._all_days.period:
            longer = self._findings(rule, self._all_days.period)
            return with_replays(run_rule(rule, self._evidence(period)), longer, period)
        if rule.evidence is ToolEvidence:
            return run_rule(rule, self._evidence(period))
        return run_rule(rule, rule.evidence(self.run, self.tool, period))

    def _rows(self, inventory: Inventory) -> dict[str, Tally]:
        """By required event, under both names of a rename. With none, the tool's rows are under ""."""
        plan, seen = self._all_days.optional_plan, inventory.events
        return {
            event: add_up(
                seen[name].rows
                for name in {one.name for one in plan.rename_of(plan.by_canonical_name[event])} & seen.keys()
            )
            for event in events_sent(self.run.project, self.tool, self.requirement)
        } or {"": add_up(stats.rows for stats in seen.values())}

    def _reach(self, days: list[date], rows: Tally, share_sampled: float = 1) -> Period:
        return reach(days, rows.days, self.requirement.days, self._all_days.minimum_sample / share_sampled)

    def _own(self, rule: Rule, period: Period, periods: dict[str, Period]) -> Iterator[Finding]:
        """Each event is judged on its own reach, and what is about none of them on the longest."""
        plan, longest = self._all_days.optional_plan, max(periods.values(), key=len)
        by_name = {
            one.planned.name: days
            for event, days in periods.items()
            if event
            for one in plan.rename_of(plan.by_canonical_name[event])
        }
        for finding in self._findings(rule, period):
            is_told_apart = rule is STOPS and finding.event in by_name and finding.last_seen
            if by_name.get(finding.event, longest) == period and not is_told_apart:
                yield finding

    def _is_thin(self, finding: Finding) -> bool:
        """A rule caps a FAIL at WARN on a low sample, which one source of a busy event can be."""
        return finding.severity is WARN and 0 < (finding.denominator or 0) < self._all_days.minimum_sample

    def _on_a_full_sample(self, rule: Rule, thin: Finding, days: list[date], period: Period) -> Judgement:
        def found_in(other: Period) -> Finding:
            return next((found for found in self._findings(rule, other) if found.id == thin.id), thin)

        whole = found_in(self._all_days.period)
        if whole.base and whole.denominator:
            period = max(period, self._reach(days, whole.base, whole.denominator / whole.base.total), key=len)
        subject = ", ".join(filter(None, (thin.event, thin.property, thin.source)))
        return Judgement(
            f"{rule.code} on {subject or 'all rows'} in {self.tool}, {period}", [found_in(period)]
        )

    def _stops(self, event: str, rows: Tally) -> Iterator[Finding]:
        """Whatever the event's tier, and whether or not D01 is required."""
        period = self._all_days.period
        stops = [found for found in self._findings(STOPS, period) if found.event == event and found.last_seen]
        if not (rows or stops):
            stops = [Finding(FAIL, f"{event} has no rows from {period}.", STOPS.code, self.tool, event)]
        only_source = self.requirement.sources[0] if len(self.requirement.sources) == 1 else ""
        for stop in stops:
            yield replace(
                stop, severity=FAIL, source=stop.source or only_source, disposition=STOPS.disposition
            )

    def _stops_by_source(self) -> Iterator[Finding]:
        """Where several sources are named, one that goes on must not hide one that has stopped."""
        for source in self.requirement.sources if len(self.requirement.sources) > 1 else ():
            alone = replace(self, requirement=self.requirement.model_copy(update={"sources": (source,)}))
            if not isinstance(inventory := alone._all_days.inventory, Missing):
                for event, rows in alone._rows(inventory).items():
                    if event and self._is_sent_from(event, source):
                        yield from alone._stops(event, rows)

    def _is_sent_from(self, event: str, source: str) -> bool:
        planned = self._all_days.optional_plan.by_canonical_name[event].sources
        return not planned or source in planned

    def _stalled(self, days: list[date]) -> Iterator[Finding]:
        """The last days with data are no evidence once they are old."""
        if days[-1] < self.run.calendar.as_of - ONE_DAY * MOST_DAYS_BEHIND:
            message = f"The export has no rows after {days[-1]}."
            yield Finding(FAIL, message, GAPS.code, self.tool, disposition=GAPS.disposition)
