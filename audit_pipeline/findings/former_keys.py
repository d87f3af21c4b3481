"""Lets a decision, and the sizes that it accepted, go on covering a tool whose key has changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from audit_pipeline.findings.decision_file import Decision
from audit_pipeline.findings.finding import Finding


@dataclass(frozen=True)
class FormerKeys:
    by_key: Mapping[str, tuple[str, ...]]
    """Oldest first, by the present key."""

    def first(self, finding: Finding) -> Finding:
        """Under its tool's first key, which is how accepted sizes are stored."""
        return replace(finding, tool=keys[0]) if (keys := self.by_key.get(finding.tool)) else finding

    def reworded(self, decision: Decision, findings: Sequence[Finding]) -> Decision:
        """In the keys and ids that `findings` have, whichever of a tool's keys it was written with."""
        tools: dict[str, str] = {}
        ids: dict[str, str] = {}
        for key, former in self.by_key.items():
            names = (*former, key)
            for finding in (one for one in findings if one.tool in names):
                tools |= {name.casefold(): finding.tool for name in names}
                if decision.finding:
                    ids |= {replace(finding, tool=name).id: finding.id for name in names}
        scope = {
            "tool": tuple(tools.get(name.casefold(), name) for name in decision.tool),
            "finding": tuple(ids.get(id, id) for id in decision.finding),
        }
        return decision.model_copy(update=scope)
