"""D10: values have the planned type."""

from collections import Counter
from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Inventory, PropertyStats
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan, ToolProperty
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.project.config.base import Percent
from audit_pipeline.project.plan.value_types import FAMILIES
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.drift.shared import about, planned_properties, unchecked
from audit_pipeline.rules.grading import by_sample, share
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.wording import counted, listed, out_of

_NUMBERS_AS_TEXT = ("numeric_string", "zero_one_string")


class Limits(Thresholds):
    fail_pct: Percent = 1
    """FAIL when this share of a property's values, or more, has another type."""


def check(
    counts: Inventory, plan: ToolPlan, vendor: Vendor, minimum_sample: int, thresholds: Limits
) -> Iterator[Finding]:
    typed = untyped = 0
    for event, stats, prop, found in planned_properties(plan, counts):
        if prop.planned.type is None:
            if prop.key not in vendor.any_type_keys:
                untyped += bool(found.present)
                yield from _inconsistent(event, prop, found)
            continue
        typed += bool(found.present)
        if found.types.keys() <= prop.accepted_types:
            continue
        wrong = {name: rows for name, rows in found.present_types.items() if name not in prop.accepted_types}
        if not (affected := sum(wrong.values())):
            continue
        severity, remark = WARN, ""
        is_column = vendor.has_typed_columns and prop.carrier is None
        if is_column:
            severity, remark = FAIL if prop.planned.role else WARN, " The whole column has that type."
        elif prop.planned.role and event.is_tier_1:
            severity = FAIL
        elif share(affected, found.present) >= thresholds.fail_pct:
            severity, remark = by_sample(found.present, minimum_sample)
        if vendor.type == "ga4" and prop.planned.type == "string" and "integer" in wrong:
            remark += " GA4 may itself store digits as a number; if so, record a decision."
        commonest = sorted(wrong, key=wrong.__getitem__)[::-1]
        causes = listed(dict.fromkeys(_cause(prop, name) for name in commonest))
        yield about(event, prop)(
            severity,
            f"{prop.name} on {event.name} is planned as {prop.planned.type}, and "
            f"{out_of(affected, found.present, 'value')} are not: {causes}.{remark}",
            affected=affected,
            denominator=found.present,
            limit_pct=None if is_column else thresholds.fail_pct,
            tally=found.mismatched,
            base=stats.rows if prop.carrier is None else None,
        )

    yield from unchecked(plan, counts, lambda planned: planned.type)
    looked = [f"{counted(typed, 'property', 'properties')} of the planned type"] if typed else []
    looked += [f"{counted(untyped, 'untyped property', 'untyped properties')} of one type"] if untyped else []
    if looked:
        level = ", by the types of their columns" if vendor.has_typed_columns else ""
        yield Finding(PASS, f"Found {' and '.join(looked)}{level}.")
    else:
        yield Finding(NOT_CHECKED, "No planned property has a value to look at.")


def _cause(prop: ToolProperty, observed: str) -> str:
    wanted, family = prop.planned.type, FAMILIES[observed]
    if wanted in ("integer", "number") and observed in _NUMBERS_AS_TEXT:
        return "numbers sent as text"
    if wanted == "boolean" and family == "text":
        return "booleans sent as text"
    if wanted == "string" and family == "number":
        return "IDs sent as numbers" if prop.planned.role == "identifier" else "text sent as numbers"
    if wanted == "integer" and observed == "number":
        return "decimals in an integer field"
    if wanted == "timestamp" and family == "number":
        return "an epoch number where an ISO timestamp is planned"
    return family if family == "text" else f"{family}s"


def _inconsistent(event: ToolEvent, prop: ToolProperty, found: PropertyStats) -> Iterator[Finding]:
    families: Counter[str] = Counter()
    for name, rows in found.present_types.items():
        families[FAMILIES[name]] += rows
    if len(families) > 1:
        mix = listed(f"{family} on {counted(rows, 'row')}" for family, rows in families.most_common())
        yield about(event, prop)(
            WARN,
            f"{prop.name} on {event.name} has no planned type, and is {mix}.",
            affected=found.present - max(families.values()),
            denominator=found.present,
            disposition="Give it a type in the plan, and send only that.",
        )


RULE = Rule(
    code="D10",
    name="Type mismatch",
    evidence=ToolEvidence,
    check=check,
    kind=Kind(
        defect=Defect.INVALID,
        brief="{property} has the wrong type",
        brief_has_share=True,
        fix="Send {properties} on {events} with the planned type",
        parts=("types",),
    ),
    summary="Each planned property's values have its planned type, or at least one type.",
    why="Typed destinations drop or coerce the other values, which biases sums without any error.",
    verdicts=(
        "FAIL from the threshold up, and for any mismatch on an identifier or money property of a tier 1 "
        "event. Where a tool has typed columns, FAIL for identifiers and money, and WARN otherwise. WARN for "
        "a smaller share, a low sample, or mixed types on an untyped property. Missing values are D07's."
    ),
    bad_example='value is planned as a number, and the tag sends "19.99".',
    good_example="value is 20 on some rows and 19.99 on others.",
    disposition="Fix the implementation: find the code or tag that builds the value. Quotes in a tag make text.",
)
