"""D13: events carry no personal data."""

from collections.abc import Iterator

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import EventStats, Inventory, PersonalKind, PropertyStats
from audit_pipeline.events.nesting import ENTRIES, ancestors, entries_holding
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.events.traits import SECRET_KINDS, is_secret_name
from audit_pipeline.findings.finding import FAIL, NOT_CHECKED, PASS, Finding
from audit_pipeline.findings.tally import Tally
from audit_pipeline.project.plan.personal import is_personal_name, is_personal_path
from audit_pipeline.project.plan.value_types import BOOLEAN_LIKE
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.drift.names import is_entries
from audit_pipeline.rules.drift.shared import null_ids, scope_aspect, unread
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, listed

_KINDS: dict[PersonalKind, str] = {
    "email": "an email address",
    "phone": "a phone number",
    "query_key": "a link with a sensitive query key",
    "card": "a card number",
    "ssn": "a social security number",
    "ip": "an IP address",
}
_LOOKS_PERSONAL = "an email address, a phone number or another personal value"


def check(inventory: Inventory, optional_plan: ToolPlan, vendor: Vendor) -> Iterator[Finding]:
    events = [event for event in inventory.events.values() if event.is_current]
    keys = {slot for event in events for slot in event.properties}
    for event in (*events, *inventory.traits.values()):
        yield from _in_event(event, optional_plan, vendor)
    yield from unread(inventory, inventory.events)
    if inventory.is_listing:
        message = "A listing has no values, so no pattern was looked for."
        yield Finding(NOT_CHECKED, message, aspect="values", disposition="Audit the tool's export.")
        if keys:
            yield Finding(
                PASS, f"None of {counted(len(keys), 'key')} is named like personal data. Names only."
            )
    elif events:
        message = f"No pattern or name of personal data matches in {_looked_at(events, len(keys))}."
        yield Finding(PASS, f"{message} People's names and street addresses in values are not looked for.")
    else:
        yield Finding(NOT_CHECKED, "There are no rows to look at.", disposition="See what SRC-01 reports.")


def _looked_at(events: list[EventStats], keys: int) -> str:
    places = [counted(len(events), "event name")]
    if keys:
        places.append(f"the keys and values of {counted(keys, 'property', 'properties')}")
    for key, words in (("user_id", "user IDs"), ("device_id", "device IDs")):
        if null_ids(events, key) < sum(event.rows.total for event in events):
            places.append(words)
    return listed(places)


def is_named_personal(key: str, stats: PropertyStats) -> bool:
    """A flag such as `email: true` holds nobody's address."""
    is_named = bool(ancestors(key)) and is_personal_path(key)
    return (is_named or is_personal_name(key)) and not (
        stats.types and stats.present_types.keys() <= BOOLEAN_LIKE
    )


def _personal_paths(key: str, stats: PropertyStats) -> dict[str, Tally]:
    """An object that is itself named like personal data is reported once, without its members."""
    if not stats.nested_keys or is_personal_name(key):
        return {}
    paths = {key + path: tally for path, tally in stats.nested_keys.items() if is_personal_path(key + path)}
    parents = tuple(path + mark for path in paths for mark in (".", "[]"))
    return {path: tally for path, tally in paths.items() if not path.startswith(parents)}


def _in_event(event: EventStats, plan: ToolPlan, vendor: Vendor) -> Iterator[Finding]:
    planned = (plan.by_canonical_name if event.is_traits else plan.by_name).get(event.name)
    slots, parents = (planned.by_slot, planned.parents) if planned else ({}, frozenset())
    in_lists = {key for _, key in event.properties if entries_holding(key)}

    def finding(message: str, scope: str, key: str, rows: int, tally: Tally | None) -> Finding:
        is_item = key in in_lists
        return Finding(
            FAIL,
            message,
            event=plan.canonical(event.name),
            property=slots[scope, key].name if (scope, key) in slots else key,
            aspect=scope_aspect(scope),
            affected=rows or None,
            unit="items" if is_item else "rows",
            denominator=event.rows.total if 0 < rows <= event.rows.total and not is_item else None,
            tally=tally or None,
            base=None if is_item else event.rows,
        )

    if event.kind == "redacted":
        amount = f" on {counted(event.rows.total, 'row')}" if event.is_counted else ""
        message = f"The event's own name holds {_LOOKS_PERSONAL}{amount}."
        yield finding(message, "name", "", event.rows.total, event.rows)
    for (scope, key), stats in event.properties.items():
        # What the plan looks into is judged by its properties, and a list of values as a whole.
        if (
            (scope, key) in parents
            and stats.present_types.keys() <= {"object", "array"}
            and not stats.personal
        ):
            continue
        if is_entries(scope, key, event) and (scope, key.removesuffix(ENTRIES)) not in parents:
            continue
        subject, hits = f"{key} on {event.name}", stats.personal
        amount = counted(hits.total, "item" if key in in_lists else "row")
        if stats.kind == "redacted":
            message = f"A property's key on {event.name} holds {_LOOKS_PERSONAL}."
            yield finding(message, scope, key, sum(stats.types.values()), None)
        elif is_named_personal(key, stats) and (is_secret_name(key) or not event.is_traits):
            confirmed = f", and looks like it on {amount}" if hits else ""
            message = f"{subject} is named like personal data{confirmed}."
            yield finding(message, scope, key, stats.present, hits if hits.total == stats.present else None)
        elif hits and (set(stats.personal_kinds) & set(SECRET_KINDS) or not event.is_traits):
            kinds = " or ".join(_KINDS[kind] for kind in stats.personal_kinds)
            message = f"{subject} holds {kinds} on {amount}."
            yield finding(message, scope, key, hits.total, hits)
        for path, tally in _personal_paths(key, stats).items():
            if event.is_traits and not is_secret_name(path):
                continue
            message = f"{path} on {event.name} is named like personal data."
            yield finding(message, scope, path, tally.total, tally)
    for (scope, key), classes in event.identifiers.items():
        if scope == "identity" and (emails := classes.get("email")):
            message = f"{key} on {event.name} is an email address on {counted(emails.total, 'row')}."
            message += vendor.identity_note if key == "device_id" else ""
            yield finding(message, scope, key, emails.total, emails)


def kind(finding: Finding) -> Kind:
    return Kind(
        defect=Defect.UNWANTED_PROPERTY,
        brief="{property} holds personal data",
        brief_has_share=True,
        fix="Take the personal data out of {properties} on {events}",
        parts=("identifiers",) if finding.aspect == "identity" else ("personal", "nested_keys", "types"),
        is_shared_property=bool(finding.property),
        is_personal=True,
    )


RULE = Rule(
    code="D13",
    name="Personal data",
    evidence=ToolEvidence,
    check=check,
    kind=kind,
    summary="No property is named like personal data, and no value, name or ID looks like it.",
    why="Vendors' terms forbid it, and it spreads to every copy of the events. Deleting it afterwards is slow.",
    verdicts=(
        "FAIL for any hit: an email address, also percent-encoded or inside text; a phone number that is "
        "not toll-free; a card number; a social security number; a public IP address; a link with a sensitive "
        "query key; a personal name on a property or nested key that is not a flag. Values are counted "
        "in the warehouse and never shown. It needs no plan. "
        "Segment's traits are meant to hold contact details, so there only a password, a card, a bank account, "
        "a government ID or a link with a sensitive query key is a hit."
    ),
    bad_example="page_location holds the address that a visitor typed into a form.",
    good_example="has_email is true or false.",
    disposition="Stop sending it first; the privacy owner then decides on deletion. Never paste the values.",
)
