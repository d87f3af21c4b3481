"""Tracks each defect from night to night, and decides which changes are worth an alert.

A defect is one case, whether the recent days or the frozen window show it. A case follows the last day
of data that has the defect, so it stays fixed during the weeks in which the window still shows it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from audit_pipeline.findings.decisions import has_outgrown_decision
from audit_pipeline.findings.finding import FAIL, WARN, Finding, Severity, Status
from audit_pipeline.project.calendar import ONE_DAY, Calendar

QUIET = timedelta(days=7)
"""After an alert, a defect that comes and goes at the same size is not alerted again for this long."""
FURTHER_GROWTH = 0.25
"""A rise that was alerted is alerted again when it takes this much more of the rows."""
FORGOTTEN_AFTER = timedelta(days=730)

Turn = Literal["new", "regressed", "worse", "fixed"]


@dataclass(frozen=True)
class Rise:
    """A run of days on which a defect's share was above its usual."""

    since: date
    last_day: date
    share: float


@dataclass(frozen=True)
class Observation:
    """What one audit saw of a defect."""

    finding: Finding
    last_day: date
    """The last day of data that has it."""
    is_worth_alerting: bool = True
    is_dated: bool = True
    """False for a defect without days, such as a setting. `last_day` is then the end of its period."""
    rise: Rise | None = None
    """One that the recent days show."""
    personal_kinds: tuple[str, ...] = ()
    """The kinds of personal value that its property holds, such as "email"."""
    earlier_kinds: tuple[str, ...] = ()
    """Those of them that the frozen window has."""
    story: str = ""
    """The key of related findings, such as a drop and the stop that follows it."""


@dataclass(frozen=True)
class Case:
    finding: Finding
    """As last seen, without its tallies and series."""
    last_day: date
    changed_on: date
    change: Status
    story: str = ""
    is_dated: bool = True
    is_fixed: bool = False
    relapses: int = 0
    known_as: Severity | None = None
    """The worst severity that was alerted since it last opened."""
    told_on: date | None = None
    """None for a warning that was only counted in the first summary."""
    rise: Rise | None = None
    """The latest that was alerted, with its share at the time."""
    personal_kinds: tuple[str, ...] = ()
    is_from_first_audit: bool = False
    """The first audit found it, and it has not changed since."""

    def is_new_rise(self, rise: Rise) -> bool:
        """Whether it began after the days that the last alert covered."""
        if self.rise:
            return rise.since > self.rise.last_day + ONE_DAY
        return self.told_on is None or rise.since >= self.told_on - ONE_DAY

    def changed(self, as_of: date, change: Status) -> "Case":
        return replace(self, changed_on=as_of, change=change, is_from_first_audit=False)

    def status(self, as_of: date) -> Status:
        if self.changed_on == as_of:
            return self.change
        return "fixed" if self.is_fixed else "ongoing"


@dataclass(frozen=True)
class Notice:
    turn: Turn
    finding: Finding


Cases = Mapping[str, Case]
"""By finding id."""
Confirm = Callable[[Case], str | None]
"""Says how the fix of a case is confirmed, or None while it is not."""


def advance(
    cases: Cases, observations: Iterable[Observation], confirm: Confirm, calendar: Calendar, *, is_first: bool
) -> tuple[Cases, list[Notice]]:
    """The cases after one more audit, and the notices to send. The same audit again changes nothing."""
    night = _Night(cases, calendar, is_first)
    for observation in sorted(observations, key=lambda one: (one.finding.severity.rank, one.finding.source)):
        night.observe(observation)
    for id, case in list(night.cases.items()):
        if not case.is_fixed and (proof := confirm(case)):
            night.close(night.cases[id], proof)
    return night.cases, night.notices


def changes(cases: Cases, as_of: date, *, is_first: bool = False) -> list[Finding]:
    """What became new, regressed or fixed on that night. A later audit leaves out what the first one found."""
    return [
        replace(case.finding, status=case.change)
        for case in cases.values()
        if case.changed_on == as_of and (is_first or not case.is_from_first_audit)
    ]


