"""What GA4 would refuse, drop or cut short."""

from collections.abc import Iterator

from audit_pipeline.events.nesting import ancestors
from audit_pipeline.events.tool_plan import ToolEvent, ToolPlan, ToolProperty
from audit_pipeline.onboarding.check.consistency import Remark
from audit_pipeline.project.config.tools import STANDARD_PARAMETER_LIMIT
from audit_pipeline.project.vendors import ga4 as ga4_names

MOST_ITEM_PARAMETERS = 27
MOST_USER_PROPERTIES = 25
LONGEST_USER_PROPERTY_NAME = 24
LONGEST_VALUE = {"event": 100, "item": 100, "user": 36}


def check_ga4(plan: ToolPlan, parameter_limit: int) -> Iterator[Remark]:
    is_standard = parameter_limit <= STANDARD_PARAMETER_LIMIT
    user_keys: dict[str, ToolProperty] = {}
    for event in (event for event in plan.events if event.is_active):
        if fault := ga4_names.event_name_fault(event.name):
            yield Remark(event.planned, f'"{event.name}" {fault}. Give it another ga4_name, or "not sent"')
        for scope, keys, limit in (
            ("event", _custom_keys(event, "event"), parameter_limit),
            ("item", _custom_keys(event, "item") - ga4_names.ITEM_FIELDS, MOST_ITEM_PARAMETERS),
        ):
            if len(keys) > limit:
                yield Remark(
                    event.planned, f'"{event.name}" has {len(keys)} {scope} parameters, and GA4 keeps {limit}'
                )
        for found in event.properties:
            yield from _check_parameter(found, is_standard)
            if found.planned.scope == "user":
                user_keys.setdefault(found.key, found)
    if is_standard and len(user_keys) > MOST_USER_PROPERTIES:
        text = f"the plan has {len(user_keys)} user properties, and GA4 keeps {MOST_USER_PROPERTIES}"
        yield Remark(list(user_keys.values())[MOST_USER_PROPERTIES].planned, text)


def _parameter(found: ToolProperty) -> str:
    """A nested property is sent inside its outermost parent."""
    return next(iter(ancestors(found.key)), found.key)


def _custom_keys(event: ToolEvent, scope: str) -> set[str]:
    keys = {_parameter(found) for found in event.properties if found.planned.scope == scope} - {"items"}
    return {key for key in keys if not ga4_names.GA4.owns_property(event.name, key)}


def _check_parameter(found: ToolProperty, is_standard: bool) -> Iterator[Remark]:
    planned, key = found.planned, _parameter(found)
    if key in ga4_names.GA4.own_properties.exact or key in ("items", "ga_session_id", "ga_session_number"):
        return
    if fault := ga4_names.parameter_name_fault(key):
        yield Remark(planned, f'"{key}" {fault}. Give it another ga4_parameter')
    elif planned.scope == "user" and len(key) > LONGEST_USER_PROPERTY_NAME:
        limit = f"GA4 allows a user property {LONGEST_USER_PROPERTY_NAME}"
        yield Remark(
            planned, f'"{key}" has {len(key)} characters, and {limit}. Give it another ga4_parameter'
        )
    if planned.type in ("array", "object") and key == found.key:
        yield Remark(
            planned, f'"{key}" is an {planned.type}, which GA4 cannot hold. Add ga4 to excluded_destinations'
        )
    longest = LONGEST_VALUE[planned.scope]
    if is_standard and any(len(value) > longest for value in planned.allowed_values):
        yield Remark(planned, f'"{key}" allows a value of over {longest} characters, which GA4 cuts short')
