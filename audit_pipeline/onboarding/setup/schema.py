"""The JSON Schema of audit.yaml, for editors. It describes the file as typed, shorthands included."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from audit_pipeline.project.config.root import Config

SCHEMA_FILE = ".audit.schema.json"
"""Hidden, so that a glob over exports in the project's own folder does not match it."""
_FROM_ENVIRONMENT = {"type": "string", "pattern": r"\$\{\w+\}"}


def config_schema() -> dict[str, Any]:
    schema = Config.model_json_schema(schema_generator=_AsTyped)
    return {"$schema": _AsTyped.schema_dialect, **schema, "title": "audit.yaml"}


class _AsTyped(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        return _either(super().int_schema(schema), _FROM_ENVIRONMENT)

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        percentage = {"type": "string", "pattern": r"^[\d.]+ ?%$"}
        return _either(super().float_schema(schema), percentage, _FROM_ENVIRONMENT)

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return _either(super().bool_schema(schema), _FROM_ENVIRONMENT)

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        many = super().tuple_schema(schema)
        return _either(many, many["items"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """A key with nothing after it takes its default."""
        described = super().default_schema(schema)
        default = described.pop("default", None)
        # A duration's default would be shown as PT30M, which the file does not accept.
        is_plain = default not in (None, "") and isinstance(schema.get("default"), str | int | float)
        return _either(described, {"type": "null"}) | ({"default": default} if is_plain else {})

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        section = super().model_schema(schema)
        if "enum" in section["properties"].get("type", {}):  # a source's type defaults to its key
            section["required"] = [key for key in section.get("required", []) if key != "type"]
        return section | ({"type": ["object", "string"]} if schema["cls"].shorthand else {})


def _either(*choices: JsonSchemaValue) -> JsonSchemaValue:
    flat = [one for choice in choices for one in (choice["anyOf"] if set(choice) == {"anyOf"} else [choice])]
    return {"anyOf": [choice for index, choice in enumerate(flat) if choice not in flat[:index]]}
