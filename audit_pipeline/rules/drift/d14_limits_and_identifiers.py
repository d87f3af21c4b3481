"""D14: events keep within GA4's limits, and their identifiers identify someone."""

from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import EventStats, Inventory
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan
from audit_pipeline.findings.finding import FAIL, INFO, NOT_APPLICABLE, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.project.config.tools import Tool
from audit_pipeline.project.vendors.ga4 import LONGEST_NAME
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.drift.d14_identifiers import Identifiers, Limits, required_ids
from audit_pipeline.rules.drift.shared import null_ids, unread
from audit_pipeline.rules.kind import Kind
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, percent


def check(
    inventory: Inventory,
    optional_plan: ToolPlan,
    vendor: Vendor,
    profile: Tool,
    routed_to_amplitude: frozenset[str],
    minimum_sample: int,
    thresholds: Limits,
) -> Iterator[Finding]:
    events = [event for event in inventory.events.values() if event.rows]
    checked = []
    if vendor.type == "ga4":
        for planned in optional_plan.events:
            yield from _planned_limits(planned, inventory.events.get(planned.name), vendor, profile)
        yield from (_crowded(event, optional_plan, profile) for event in events if event.crowded)
        if active := sum(planned.is_active for planned in optional_plan.events):
            checked.append(f"the plan keeps within GA4's limits on {counted(active, 'event')}")
        if events and not inventory.is_listing:
            checked.append(f"no row of {counted(len(events), 'event')} is at GA4's parameter limit")

    if inventory.is_listing:
        message = "A listing has no rows, so it shows no identifiers and no parameters per row."
        yield Finding(NOT_CHECKED, message, aspect="identifiers", disposition="Audit the tool's export.")
    else:
        for event in events:
            found = optional_plan.by_name.get(event.name)
            feeds_amplitude = vendor.is_upstream and bool(found and found.planned.name in routed_to_amplitude)
            yield from Identifiers(event, found, vendor, feeds_amplitude, minimum_sample, thresholds).judge()
        grouped = (
            event.name
            for event in optional_plan.events
            if any(one.name != "user_id" and not one.nullable for one in event.planned.identifiers)
        )
        yield from unread(inventory, grouped)
        if vendor.type == "amplitude":
            yield from _null_users(events)
        if identified := sum(map(_has_ids, events)):
            checked.append(
                f"no ID on {counted(identified, 'event')} is a placeholder, too short or too large"
            )
        elif events and not checked:
            yield Finding(NOT_APPLICABLE, f"No row of {counted(len(events), 'event')} carries an ID.")
        read = (optional_plan.by_name.get(event.name) for event in events if not event.unread)
        if expected := sum(bool(required_ids(event)) for event in read):
            checked.append(f"the planned IDs are on every row of {counted(expected, 'event')}")
    if checked:
        sentence = "; ".join(checked)
        yield Finding(PASS, f"{sentence[0].upper()}{sentence[1:]}.")


def _has_ids(event: EventStats) -> bool:
    return any(classes.keys() - {"null"} for classes in event.identifiers.values())


def _planned_limits(
    event: ToolEvent, stats: EventStats | None, vendor: Vendor, profile: Tool
) -> Iterator[Finding]:
    name, limit = event.planned.name, profile.parameter_limit
    keys = {
        p.key for p in event.properties if p.planned.scope == "event" and p.key not in vendor.own_properties
    }
    if len(keys) > limit and event.is_active:
        yield Finding(
            FAIL,
            f"The plan maps {len(keys)} parameters to {event.name}, and GA4 keeps {limit}.",
            event=name,
            aspect="planned parameters",
            affected=len(keys) - limit,
            unit="parameters",
            disposition="Amend the plan: map fewer. For Analytics 360, set the tool's `parameter_limit`.",
        )
    if not (stats and stats.is_current):
        return
    observed = [("", event.name, stats.rows.total)]
    observed += [
        (p.name, p.key, stats.properties[p.slot].present)
        for p in event.properties
        if p.slot in stats.properties
    ]
    for property_name, key, rows in observed:
        if len(key) > LONGEST_NAME and (rows or not property_name):
            yield Finding(
                FAIL,
                f"{key} has {len(key)} characters, and GA4 allows {LONGEST_NAME}.",
                event=name,
                property=property_name,
                aspect="long name",
                affected=rows,
                unit="rows",
                disposition="Amend the plan: give it a shorter name in GA4.",
            )


def _crowded(event: EventStats, plan: ToolPlan, profile: Tool) -> Finding:
    return Finding(
        WARN,
        f"{event.name} has up to {event.most_parameters} custom parameters on {counted(event.crowded.total, 'row')}. "
        f"GA4's limit is {profile.parameter_limit}, so more may have been dropped.",
        event=plan.canonical(event.name),
        aspect="parameters",
        disposition="Send fewer parameters. For Analytics 360, set the tool's `parameter_limit`.",
    ).counting(event.crowded, event.rows)


def _null_users(events: list[EventStats]) -> Iterator[Finding]:
    rows = sum(event.rows.total for event in events)
    if nulls := null_ids(events, "user_id"):
        message = (
            f"user_id is null on {percent(nulls, rows)} of all rows. Amplitude removes IDs shorter than five "
            "characters, so look for those in the upstream copy."
        )
        yield Finding(INFO, message, property="user_id", affected=nulls, unit="rows", denominator=rows)


def kind(finding: Finding) -> Kind:
    if not finding.property or finding.aspect == "long name":
        fix = "Bring {names} within GA4's limits"
        return Kind(fix=fix, parts=(), is_shared_property=bool(finding.property))
    return Kind(
        brief="{property} is missing" if finding.aspect == "missing" else "{property} is not a usable ID",
        brief_has_share=True,
        fix="Send a usable {properties} on {events}",
        parts=("identifiers",),
        is_shared_property=True,
    )


RULE = Rule(
    code="D14",
    name="Limits and identifiers",
    evidence=ToolEvidence,
    check=check,
    kind=kind,
    summary="GA4's limits hold, IDs are neither placeholders nor too short or too large, and planned ones are there.",
    why="A placeholder merges strangers into one profile, and tools silently drop what passes their limits.",
    verdicts=(
        "FAIL for too many planned GA4 parameters, an observed name that is too long, placeholders from the "
        "threshold up, numbers above 2^53, short IDs on their way to Amplitude, and a planned identifier "
        "missing on a tier 1 event (from the threshold up, or on any server row). WARN for the lesser cases "
        "and a low sample. An identifier with a null rule in the plan may be missing."
    ),
    bad_example='user_id is "undefined" on 3% of sign_up.',
    good_example="workspace_id is null on system events, and the plan says `workspace_id (null for system)`.",
    disposition="Fix the implementation: send the real ID, or none.",
)
