"""`accept`: a decision for one finding of the latest audit, up to its present size."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path

import yaml

from audit_pipeline.errors import InputError, refusal
from audit_pipeline.findings.audits import AuditFindings
from audit_pipeline.findings.decision_editor import Entry, as_yaml, with_decision
from audit_pipeline.findings.decision_file import SCOPE_KEYS, Decision, load_decisions
from audit_pipeline.findings.decision_sizes import Accepted
from audit_pipeline.findings.decisions import apply_decisions, covered_by, is_about_a_decision
from audit_pipeline.findings.finding import Finding
from audit_pipeline.project.calendar import ONE_DAY
from audit_pipeline.project.project import Project
from audit_pipeline.runs.decisions import accept_present_size
from audit_pipeline.runs.run import Run
from audit_pipeline.storage.editing import replace_files, trial_copies
from audit_pipeline.wording import did_you_mean


@dataclass(frozen=True)
class Found:
    audit: AuditFindings
    findings: list[Finding]
    """As the rule made them, in the window and in the recent days. The worst comes first."""

    @property
    def first_day(self) -> date:
        """Of the audits that a decision could apply to. An audit of old data keeps its own date."""
        is_look_back = self.audit.as_of < self.audit.finished_at.date() - ONE_DAY
        return self.audit.as_of if is_look_back else max(self.audit.as_of, datetime.now(UTC).date())


def find(audits: list[AuditFindings], finding_id: str) -> Found:
    """Raises InputError unless the latest audit has it, as something that can be accepted."""
    wanted = finding_id.strip().lower()
    known: list[Finding] = []
    for audit in audits:
        known += [*audit.findings, *audit.recent]
        if flagged := [one for one in known if one.id == wanted and one.is_flagged]:
            if is_about_a_decision(flagged[0]):
                raise refusal(
                    "", f"{wanted} is about a decision. Accept the finding itself, or edit the file."
                )
            undecided = [
                replace(one, severity=one.downgraded_from or one.severity, citation="") for one in flagged
            ]
            return Found(audit, sorted(undecided, key=lambda one: one.severity.rank))
    if same := [one for one in known if one.id == wanted]:
        raise refusal("", f"{wanted} is {same[0].severity}, and only a FAIL or a WARN can be accepted.")
    hint = did_you_mean(wanted, (one.id for one in known if one.is_flagged))
    raise refusal("", f'The audit of {audits[0].as_of} has no finding "{wanted[:40]}".{hint}')


def accept(project: Project, found: Found, by: str, reason: str, until: date, *, mute: bool) -> list[str]:
    """Returns the lines that say what changed."""
    finding, path = found.findings[0], project.config.decisions or project.folder / "decisions.yaml"
    terms = {"owner": by, "reason": reason, "expires": until, **({"severity": "INFO"} if mute else {})}
    with project.state.lock("editing"):
        before = list(load_decisions(path)) if path.exists() else []
        index = next((at for at, one in enumerate(before) if _is_renewable(one, finding)), None)
        if index is None:
            entry = _scope(finding) | terms
            decision = Decision.model_validate(entry)
            after = [*before, decision]
        else:
            entry, decision = terms, before[index].model_copy(update=terms)
            after = [*before[:index], decision, *before[index + 1 :]]
        contents = {path: _edited(path, entry, index, after)} if after != before else {}
        # First, so that no audit finds the decision without its size.
        config = project.config.model_copy(update={"decisions": path})
        run = Run(replace(project, config=config), found.audit.calendar(project.config.window), "accept")
        size = accept_present_size(run, decision, [*found.audit.findings, *found.audit.recent], finding.id)
        replace_files(contents)
    verb = "Added to" if index is None else "Renewed in" if contents else "Already in"
    shown = as_yaml({"finding": finding.id} | entry).splitlines()
    lines = ["", f"{verb} {path}:", *(f"  {line}" for line in shown)]
    return [*lines, *_effects(project, found, after, size)]


def _is_renewable(decision: Decision, finding: Finding) -> bool:
    """A decision with limits of its own is someone's work, and is left as it is."""
    is_plain = decision.finding == (finding.id,) and decision.max_share is None and not decision.fixed_in
    return is_plain and bool(covered_by(decision, [finding], date.min))


def _scope(finding: Finding) -> dict[str, object]:
    """The id decides. The rest tells a reader what it stands for."""
    names = {key: finding.id if key == "finding" else getattr(finding, key) for key in SCOPE_KEYS}
    return {key: name for key, name in names.items() if name and name.isprintable() and name == name.strip()}


def _edited(path: Path, entry: Entry, index: int | None, expected: list[Decision]) -> bytes:
    """An alias, say, could carry the change into other decisions, so the result is read first."""
    with suppress(InputError, yaml.YAMLError):
        content = with_decision(path, entry, index)
        with trial_copies({path: content}) as trials:
            if list(load_decisions(trials[path])) == expected:
                return content
    raise refusal(path, "is written in a way that cannot be edited safely. Edit it by hand")


def _effects(
    project: Project, found: Found, decisions: list[Decision], accepted: Accepted | None
) -> list[str]:
    finding = found.findings[0]
    severity = apply_decisions([finding], decisions, found.first_day)[0].severity
    lines = [f"From the next audit this {finding.severity} is {severity}, and sends no alert."]
    if accepted:
        when = " in the recent days" if 100 * accepted.size.value > (finding.share_pct or 0) + 0.01 else ""
        lines.append(
            f"Its size is {accepted.size}{when}. If it grows well past that, it is a {finding.severity} again."
        )
    else:
        lines.append("It has no share, so the decision holds whatever its size.")
    if project.config.outputs:  # a WARN on a low sample can close a gate too
        lines.append("Gates apply decisions too, so a sync that it held back may now go ahead.")
    for one in decisions:
        if one.expires < found.first_day and covered_by(one, [finding], date.min):
            lines.append(
                f"The decision by {one.owner} that expired on {one.expires} is reported until you remove it."
            )
    return lines
