"""Which defects cost most, so that the report and the alerts lead with the same ones."""

from audit_pipeline.findings.finding import Finding
from audit_pipeline.rules.classify import is_channel, is_shortfall, is_worth_alerting, kind_of
from audit_pipeline.rules.kind import Defect

_DEFAULT_TIER = 2


def is_costly(finding: Finding) -> bool:
    """A tier 1 event's money, key or count is wrong now, on more than a few stray rows."""
    is_count = is_shortfall(finding) or kind_of(finding).defect in (Defect.EXCESS, Defect.SPIKE)
    is_tier_1 = finding.tier == 1 and not is_channel(finding)
    is_current = is_worth_alerting(finding) and not finding.is_past
    return is_tier_1 and (finding.is_money_or_key or is_count) and is_current


def cost_order(finding: Finding) -> tuple[float, ...]:
    """Sorts the costliest first. Counts of items and of sessions are large, and say little about cost."""
    kind = kind_of(finding)
    return (
        not is_costly(finding),
        1 if kind.is_personal else finding.tier or _DEFAULT_TIER,
        not finding.priority,
        kind.is_channel,
        finding.unit == "items" or finding.aspect == "item",
        kind.defect is not Defect.STOPPED,  # a stop counts one event, and loses every row
        -(finding.affected or 0),
    )


def is_urgent(finding: Finding) -> bool:
    """It leads whatever its severity, since a small shop's sample can hold lost revenue at WARN."""
    return is_costly(finding) or (kind_of(finding).is_personal and not finding.is_past)
