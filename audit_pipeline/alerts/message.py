"""An alert as neutral blocks of plain text, short enough for every destination."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from audit_pipeline.findings.finding import FAIL, WARN, Finding
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.history import Notice, Turn
from audit_pipeline.findings.result import GateSummary
from audit_pipeline.rules.classify import is_channel, kind_of, stops_by_drop
from audit_pipeline.rules.commands import commands_for
from audit_pipeline.rules.cost import cost_order, is_urgent
from audit_pipeline.wording import USUAL_CONFIG, counted, gist, listed, moment, sentences

MOST_BLOCKS, MOST_REASONS, MOST_COMMANDS = 8, 3, 3
TITLE_BYTES, HEADING_BYTES, LINE_BYTES, COMMANDS_BYTES = 140, 200, 450, 500
"""Slack takes 150 characters in a header. Teams takes 28 KB in all, and these sizes stay below it."""

_LABELS: dict[Turn, str] = {"regressed": "Back again", "new": "New", "worse": "Worse", "fixed": "Fixed"}


@dataclass(frozen=True)
class Block:
    kind: str
    """A finding's turn, or gate_closed, gate_opened, audit_failed, audit_recovered or test."""
    heading: str
    lines: tuple[str, ...]
    findings: tuple[Finding, ...] = ()
    commands: tuple[str, ...] = ()


@dataclass(frozen=True)
class Message:
    title: str
    blocks: tuple[Block, ...]
    footer: tuple[str, ...] = ()
    report_url: str = ""


def compose(
    name: str,
    *,
    notices: Sequence[Notice] = (),
    is_first: bool = False,
    faults: Sequence[str] = (),
    recovered: Sequence[str] = (),
    has_older_faults: bool = False,
    scope: str = "",
    closed: Sequence[GateSummary] = (),
    reopened: Sequence[GateSummary] = (),
    still_closed: Sequence[GateSummary] = (),
    report: str = "",
    config: Path = USUAL_CONFIG,
) -> Message:
    """`scope` says what the audit looked at. `report` is an address, or the path of a file."""
    groups = _grouped(notices)
    entries = [
        *map(_closed_block, closed),
        *(_block("audit_failed", "The audit could not check everything", [fault]) for fault in faults),
        *(
            _block("audit_recovered", "The audit no longer meets this fault", [f"It was: {fault}", scope])
            for fault in recovered
        ),
        *(
            _block("gate_opened", f"Gate open again · {gate.output}", [gate.effect, *gate.grounds[:1]])
            for gate in reopened
        ),
    ]
    blocks = [*entries, *(_finding_block(group, is_first, config) for group in groups[:MOST_BLOCKS])][
        :MOST_BLOCKS
    ]
    footer = []
    if hidden := len(entries) + len(groups) - len(blocks):
        footer.append(f"And {hidden:,} more in the report.")
    if is_first:
        footer.append("From now on, only changes are sent.")
    is_link = report.lower().startswith(("http://", "https://"))
    if report and not is_link:
        footer.append(f"Report: {report}")
    parts = [
        *_gate_states(closed),
        _fault_state(bool(faults), bool(recovered), has_older_faults),
        _summary(groups, is_first),
        *_gate_states(still_closed, "still "),
        f"the gate of {listed((gate.output for gate in reopened), 2)} is open again" if reopened else "",
    ]
    summary = ", ".join(filter(None, parts))
    return Message(
        _fitted(f"{_fitted(name, 50)}: {summary}", TITLE_BYTES),
        tuple(blocks),
        tuple(_fitted(line, LINE_BYTES) for line in footer),
        report if is_link else "",
    )


def compose_test(name: str, output: str, approved_by: str) -> Message:
    lines = [
        f"{approved_by} approved a drill of {output}. This message shows that its alerts arrive here.",
        "It says nothing about your data, and there is nothing to do.",
    ]
    title = _fitted(f"TEST, {_fitted(name, 50)}: a drill of {output}", TITLE_BYTES)
    return Message(title, (_block("test", "This is only a test", lines),))


def _gate_states(gates: Sequence[GateSummary], still: str = "") -> list[str]:
    """A dashboard's gate marks it stale, and stops no sync."""
    states = []
    for label, state in (("closed", "held back"), ("stale", "stale")):
        if names := [gate.output for gate in gates if gate.label == label]:
            states.append(f"{listed(names, 2)} {'is' if len(names) == 1 else 'are'} {still}{state}")
    return states


def _closed_block(gate: GateSummary) -> Block:
    reasons, rest = gate.reasons[:MOST_REASONS], len(gate.reasons[MOST_REASONS:])
    facts = (
        f"And {counted(rest, 'more reason')}." if rest else "",
        gate.effect,
        f"Last sent at {moment(gate.last_sent)}." if gate.last_sent else "",
        f"Owner: {gate.owner}." if gate.owner else "",
    )
    heading = f"{'Dashboard stale' if gate.label == 'stale' else 'Gate closed'} · {gate.output}"
    return _block("gate_closed", heading, [*reasons, " ".join(facts)])


