"""The tools and outputs that the history has cases of, followed through a change of key."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.history import Cases
from audit_pipeline.project.config.root import Config

GRACE = timedelta(days=7)
"""The cases of a subject that left audit.yaml wait this long for it to come back."""


@dataclass(frozen=True)
class Subject:
    last_audited: date
    type: str = ""
    place: str = ""
    """A digest of where a tool's data is."""
    former_keys: tuple[str, ...] = ()
    """Oldest first."""


Subjects = Mapping[str, Subject]
"""By key in audit.yaml."""


def configured(config: Config, folder: Path, as_of: date, findings: Iterable[Finding]) -> dict[str, Subject]:
    """Ad platforms and CRMs are known by their findings, of which every rule has at least one."""
    subjects = {finding.tool: Subject(as_of) for finding in findings if finding.tool}
    subjects |= {key: Subject(as_of, "output") for key in config.outputs}
    for key, tool in config.tools.items():
        # Not the warehouse's key or the project's folder, which can change while the data stays.
        files = [str(path).removeprefix(str(folder)) for path in (*tool.files, tool.listing or "")]
        place = repr((files, tool.dataset, tool.datasets, tool.table, tool.exclude.model_dump()))
        subjects[key] = Subject(as_of, tool.type, hashlib.sha256(place.encode()).hexdigest()[:12])
    return subjects


def renames(before: Subjects, now: Subjects, cases: Cases, findings: Iterable[Finding]) -> dict[str, str]:
    """The new key by the old: a key that came as another went, with its place or most of its defects."""
    defects = {finding.id for finding in findings if finding.is_flagged}
    scores = []
    for old in before.keys() - now.keys():
        still_open = [one.finding for one in cases.values() if one.finding.tool == old and not one.is_fixed]
        for new in now.keys() - before.keys():
            if before[old].type in ("", now[new].type):
                has_same_place = bool(now[new].place) and before[old].place == now[new].place
                shared = sum(replace(finding, tool=new).id in defects for finding in still_open)
                if has_same_place or 2 * shared > len(still_open):
                    scores.append((has_same_place, shared, old, new))
    found: dict[str, str] = {}
    for *_, old, new in sorted(scores, reverse=True):
        if old not in found and new not in found.values():
            found[old] = new
    return found


def carried_over(before: Subjects, now: Subjects, renamed: Mapping[str, str]) -> dict[str, Subject]:
    """The present subjects with their former keys, and those that left less than GRACE ago."""
    former = {key: subject.former_keys for key, subject in before.items()}
    former |= {new: (*former[old], old) for old, new in renamed.items()}
    as_of = max((subject.last_audited for subject in now.values()), default=date.min)
    absent = {
        key: one for key, one in before.items() if key not in renamed and as_of - one.last_audited < GRACE
    }
    return absent | {
        key: replace(subject, former_keys=tuple(old for old in former.get(key, ()) if old not in now))
        for key, subject in now.items()
    }
