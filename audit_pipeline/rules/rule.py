"""What a rule is."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args, get_type_hints

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.tool_plan import ToolEvent
from audit_pipeline.findings.finding import NOT_APPLICABLE, NOT_CHECKED, Finding
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.base import Section
from audit_pipeline.rules.kind import DEFAULT, Kind
from audit_pipeline.runs.evidence import Evidence, Missing, NotApplicable


class Thresholds(Section):
    """A rule's numbers. Each field has a default and a docstring, and audit.yaml can set it."""


@dataclass(frozen=True, kw_only=True)
class Rule:
    code: str
    name: str
    evidence: type[Evidence]
    check: Callable[..., Iterable[Finding]]
    """Each parameter is named after an attribute of `evidence`, or is `thresholds`.

    `d04_thresholds` gives it another rule's, where the two must agree.
    It runs only when none of them is Missing, except those whose annotation allows Missing.
    It may end with a PASS about the whole subject that says what it looked at: the runner keeps
    that line only when no FAIL or WARN was found.
    """
    kind: Kind | Callable[[Finding], Kind] = DEFAULT
    """How its findings are worded, grouped and fixed. A function, when they are of several kinds."""
    tool_types: tuple[str, ...] = ()
    """The types of tool that it applies to, when not all."""
    is_asked_of: Callable[[ToolEvent], bool] = lambda event: False
    """Whether the plan gives it work on an event. A gate that names no rules then closes if it cannot look."""
    with_earlier_days: Callable[[Sequence[Finding], Sequence[Finding], Period], list[Finding]] | None = None
    """For a gate: corrects the findings on a few days, given those on all days since the window's first."""

    # For `explain` and the rule reference. Numbers belong in the thresholds, not in this prose.
    summary: str
    why: str
    verdicts: str
    """When it fails, warns or is not checked."""
    bad_example: str
    good_example: str
    disposition: str
    """The next step after a FAIL or WARN that names none of its own."""

    def applies_to(self, tool_type: str) -> bool:
        return not self.tool_types or tool_type in self.tool_types

    def can_run_on(self, evidence: Evidence) -> bool:
        """Evidence made outside a project has only some of the pieces."""
        return all(hasattr(evidence, name) for name in self.parameters)

    def kind_of(self, finding: Finding) -> Kind:
        return self.kind if isinstance(self.kind, Kind) else self.kind(finding)

    @cached_property
    def parameters(self) -> dict[str, bool]:
        """The evidence that `check` takes, and whether it cannot do without."""
        return {
            name: Missing not in get_args(hint)
            for name, hint in get_type_hints(self.check).items()
            if name != "return" and name not in self.threshold_parameters
        }

    @cached_property
    def judges_events(self) -> bool:
        """It takes a tool's plan, and so can be narrowed to an event. A gate that names no rules runs it."""
        return self.evidence is ToolEvidence and bool({"plan", "optional_plan"} & self.parameters.keys())

    @property
    def is_monitor(self) -> bool:
        """It compares each day with the days before it."""
        return "series" in self.parameters

    @cached_property
    def threshold_parameters(self) -> dict[str, tuple[str, type[Thresholds]]]:
        """The rule's code and the model, for each parameter that takes thresholds."""
        return {
            name: (name.rpartition("_")[0].upper().replace("_", "-") or self.code, hint)
            for name, hint in get_type_hints(self.check).items()
            if name.endswith("thresholds")
        }

    @cached_property
    def thresholds(self) -> type[Thresholds]:
        model: type[Thresholds] = get_type_hints(self.check).get("thresholds", Thresholds)
        return model


def not_checked(missing: Missing, aspect: str = "") -> Finding:
    severity = NOT_APPLICABLE if isinstance(missing, NotApplicable) else NOT_CHECKED
    return Finding(severity, missing.reason, aspect=aspect, disposition=missing.remedy)
