"""A property's JSON Schema as a row of the plan. Every vendor's constraints are put in this form first."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from audit_pipeline.errors import InputError, Problem
from audit_pipeline.onboarding.importers.imported import ImportedEvent, ImportedProperty
from audit_pipeline.project.config.base import OneOrMany
from audit_pipeline.project.plan import columns
from audit_pipeline.project.plan.model import PropertyType
from audit_pipeline.storage.tables import cells

T = TypeVar("T")

ALLOWS_OTHERS = "that it may have other properties: the audit reports them (D09)"
_ANNOTATIONS = {
    *("id", "$id", "$schema", "$comment", "title", "examples", "default", "eventMetadata", "definitions"),
    *("$defs", "tags", "categories", "operations", "sampleString", "isHidden", "propertyType"),
}


class Document(BaseModel):
    """A part of a vendor's file. A null is as good as an absent key."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if isinstance(data, bool):  # the schemas `true` and `false`
            return {}
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None}


class NameMapping(Document):
    name: str
    destination: str = Field("all", alias="destinationId")


class Schema(Document):
    type: OneOrMany[str] = ()
    description: str = ""
    enum: list[Any] = []
    const: Any = None
    format: str = ""
    properties: dict[str, "Schema"] = {}
    required: list[str] | bool = []
    labels: dict[str, Any] = {}
    nameMapping: list[NameMapping] = []
    nameMappings: list[NameMapping] = []

    @property
    def constraints(self) -> dict[str, Any]:
        """The keywords that the plan has no column for."""
        others = (self.model_extra or {}).items()
        return {key: value for key, value in others if key not in _ANNOTATIONS and value not in ({}, [], "")}


def validated(model: type[T], data: Any, path: Path) -> T:
    try:
        return TypeAdapter(model).validate_python(data)
    except ValidationError as error:
        raise InputError(
            *(Problem(path, ".".join(map(str, e["loc"])), e["msg"]) for e in error.errors())
        ) from None


def _payload_of(message: Schema, event: ImportedEvent) -> Schema:
    """The schema of an event's own properties, given that or the schema of the whole message."""
    inner = message.properties.get("properties")
    is_message = message.properties.keys() <= {"context", "traits", "properties"} and all(
        part.type in ((), ("object",)) for part in message.properties.values()
    )
    if not (is_message or (inner and inner.properties)):
        return message
    for name, part in message.properties.items():
        if name != "properties" and (part.properties or part.constraints or part.enum):
            event.not_carried.append(f"the rules on {name} ({', '.join(_paths(part)) or 'its value'})")
    event.not_carried += _described(message.constraints)
    return inner or Schema()


def add_properties(event: ImportedEvent, message: Schema) -> Schema:
    """Returns the part of the schema that describes them."""
    payload = _payload_of(message, event)
    required_names = payload.required if isinstance(payload.required, list) else []
    for name in dict.fromkeys([*payload.properties, *required_names]):
        schema = payload.properties.get(name, Schema())
        event.add(property_from(name, schema, required=name in required_names or schema.required is True))
    event.not_carried += _described(payload.constraints)
    return payload


def property_from(name: str, rules: Schema | dict[str, Any], *, required: bool) -> ImportedProperty:
    schema = Schema.model_validate(rules)
    lost = _described(schema.constraints)
    values = schema.enum if schema.const is None else [schema.const]
    kind = _type_of(schema, lost)
    if required and (None in values or "null" in map(str.lower, schema.type)):
        required = False
        lost.append(
            "required but may be null: imported as optional, because the audit counts a null as missing"
        )
    if schema.properties:
        lost.append(f"the nested properties {', '.join(_paths(schema))}")
    allowed = tuple(dict.fromkeys(_text(value) for value in values if value not in (None, "")))
    if kind in ("array", "object") or not cells.can_be_joined(allowed):
        lost += _described({"enum": values} if values else {})
        allowed = ()
    more = {"description": schema.description.strip()}
    return ImportedProperty(name, kind, required, allowed, more=more, not_carried=tuple(lost))


def _type_of(schema: Schema, lost: list[str]) -> PropertyType | None:
    names = [name for name in schema.type if name.lower() != "null"]
    try:
        kinds = {columns.property_type(name) for name in names}
    except ValueError:
        lost.append(f"the type {' or '.join(names)}: imported untyped")
        return None
    if schema.format == "date-time" and kinds <= {"string"}:
        return "timestamp"
    if schema.format:
        lost.append(f"format {schema.format}")
    if kinds == {"integer", "number"}:
        return "number"
    if len(kinds) > 1 or (schema.type and not names):
        lost.append(f"the type {' or '.join(schema.type)}: imported untyped")
    return kinds.pop() if len(kinds) == 1 else None


def _described(constraints: dict[str, Any]) -> list[str]:
    lines = []
    for keyword, value in constraints.items():
        if keyword == "additionalProperties" and isinstance(value, bool):
            if value:
                lines.append(ALLOWS_OTHERS)
        elif keyword == "items" and isinstance(value, dict):
            if rules := [f"{key} {_text(_bare(rule))}" for key, rule in _bare(value).items()]:
                lines.append(f"the rules on its items ({', '.join(rules)})")
        else:
            lines.append(f"{keyword} {_text(value)}")
    return lines


def _bare(schema: Any) -> Any:
    """Nested rules without their notes, and with only the names of nested properties."""
    if not isinstance(schema, dict):
        return schema
    return {
        key: list(value) if key == "properties" and isinstance(value, dict) else value
        for key, value in schema.items()
        if key not in _ANNOTATIONS and key != "description"
    }


def _paths(schema: Schema) -> Iterator[str]:
    for name, child in schema.properties.items():
        yield from [f"{name}.{path}" for path in _paths(child)] or [name]


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
