"""The finding: one line of findings.csv."""

import builtins
import hashlib
import json
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import Literal

from audit_pipeline.findings.band import Band
from audit_pipeline.findings.tally import Course, Tally


class Severity(StrEnum):
    """From worst to best."""

    FAIL = "FAIL"
    WARN = "WARN"
    NOT_CHECKED = "NOT CHECKED"
    INFO = "INFO"
    NOT_APPLICABLE = "N/A"
    PASS = "PASS"

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def is_defect(self) -> bool:
        return self in (Severity.FAIL, Severity.WARN)


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}
FAIL, WARN, NOT_CHECKED, INFO, NOT_APPLICABLE, PASS = Severity

Status = Literal["new", "ongoing", "fixed", "regressed"]


@dataclass(frozen=True, slots=True)
class Finding:
    severity: Severity
    message: str

    # The subject. The runner fills in `rule` and `tool`.
    rule: str = ""
    tool: str = ""
    event: str = ""
    property: str = ""
    source: str = ""
    aspect: str = ""
    """Tells apart findings of one rule on one subject, such as D12's ratio and its duplicates."""
    needs_named_decision: bool = False
    """Only a decision that names its rule or its id covers it. The runner sets this."""

    affected: float | None = None
    unit: str = ""
    denominator: float | None = None
    ratio: float | None = None
    """D12: the tool's count divided by the system of record's."""
    limit_pct: float | None = None
    """The share from which it fails, where a low sample can hold it at WARN. A gate asks if that is chance."""
    last_seen: date | None = None
    disposition: str = ""
    """The next step. The runner gives a FAIL or WARN the rule's own when this is empty."""
    priority: bool = False
    """The rule singles it out, as D02 does a busy orphan."""
    tally: Tally | None = None
    """The rows that have the defect."""
    base: Tally | None = None
    """The rows that they are a share of; for a stop, the rows that did arrive."""
    band: Band | None = None
    """A monitor's series. The monitor also sets `since` and `still_happening`."""

    # Added after the rules, from the plan, the days, the decisions and the history.
    tier: int | None = None
    is_money_or_key: bool = False
    """Its property is the event's amount or occurrence key."""
    owner: str = ""
    consumers: tuple[str, ...] = ()
    since: date | None = None
    still_happening: bool | None = None
    course: Course | None = None
    notes: tuple[str, ...] = ()
    """What the data says of the cause, a sentence each."""
    citation: str = ""
    downgraded_from: Severity | None = None
    status: Status | None = None

    def counting(self, tally: Tally, base: Tally, unit: str = "rows") -> "Finding":
        """With the figures of a defect that `tally` has, out of `base`."""
        return replace(self, affected=tally.total, unit=unit, denominator=base.total, tally=tally, base=base)

    @builtins.property
    def id(self) -> str:
        subject = [self.rule, self.tool, self.event, self.property, self.source, self.aspect]
        return hashlib.sha256(json.dumps(subject).encode()).hexdigest()[:12]

    @builtins.property
    def dotted_name(self) -> str:
        """Such as `purchase.value`. Empty for a finding about a whole tool."""
        return ".".join(filter(None, (self.event, self.property)))

    @builtins.property
    def is_flagged(self) -> bool:
        """A FAIL or a WARN, even one that a decision has lowered."""
        return (self.downgraded_from or self.severity).is_defect

    @builtins.property
    def was_checked(self) -> bool:
        return self.severity not in (NOT_CHECKED, NOT_APPLICABLE)

    @builtins.property
    def is_past(self) -> bool:
        """The window holds a defect for weeks after it ends."""
        return self.status == "fixed" or self.still_happening is False

    @builtins.property
    def share_pct(self) -> float | None:
        if self.affected is None or not self.denominator:
            return None
        return 100 * self.affected / self.denominator