def _grouped(notices: Sequence[Notice]) -> list[list[Notice]]:
    """Findings with one fix share an entry. The most pressing comes first."""
    groups: dict[object, list[Notice]] = {}
    by_subject: dict[object, list[Notice]] = {}
    stops = stops_by_drop([notice.finding for notice in notices])
    for notice in sorted(notices, key=_urgency):
        finding = stops.get(notice.finding.id, notice.finding)
        name = (finding.event, finding.property, finding.aspect) if finding.event else finding.id
        subject = notice.turn, finding.rule, name
        if subject not in by_subject:
            key = notice.turn, finding.rule, _shared_fields(finding) or name
            by_subject[subject] = groups.setdefault(key, [])
        by_subject[subject].append(notice)
    return list(groups.values())


def _shared_fields(finding: Finding) -> tuple[object, ...]:
    """Equal for those of a rule's findings on several subjects that one sentence can describe."""
    kind = kind_of(finding)
    fields = kind.alert_by or (("property", "aspect") if kind.is_shared_property else ())
    return tuple(getattr(finding, field) for field in fields)


def _urgency(notice: Notice) -> tuple[object, ...]:
    finding = notice.finding
    return (
        notice.turn == "fixed",
        not is_urgent(finding),
        finding.severity.rank,
        cost_order(finding),
        finding.id,
    )


def _fault_state(has_new: bool, has_ended: bool, has_older: bool) -> str:
    if has_new or not has_ended:
        return "the audit could not run in full" if has_new else ""
    return "one fault is over, but not all" if has_older else "the audit has recovered"


def _summary(groups: list[list[Notice]], is_first: bool) -> str:
    if is_first:
        severities = Counter(notice.finding.severity for group in groups for notice in group)
        found = f"{counted(severities[FAIL], 'failure')} and {counted(severities[WARN], 'warning')}"
        return f"first audit, {found} to look at"
    turns = Counter(group[0].turn for group in groups)
    return ", ".join(f"{turns[turn]:,} {label.lower()}" for turn, label in _LABELS.items() if turns[turn])


def _finding_block(group: list[Notice], is_first: bool, config: Path) -> Block:
    turn, finding = group[0].turn, group[0].finding
    findings = tuple(notice.finding for notice in group)
    label = _LABELS[turn] if turn == "fixed" else f"{'' if is_first else _LABELS[turn]} {finding.severity}"
    subjects = list(dict.fromkeys(one.dotted_name for one in findings))
    subject = listed(subjects, 2) if subjects[0] else ""
    also = f" The same goes for {listed(filter(None, subjects[1:]), 5)}." if any(subjects[1:]) else ""
    places = listed(dict.fromkeys(f"{one.tool} {one.source}".strip() for one in findings), 4)
    heading = " · ".join(part for part in (label, finding.rule, subject, places) if part)
    if turn == "fixed":
        return _block(turn, heading, [*finding.notes, f"When last seen: {finding.message}{also}"], findings)
    next_step = f"Next: {finding.disposition}" if finding.disposition else ""
    message = gist(finding.message) if is_channel(finding) else finding.message
    lines = [message + also, " ".join(finding.notes), _facts(finding), next_step]
    return replace(_block(turn, heading, lines, findings), commands=_commands(findings, config))


def _commands(findings: Sequence[Finding], config: Path) -> tuple[str, ...]:
    """One subject's, or the likeliest of each of several. A command is whole or left out."""
    subjects = list(grouped(findings, lambda one: one.dotted_name).values())[:MOST_COMMANDS]
    offered = [commands_for(first, config, others) for first, *others in subjects]
    lines = [one.line for found in offered for one in (found if len(offered) == 1 else found[:1])]
    sizes = accumulate(len(json.dumps(line)) for line in lines)
    return tuple(line for line, size in zip(lines, sizes, strict=True) if size <= COMMANDS_BYTES)


def _facts(finding: Finding) -> str:
    return sentences(
        f"Since {finding.since}." if finding.since else "",
        "It is no longer happening." if finding.still_happening is False else "",
        f"Owner: {finding.owner}." if finding.owner else "",
        f"Used by {listed(finding.consumers, 4)}." if finding.consumers else "",
    )


def _block(kind: str, heading: str, lines: Sequence[str], findings: tuple[Finding, ...] = ()) -> Block:
    fitted = tuple(_fitted(line, LINE_BYTES) for line in lines if line)
    return Block(kind, _fitted(heading, HEADING_BYTES), fitted, findings)


def _fitted(text: str, most_bytes: int) -> str:
    """One line of printable characters, measured as JSON holds it."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    sizes = accumulate(len(letter.encode()) + (letter in '"\\') for letter in line)
    kept = sum(size <= most_bytes for size in sizes)
    return line if kept == len(line) else f"{line[:kept]}…"
