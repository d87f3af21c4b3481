"""VAL-01: values keep to the plan's patterns and ranges."""

from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Inventory, PropertyStats
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan, ToolProperty
from audit_pipeline.findings.finding import NOT_APPLICABLE, NOT_CHECKED, PASS, Finding
from audit_pipeline.findings.tally import add_up
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.base import Percent
from audit_pipeline.project.plan.constraints import CONSTRAINTS, constraints_of
from audit_pipeline.rules.drift.shared import about, planned_properties, unchecked, values_unit
from audit_pipeline.rules.grading import by_policy, share
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule, Thresholds
from audit_pipeline.wording import counted, listed, out_of

MOST_EXAMPLES = 3
_WORDING = {kind: one.broken for kind, one in CONSTRAINTS.items()} | {"number": "not a number"}
_ANY_CONSTRAINT = listed((f"a `{kind}`" for kind in CONSTRAINTS), conjunction="or")


class Limits(Thresholds):
    fail_above_pct: Percent = 1
    """FAIL when more than this share of a property's values breaks its constraints."""


def check(
    counts: Inventory, plan: ToolPlan, period: Period, minimum_sample: int, thresholds: Limits
) -> Iterator[Finding]:
    if not any(constraints_of(prop.planned) for event in plan.with_traits for prop in event.properties):
        # A gate that names the rule must not open on a check that has nothing to look at.
        severity = NOT_CHECKED if period.kind == "gate" else NOT_APPLICABLE
        yield Finding(severity, f"The plan gives no property {_ANY_CONSTRAINT}.")
        return
    checked: list[str] = []
    unsupported: list[str] = []
    for event, stats, prop, found in planned_properties(plan, counts):
        if not (found.violations and constraints_of(prop.planned)):
            continue
        place = f"{prop.name} on {event.planned.name}"
        (unsupported if "unsupported" in found.violations else checked).append(place)
        if not (broken := add_up(found.violations[kind] for kind in _WORDING if kind in found.violations)):
            continue
        values, unit = sum(tally.total for tally in found.violations.values()), values_unit(prop, found)
        is_over = share(broken.total, values) > thresholds.fail_above_pct
        severity, remark = by_policy(prop.planned.policy, is_over, values, minimum_sample)
        yield about(event, prop)(
            severity,
            f"{prop.name} on {event.name} is invalid on {out_of(broken.total, values, unit)}: "
            f"{listed(_causes(prop, found))}.{remark}",
            affected=broken.total,
            unit=f"{unit}s",
            denominator=values,
            limit_pct=thresholds.fail_above_pct,
            tally=broken,
            base=stats.rows if unit == "row" else None,
        )

    yield from unchecked(plan, counts, constraints_of)
    if unsupported:
        message = f"The warehouse cannot run the pattern of {listed(unsupported)}."
        yield Finding(
            NOT_CHECKED, message, aspect="pattern", disposition="`audit-pipeline plan check` says why."
        )
    if checked:
        amount = counted(len(checked), "property", "properties")
        yield Finding(PASS, f"Every value keeps to its pattern and range in {amount}: {listed(checked, 3)}.")
    elif not unsupported:
        message = f"No property with {_ANY_CONSTRAINT} has a value to look at."
        yield Finding(NOT_CHECKED, message, disposition="See what D01, D07 and D08 report.")


def _causes(prop: ToolProperty, found: PropertyStats) -> Iterator[str]:
    arguments = constraints_of(prop.planned)
    for kind, wording in _WORDING.items():
        if tally := found.violations.get(kind):
            cause = f"{tally.total:,} {wording.format(arguments.get(kind))}"
            examples = sorted(found.examples.get(kind, ()))[:MOST_EXAMPLES]
            if examples and kind in ("min", "max"):
                cause += f" (such as {', '.join(examples)})"
            elif examples:
                cause += ' (shaped like "{}")'.format('" or "'.join(examples))
            yield cause


def _is_asked_of(event: ToolEvent) -> bool:
    """An optional property may rightly have no value to look at."""
    return any(
        p.planned.required and constraints_of(p.planned) and not p.unseen_because for p in event.properties
    )


RULE = Rule(
    code="VAL-01",
    name="Pattern or range broken",
    evidence=ToolEvidence,
    check=check,
    kind=Kind(
        defect=Defect.INVALID,
        brief="{property} is outside its pattern or range",
        brief_has_share=True,
        fix="Keep {properties} on {events} to the planned pattern and range",
        parts=("violations",),
    ),
    is_asked_of=_is_asked_of,
    summary="Each value matches its property's `pattern`, and lies between its `min` and `max`.",
    why="A malformed ID joins to nothing, and an impossible amount goes into every sum, with no error.",
    verdicts=(
        "FAIL above the threshold, or for any value under the policy `reject`. WARN for a smaller share or a "
        "low sample. Each entry of a list is a value. Missing values are D07's. Text is never quoted, only its "
        "shape, with A, a and 9 for letters and digits. N/A when the plan has no constraint."
    ),
    bad_example='order_id should match ^ORD-\\d{6}$, and 15% of rows say "draft-1".',
    good_example="stars is planned from 1 to 5, and some rows have each of the two.",
    disposition="Fix the code that builds the value, or widen the constraint if the value is legitimate.",
)
