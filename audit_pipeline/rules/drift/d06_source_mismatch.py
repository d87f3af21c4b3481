"""D06: an event comes from the sources that the plan lists, and from all of them."""

from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import EventStats, Inventory
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan
from audit_pipeline.events.volumes import Volumes
from audit_pipeline.findings.finding import FAIL, INFO, NOT_APPLICABLE, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.tally import Tally
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.drift.shared import seen_events
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, listed, percent


def check(inventory: Inventory, plan: ToolPlan, volumes: Volumes, vendor: Vendor) -> Iterator[Finding]:
    unlabelled, companions, hidden = [], [], []
    exclusive = complete = 0  # events searched for an unplanned source, and for an absent one
    for event, stats in seen_events(plan, inventory):
        if not event.sources:
            continue
        name, expected = event.planned.name, set(event.sources)
        if "" in stats.by_source:
            unlabelled.append(name)
        if event.is_companion and "web" not in expected:
            companions.append(name)
        if "server" in expected and not vendor.has_server_source:
            hidden.append(name)
            expected.remove("server")
        else:
            yield from _unexpected(event, stats)
            exclusive += any(stats.by_source)
        if event.is_companion and "web" in stats.by_source:
            expected.discard("server")  # this tool may get the browser's copy in its place
        if "" not in stats.by_source and event.is_active:
            yield from _absent(event, stats, expected, volumes)
            complete += bool(expected)

    if unlabelled:
        message = f"Some rows have no known source, so a missing source would not show: {listed(unlabelled)}."
        yield Finding(NOT_CHECKED, message, aspect="unlabelled")
    listed_only = {name for name, stats in inventory.events.items() if not stats.is_counted}
    if uncounted := [e.planned.name for e in plan.events if e.sources and e.name in listed_only]:
        yield Finding(NOT_CHECKED, f"Listed without counts: {listed(uncounted)}.", aspect="counts")
    if companions:
        yield Finding(INFO, f"Their delivery path allows web too: {listed(companions)}.", aspect="companions")
    if hidden:
        message = f"{vendor.title} shows no server source, so only D12 can see a second producer of {listed(hidden)}."
        yield Finding(INFO, message, aspect="server routes")
    looked = [f"no unplanned source on {counted(exclusive, 'event')}"] if exclusive else []
    looked += [f"no planned source absent from {counted(complete, 'event')}"] if complete else []
    if looked:
        yield Finding(PASS, f"Found {', and '.join(looked)}.")
    elif hidden and not (unlabelled or uncounted):
        yield Finding(NOT_APPLICABLE, f"No planned source is one that {vendor.title} can show.")
    elif not (unlabelled or uncounted):
        message = "No event with counted rows has `sources` in the plan."
        yield Finding(NOT_CHECKED, message, disposition="Fill in the plan's `sources` column.")


def _unexpected(event: ToolEvent, stats: EventStats) -> Iterator[Finding]:
    allowed = {"", *event.sources, *(["web"] if event.is_companion else [])}
    for source, rows in stats.by_source.items():
        if source not in allowed:
            yield Finding(
                FAIL if event.is_tier_1 else WARN,
                f"{percent(rows.total, stats.rows.total)} of {event.name} comes from {source}, "
                f"and the plan lists {listed(sorted(event.sources))}.",
                event=event.planned.name,
                source=source,
            ).counting(rows, stats.rows)


def _absent(event: ToolEvent, stats: EventStats, expected: set[str], volumes: Volumes) -> Iterator[Finding]:
    for source in sorted(expected - stats.by_source.keys()):
        earlier = stats.earlier.get(source, Tally())
        if volumes.span.kind != "window" and earlier.within(volumes.span):
            continue  # a few quiet days; D01 decides when they are a stop
        yield Finding(
            FAIL if event.is_tier_1 else WARN,
            f"{event.name} has no rows from {source}, while {listed(sorted(stats.by_source))} sent some.",
            event=event.planned.name,
            source=source,
            aspect="absent",
            affected=1,
            unit="sources",
            last_seen=earlier.last_day,
            base=earlier or None,
            disposition=f"Ship the event on {source}, or take that source out of the plan.",
        )


def kind(finding: Finding) -> Kind:
    defect = Defect.UNWANTED_ROWS if finding.tally else Defect.ABSENT
    return Kind(defect=defect, fix="Send {events} from the planned sources")


RULE = Rule(
    code="D06",
    name="Source mismatch",
    evidence=ToolEvidence,
    check=check,
    kind=kind,
    summary="An event comes from each source that the plan lists for it, and from no other.",
    why="An unexpected source is usually a second producer, and a missing one a platform that never shipped.",
    verdicts=(
        "FAIL on tier 1 events and WARN on others. Rows with no known source are NOT CHECKED. GA4 cannot "
        "show a server as a source, which an INFO line says."
    ),
    bad_example="purchase is planned from the server, and the browser sends it too.",
    good_example="sign_up is planned from web and ios, and has rows from both.",
    disposition="Find the producer behind that source, and stop it or plan it.",
)
