"""D15: GA4's reports can use every planned parameter."""

from collections import defaultdict
from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Inventory
from audit_pipeline.events.inventory.wanted import is_entity_id
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan, ToolProperty
from audit_pipeline.findings.finding import FAIL, NOT_APPLICABLE, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.project.plan.definitions import Definition
from audit_pipeline.project.vendors.ga4 import PREDEFINED_PARAMETERS, UNREGISTRABLE_PARAMETERS
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.drift.shared import scope_aspect
from audit_pipeline.rules.kind import Kind
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, listed

Uses = list[tuple[ToolEvent, ToolProperty]]


def check(
    inventory: Inventory, plan: ToolPlan, definitions: tuple[Definition, ...], vendor: Vendor
) -> Iterator[Finding]:
    """It takes the inventory so that a property that cannot be read passes nothing."""
    uses: dict[tuple[str, str, str], Uses] = defaultdict(list)
    for event in plan.events:
        for prop in event.properties:
            if event.is_active and _needs_registration(event, prop, vendor):
                uses[*prop.slot, prop.name].append((event, prop))
    registered = grouped(definitions, lambda definition: definition.parameter)
    for (_, key, _), found in uses.items():
        yield from _judge(found, registered.get(key, []))
    if uses:
        needed = counted(len(uses), "planned parameter")
        yield Finding(PASS, f"{needed} needed a custom definition, and each has one.")
    elif any(event.properties for event in plan.events):
        yield Finding(NOT_APPLICABLE, "No planned parameter needs a custom definition.")
    else:
        yield Finding(NOT_CHECKED, "The plan lists no properties for this tool.")


def _needs_registration(event: ToolEvent, prop: ToolProperty, vendor: Vendor) -> bool:
    is_identifier = prop.planned.role == "identifier" or prop.name in event.keys or is_entity_id(prop.key)
    is_predefined = prop.planned.scope != "user" and prop.key in PREDEFINED_PARAMETERS
    return not (is_identifier or is_predefined or vendor.owns_property(event.name, prop.key))


def _judge(uses: Uses, definitions: list[Definition]) -> Iterator[Finding]:
    prop = uses[0][1]
    scope, key = prop.slot
    kinds = {definition.kind for definition in definitions if definition.scope == scope}
    not_numbers = [(event, used) for event, used in uses if used.planned.type in ("string", "boolean")]
    step = "Fix the registration in GA4's Admin."
    if not definitions:
        fault, step = "is not registered, so GA4's reports cannot use it", ""
        if key in UNREGISTRABLE_PARAMETERS:
            step = (
                "Google does not let this name be registered: map it to another, or record it as export-only."
            )
    elif not kinds:
        scopes = listed(sorted({definition.scope for definition in definitions}))
        fault = f"is registered with {scopes} scope, and planned with {scope} scope"
    elif kinds == {"metric"} and not_numbers:
        uses = not_numbers
        fault = f"is registered only as a metric, and planned as {uses[0][1].planned.type}"
    else:
        return
    events = [event.planned.name for event, _ in uses]
    yield Finding(
        FAIL if definitions and any(event.is_tier_1 for event, _ in uses) else WARN,
        f"{key} {fault}. It is on {listed(events)}.",
        event=events[0] if len(events) == 1 else "",
        property=prop.name,
        aspect=scope_aspect(scope) + ("" if key == prop.name else f" {key}"),
        affected=1,
        unit="parameters",
        disposition=step,
    )


RULE = Rule(
    code="D15",
    name="GA4 registration",
    evidence=ToolEvidence,
    check=check,
    kind=Kind(brief="{property} is not registered as planned", fix="", alert_by=("severity",)),
    tool_types=("ga4",),
    summary="Each planned GA4 parameter is registered, with the planned scope and a kind that fits its type.",
    why="GA4's reports and audiences see only registered parameters, and a registration does not fill the past.",
    verdicts=(
        "FAIL for a wrong scope or kind on a tier 1 event, and WARN on others. WARN when it is not "
        "registered. NOT CHECKED without `ga4_definitions`. Identifiers, GA4's own parameters and those "
        "that fill predefined fields are skipped."
    ),
    bad_example="plan_name is planned on sign_up, and has no custom dimension.",
    good_example="currency is not registered, because it fills a predefined dimension.",
    disposition="Decide: register it, or record a decision that it is for the export only.",
)
