"""D03: one action has one spelling."""

from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import EventStats, Inventory
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.findings.finding import FAIL, PASS, WARN, Finding
from audit_pipeline.findings.tally import add_up
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.drift import d04_dynamic_names
from audit_pipeline.rules.drift.names import EventNames, Spellings, named_events
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, percent


def check(
    inventory: Inventory, optional_plan: ToolPlan, vendor: Vendor, d04_thresholds: d04_dynamic_names.Limits
) -> Iterator[Finding]:
    for spellings in EventNames(inventory, optional_plan, vendor, d04_thresholds.names).spellings:
        for variant in spellings.variants:
            yield _variant(variant, spellings)
    if names := len(named_events(inventory)):
        others = "of another, or of a planned one" if optional_plan.events else "of another"
        yield Finding(PASS, f"None of {counted(names, 'event name')} is a variant {others}.")


def _variant(variant: EventStats, spellings: Spellings) -> Finding:
    base, everyone = spellings.base, [spellings.base, *spellings.variants]
    rows = sum(event.rows.total for event in everyone)
    is_live = variant.is_current and (spellings.is_planned or base.is_current)
    original = f"the planned {base.name}" if spellings.is_planned else base.name
    message = f"{variant.name} is another spelling of {original}"
    if not variant.is_counted:
        message += ", listed without counts."
    elif variant.rows:
        message += f", and holds {percent(variant.rows.total, rows)} of the action's {counted(rows, 'row')}."
    else:
        message += f", last seen on {variant.last_seen}." if variant.last_seen else ", with no rows."
    return Finding(
        FAIL if is_live else WARN,
        message,
        event=variant.name,
        affected=variant.rows.total if variant.is_counted else None,
        unit="rows",
        denominator=rows or None,
        last_seen=variant.last_seen,
        tally=variant.rows or variant.history,
        base=add_up(event.history for event in everyone),
        disposition="" if spellings.is_planned else "Agree on one spelling, plan it, and stop the other.",
    )


RULE = Rule(
    code="D03",
    name="Name variant",
    evidence=ToolEvidence,
    check=check,
    kind=Kind(
        defect=Defect.UNWANTED_ROWS,
        brief="Is a second spelling of another event",
        fix="Stop the spelling {events}",
        has_observed_name=True,
    ),
    summary="No event name differs from another only in case, spaces or punctuation.",
    why="Two spellings split one action across funnels and reports, and each looks complete.",
    verdicts=(
        "FAIL when the variant has rows in the window; of two unplanned spellings, when both have. WARN "
        "when it is stale. It needs no plan."
    ),
    bad_example="The plan has plan_chosen, and the iOS app sends planChosen.",
    good_example="The plan maps Signup Completed to sign_up in GA4, and GA4 has only sign_up.",
    disposition="Rename the variant where it is sent. A merge in the tool leaves the raw data split.",
)
