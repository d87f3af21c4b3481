"""What decisions do to findings, and the findings about expired or unused decisions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from audit_pipeline.findings.decision_file import Decision
from audit_pipeline.findings.decision_sizes import AcceptedSizes, shares
from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, WARN, Finding, Severity
from audit_pipeline.findings.releases import rows_before
from audit_pipeline.project.calendar import Period
from audit_pipeline.wording import counted, listed, percent

EXPIRED, UNUSED = "DEC-01", "DEC-02"
VERSION_TAIL_PCT = 90
_OUTGROWN = "and this has reached"


@dataclass(frozen=True)
class Ceilings:
    """The sizes up to which decisions apply."""

    recent: Period
    minimum_sample: int
    accepted: Mapping[Decision, AcceptedSizes]
    """Of the decisions that have no `max_share`."""

    def objection(self, decision: Decision, finding: Finding) -> str:
        """That the finding is too large for the decision, or nothing."""
        if (limit := decision.max_share) is not None:
            over = [one for one in shares(finding, self.recent) if one.exceeds(limit, self.minimum_sample)]
            extent = f"holds up to {limit:g}%"
        elif accepted := self.accepted.get(decision, AcceptedSizes()).of(finding):
            sizes = shares(finding, self.recent, accepted.since)
            over = [one for one in sizes if one.has_outgrown(accepted.size)]
            extent = f"accepted {accepted.size}"
        else:
            return ""
        if not over:
            return ""
        largest = max(over, key=lambda size: size.value)
        return f"The decision by {decision.owner} {extent}, {_OUTGROWN} {largest}."


def apply_decisions(
    findings: Iterable[Finding], decisions: Sequence[Decision], today: date, ceilings: Ceilings | None = None
) -> list[Finding]:
    """The same findings in the same order. Only a FAIL or a WARN can change, and only once."""
    return [_decide(finding, decisions, today, ceilings) for finding in findings]


def covered_by(decision: Decision, findings: Iterable[Finding], today: date) -> list[Finding]:
    """The defects for which it holds, whatever their size."""
    covered = (one for one in findings if one.severity.is_defect and _covers(decision, one))
    return [one for one in covered if not _objection(decision, one, today)]


def has_outgrown_decision(finding: Finding) -> bool:
    return any(_OUTGROWN in note for note in finding.notes)


def is_about_a_decision(finding: Finding) -> bool:
    return finding.rule in (EXPIRED, UNUSED)


def check_decisions(findings: Sequence[Finding], decisions: Sequence[Decision], today: date) -> list[Finding]:
    """One finding for each decision that has expired, or that covers none of `findings`."""
    defects = [finding for finding in findings if finding.is_flagged]
    unchecked = [finding for finding in findings if finding.severity is NOT_CHECKED]
    reports = []
    for decision in decisions:
        covered = {finding.id for finding in defects if _covers(decision, finding)}
        if decision.expires < today:
            reports.append(_expired(decision, len(covered)))
        elif not covered and not any(_may_hide(decision, finding) for finding in unchecked):
            reports.append(_unused(decision))
    return list({report.id: report for report in reports}.values())


def _decide(
    finding: Finding, decisions: Sequence[Decision], today: date, ceilings: Ceilings | None
) -> Finding:
    if finding.citation or not finding.severity.is_defect:
        return finding
    covering = [decision for decision in decisions if _covers(decision, finding)]
    objections = [
        _objection(decision, finding, today) or (ceilings.objection(decision, finding) if ceilings else "")
        for decision in covering
    ]
    holding = [decision for decision, objection in zip(covering, objections, strict=True) if not objection]
    if not holding:
        return replace(finding, notes=(*finding.notes, *objections)) if objections else finding
    decision = max(holding, key=lambda decision: _downgrade(decision, finding).rank)
    severity = _downgrade(decision, finding)
    notes = [_version_tail(decision.fixed_in, finding)] if decision.fixed_in else []
    return replace(
        finding,
        severity=severity,
        downgraded_from=finding.severity if severity is not finding.severity else None,
        citation=_citation(decision),
        notes=(*finding.notes, *notes),
    )


def _covers(decision: Decision, finding: Finding) -> bool:
    # A broad exception for an event or a tool must not cover personal data.
    if finding.needs_named_decision and not (decision.rule or decision.finding):
        return False
    return all(
        _is_among(finding.id if key == "finding" else getattr(finding, key), values)
        for key, values in decision.scope().items()
    )


def _may_hide(decision: Decision, unchecked: Finding) -> bool:
    """Whether what could not be checked may hold a finding that the decision covers."""
    return all(
        _is_among(value, values)
        for key, values in decision.scope().items()
        if key != "finding" and (value := getattr(unchecked, key))
    )


def _is_among(value: str, values: tuple[str, ...]) -> bool:
    return any(wanted == "*" or wanted.casefold() == value.casefold() for wanted in values)


def _objection(decision: Decision, finding: Finding, today: date) -> str:
    """Why a decision that covers the finding does not hold, or nothing."""
    if decision.expires < today:
        return f"The decision by {decision.owner} expired on {decision.expires}."
    if decision.fixed_in is None:
        return ""
    if not (tally := finding.tally) or not any(tally.versions):
        return f"The decision by {decision.owner} rests on app versions, and these rows carry none."
    if 100 * rows_before(decision.fixed_in, tally.versions) < VERSION_TAIL_PCT * tally.total:
        tail = _version_tail(decision.fixed_in, finding)
        return f"{tail} The decision by {decision.owner} holds only from {VERSION_TAIL_PCT}%."
    return ""


def _version_tail(release: str, finding: Finding) -> str:
    assert finding.tally
    share = percent(rows_before(release, finding.tally.versions), finding.tally.total)
    return f"App versions older than {release}, the fixing release, send {share} of these rows."


def _downgrade(decision: Decision, finding: Finding) -> Severity:
    if decision.severity:
        return Severity(decision.severity)
    return WARN if decision.fixed_in or finding.severity is FAIL else INFO


def _citation(decision: Decision) -> str:
    release = f", fixed in {decision.fixed_in}" if decision.fixed_in else ""
    source = f"decisions.yaml, {decision.name}" if decision.name else "decisions.yaml"
    return f"{source}: {decision.reason} ({decision.owner}, until {decision.expires}{release})"


def _expired(decision: Decision, covered: int) -> Finding:
    effect = f"no longer covers {counted(covered, 'finding')}" if covered else "covers nothing"
    message = f"The decision on {_scope(decision)} expired on {decision.expires}, and {effect}."
    next_step = "Fix what it covered, or renew it with a new date." if covered else "Take it out of the file."
    return _about(decision, EXPIRED, WARN, message, next_step)


def _unused(decision: Decision) -> Finding:
    message = f"The decision on {_scope(decision)} covers no finding."
    next_step = "Take it out of the file if the defect is gone, or compare its scope with findings.csv."
    return _about(decision, UNUSED, INFO, message, next_step)


def _about(decision: Decision, rule: str, severity: Severity, message: str, next_step: str) -> Finding:
    return Finding(
        severity, message, rule=rule, aspect=_scope(decision), disposition=next_step, owner=decision.owner
    )


def _scope(decision: Decision) -> str:
    return ", ".join(f"{key} {listed(values)}" for key, values in decision.scope().items())
