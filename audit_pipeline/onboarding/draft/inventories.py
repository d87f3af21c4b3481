"""The two inventories that a draft needs of each tool: names and types, then values and keys."""

import secrets
import tempfile
from collections.abc import Iterable
from pathlib import Path

from audit_pipeline.events.days import read_days
from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.events.inventory.model import Inventory
from audit_pipeline.events.inventory.reader import Reader
from audit_pipeline.events.inventory.refresh import refresh
from audit_pipeline.events.inventory.wanted import wanted_from
from audit_pipeline.events.nesting import ENTRIES
from audit_pipeline.events.tool_plan import plan_for_tool
from audit_pipeline.events.vendors.catalog import open_source
from audit_pipeline.onboarding.draft.choice import ChosenEvent
from audit_pipeline.onboarding.draft.guesses import OCCURRENCE_KEYS, is_item_list, may_be_enum
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.plan.model import Event, Plan, Property
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline.runs.run import Run
from audit_pipeline.storage.state.store import State


def name_inventory(run: Run, tool: str) -> Inventory:
    """The window's names and types. It shares its stored days with the audit."""
    return Merge(read_days(run, tool, forced=()), run.calendar, run.calendar.window).inventory()


def value_inventory(run: Run, tool: str, chosen: Iterable[ChosenEvent], first: Inventory) -> Inventory:
    """Missing properties, values and repeated keys, up to today. The statement counts them only for a plan.

    Most of these values will not be in the draft, so they are stored in a state that is thrown away.
    """
    config, calendar = run.project.config, run.calendar
    profile = config.tools[tool]
    vendor = VENDORS[profile.type]
    plan = plan_for_tool(_query_plan(tool, chosen, first), tool, vendor)
    wanted = wanted_from(plan, vendor, None, config.privacy.withhold_values)
    period = Period(calendar.window.start, calendar.as_of)
    run.progress(f"A second look at {tool}, for its values and keys")
    with tempfile.TemporaryDirectory(prefix="audit-pipeline-") as folder:
        source = open_source(tool, profile, run.connections, State(f"{folder}/state"))
        reader = Reader(source, wanted, secrets.token_hex())
        days = refresh(reader, calendar, Path(folder), progress=run.progress, span=period)
        return Merge(days, calendar, period).inventory()


def key_candidate(tool: str, event: ChosenEvent) -> str:
    """The tool's name for the property that may be the event's occurrence key."""
    keys = {normalized(names[tool]): names[tool] for names in event.properties if tool in names}
    return next((keys[name] for name in OCCURRENCE_KEYS if name in keys), "")


def _query_plan(tool: str, chosen: Iterable[ChosenEvent], first: Inventory) -> Plan:
    events, properties = [], []
    for event in (event for event in chosen if tool in event.names):
        name = event.names[tool]
        events.append(Event(name, occurrence_key=key_candidate(tool, event)))
        for key in (names[tool] for names in event.properties if tool in names):
            # Any list at all makes the statement name the values outside it.
            values = ("other",) if may_be_enum(key, first.events[name].properties["event", key]) else ()
            properties.append(Property(name, key, required=True, allowed_values=values))
            if is_item_list(key) and tool not in event.item_fields:
                # Any field at all makes the statement list the others.
                properties.append(Property(name, f"{key}{ENTRIES}.sku", required=True))
        properties += [Property(name, key, scope="item") for key in event.item_fields.get(tool, ())]
    return Plan(tuple(events), tuple(properties))