class _Night:
    def __init__(self, cases: Cases, calendar: Calendar, is_first: bool) -> None:
        self.as_of, self.window, self.is_first = calendar.as_of, calendar.window, is_first
        self.cases = {id: case for id, case in cases.items() if self.as_of - case.last_day < FORGOTTEN_AFTER}
        self.notices: list[Notice] = []
        self._stories: dict[str, set[str]] = {}
        for id, case in self.cases.items():
            self._stories.setdefault(case.story, set()).add(id)

    def observe(self, observation: Observation) -> None:
        finding = replace(observation.finding, tally=None, base=None, course=None)
        finding = replace(finding, band=finding.band and replace(finding.band, points={}))
        case = self.cases.get(finding.id)
        has_outgrown = bool(case and case.finding.citation) and has_outgrown_decision(finding)
        if case is None:
            case = Case(finding, observation.last_day, self.as_of, "new", observation.story)
            case = replace(case, is_from_first_audit=self.is_first)
            self._stories.setdefault(case.story, set()).add(finding.id)
        elif self._has_relapsed(case, observation):
            relapses = case.relapses + 1
            case = Case(finding, observation.last_day, self.as_of, "regressed", case.story, relapses=relapses)
        elif case.is_fixed:
            return
        else:
            case = replace(case, finding=finding, last_day=max(case.last_day, observation.last_day))
        case = replace(case, is_dated=observation.is_dated)
        self.cases[finding.id] = (
            self._notify(case, observation, has_outgrown) if observation.is_worth_alerting else case
        )

    def close(self, case: Case, proof: str) -> None:
        if case.changed_on == self.as_of:  # found and fixed in the same audit
            self.cases[case.finding.id] = replace(case, is_fixed=True)
            return
        finding = replace(case.finding, still_happening=False, notes=(proof,))
        self.cases[finding.id] = replace(case, finding=finding, is_fixed=True).changed(self.as_of, "fixed")
        if not (case.known_as and case.told_on):
            return
        # Alert once per group of related cases: the most severe, then the latest.
        alerted = [other for other in self._related(case) if other.told_on]
        if all(case.known_as is FAIL and other.known_as is WARN for other in alerted):
            self.notices.append(Notice("fixed", replace(finding, severity=case.known_as)))
            self.cases |= {other.finding.id: replace(other, told_on=None) for other in alerted}

    def _has_relapsed(self, case: Case, observation: Observation) -> bool:
        if case.is_fixed:
            return observation.last_day > case.last_day
        # A rare event can take months to confirm a fix. A whole window without the defect will do here.
        since = observation.finding.since
        return since is not None and since - case.last_day > ONE_DAY * len(self.window)

    def _notify(self, case: Case, observation: Observation, has_outgrown: bool) -> Case:
        severity, since, rise = case.finding.severity, case.finding.since, observation.rise
        known_kinds, kinds = case.personal_kinds or observation.earlier_kinds, observation.personal_kinds
        case = replace(case, personal_kinds=tuple(sorted({*case.personal_kinds, *kinds})))
        opening: Turn = "regressed" if case.relapses else "new"
        if self.is_first:
            self.notices.append(Notice("new", case.finding))
            return replace(
                case, known_as=severity, told_on=self.as_of if severity is FAIL else None, rise=rise
            )
        if case.changed_on == self.as_of and case.known_as is None:
            return self._announce(case, opening, rise)
        grown = case.changed(self.as_of, "regressed")
        if has_outgrown:  # always alerted, because people relied on the decision
            return replace(self._announce(grown, "worse", rise), known_as=severity)
        is_worse = severity is FAIL and case.known_as is not FAIL
        has_just_grown = since is not None and self.as_of - since <= QUIET
        if case.known_as is None and (is_worse or has_just_grown):  # it was too small for an alert
            return self._announce(grown, opening, rise)
        if is_worse or set(kinds) - set(known_kinds) or (rise and self._has_grown(case, rise)):
            return self._announce(grown, "worse", rise)
        if rise and not case.is_new_rise(rise):
            return replace(case, rise=replace(case.rise or rise, last_day=rise.last_day))
        return case

    def _has_grown(self, case: Case, rise: Rise) -> bool:
        if not case.rise:
            return case.is_new_rise(rise)
        is_recently_alerted = case.told_on is not None and self.as_of - case.told_on < QUIET
        is_lost_day = case.finding.unit == "days" and case.finding.severity is FAIL
        is_due = case.is_new_rise(rise) and (is_lost_day or not is_recently_alerted)
        return is_due or rise.share >= case.rise.share + FURTHER_GROWTH

    def _announce(self, case: Case, turn: Turn, rise: Rise | None) -> Case:
        """A case that opens is not alerted when a related one, at least as bad, just was."""
        severity = case.finding.severity
        is_covered = turn != "worse" and any(
            other.told_on
            and self.as_of - other.told_on < QUIET
            and other.last_day >= case.last_day - ONE_DAY
            and (other.told_on, other.finding.rule) != (self.as_of, case.finding.rule)  # one message has both
            and (other.known_as is FAIL or severity is WARN)
            and set(case.personal_kinds) <= set(other.personal_kinds)
            for other in self._related(case)
        )
        if not is_covered:
            self.notices.append(Notice(turn, case.finding))
        known_as = FAIL if case.known_as is FAIL else severity
        return replace(case, known_as=known_as, told_on=self.as_of, rise=rise or case.rise)

    def _related(self, case: Case) -> list[Case]:
        """The related open cases whose source is this one's, or all sources."""
        ids = self._stories[case.story] - {case.finding.id} if case.story else ()
        others = (self.cases[id] for id in ids)
        return [one for one in others if not one.is_fixed and one.finding.source in ("", case.finding.source)]
