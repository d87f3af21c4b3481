"""The value types that the inventory tells apart, and which of them each planned type accepts."""

from functools import cache

from audit_pipeline.project.plan.model import Property

FAMILIES = {
    "string": "text",
    "numeric_string": "text",
    "zero_one_string": "text",
    "boolean_string": "text",
    "timestamp": "text",
    "zero_one": "number",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "array": "array",
    "object": "object",
}
BOOLEAN_LIKE = frozenset({"boolean", "boolean_string", "zero_one", "zero_one_string"})

_ACCEPTED = {
    "string": {name for name, family in FAMILIES.items() if family == "text"},
    "integer": {"zero_one", "integer"},
    "number": {"zero_one", "integer", "number"},
}


def accepted_types(planned: Property, *, has_booleans: bool, has_typed_columns: bool) -> frozenset[str]:
    return _accepted(planned.type, "epoch" in planned.unit.lower(), has_booleans, has_typed_columns)


@cache
def _accepted(
    kind: str | None, is_epoch: bool, has_booleans: bool, has_typed_columns: bool
) -> frozenset[str]:
    if kind is None:
        return frozenset(FAMILIES)
    if kind == "boolean" and not has_booleans:
        return BOOLEAN_LIKE
    if kind == "timestamp" and is_epoch:
        return frozenset({"timestamp", "integer"})
    if kind == "array" and has_typed_columns:
        return frozenset({"array", "string"})  # the loader writes arrays as text
    return frozenset(_ACCEPTED.get(kind, {kind}))
