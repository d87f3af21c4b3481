"""A RudderStack CLI project: a folder of YAML files that refer to each other, in the old or new syntax."""

# Pydantic copies a default for each instance.
# ruff: noqa: RUF012

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, Field
from pydantic.alias_generators import to_camel

from audit_pipeline.errors import Problems, refusal
from audit_pipeline.onboarding.importers.imported import TRAIT_CALLS, Imported
from audit_pipeline.onboarding.importers.json_schema import (
    ALLOWS_OTHERS,
    Document,
    Schema,
    add_members,
    validated,
)
from audit_pipeline.project.config.base import OneOrMany
from audit_pipeline.project.config.yaml_file import YamlFile
from audit_pipeline.project.plan.load import MOST_PROPERTIES
from audit_pipeline.storage.tables.files import read_bytes

VENDOR = "RudderStack"
_MOST_LEVELS = 20
_VERSION = re.compile(rb"""^(\xef\xbb\xbf)?\s*["']?version["']?\s*:\s*["']?rudder/""", re.MULTILINE)


class _Use(Document):
    """A property where a rule, an object or a variant refers to it."""

    ref: str = Field(validation_alias=AliasChoices("$ref", "property"))
    required: bool = False
    properties: list["_Use"] = []


class _Case(Document):
    match: list[Any] = []
    properties: list[_Use] = []


class _Variant(Document):
    discriminator: str = ""
    cases: list[_Case] = []
    default: list[_Use] | _Case = []


class _Entry(Document):
    """An event, a property or a custom type."""

    id: str
    name: str = ""
    description: str = ""
    event_type: str = "track"
    type: OneOrMany[str] = Field((), validation_alias=AliasChoices("type", "types"))
    item_types: OneOrMany[str] = Field((), validation_alias=AliasChoices("item_type", "item_types"))
    config: dict[str, Any] = Field({}, validation_alias=AliasChoices("propConfig", "config"))
    properties: list[_Use] = []
    variants: list[_Variant] = []


class _EventUse(Document):
    ref: str = Field(alias="$ref")
    allow_unplanned: bool = False


class _Rule(Document):
    event: _EventUse | str = ""
    additional_properties: bool = False
    includes: Any = None
    properties: list[_Use] = []
    variants: list[_Variant] = []


class _Spec(Document):
    events: list[_Entry] = []
    properties: list[_Entry] = []
    types: list[_Entry] = []
    rules: list[_Rule] = []


class _File(Document):
    kind: str
    spec: _Spec = _Spec()


def is_project_file(path: Path) -> bool:
    return bool(_VERSION.search(read_bytes(path)))


def from_project(path: Path) -> Imported:
    """A file stands for the project around it; if it is a tracking plan, for that plan alone."""
    folder = path if path.is_dir() else path.parent
    paths = sorted({*folder.rglob("*.y*ml"), path} - {folder})
    project, files = _Project(), {}
    for each in filter(is_project_file, filter(Path.is_file, paths)):
        with project.problems.gathering():
            files[each] = YamlFile(each).validate(_File)
            project.add(files[each].spec)
    project.problems.raise_any()
    plans = {each: file for each, file in files.items() if file.kind in ("tp", "tracking-plan")}
    if not plans:
        raise refusal(folder, "holds no RudderStack file of the kind tp or tracking-plan")
    imported = Imported(VENDOR)
    for each in [path] if path in plans else plans:
        project.plan_file = each
        for rule in plans[each].spec.rules:
            project.import_rule(rule, imported)
    project.problems.raise_any()
    return imported


@dataclass
class _Project:
    entries: dict[tuple[str, str], _Entry] = field(default_factory=dict)
    problems: Problems = field(default_factory=Problems)
    plan_file: Path = Path()
    expanded: int = 0
    """Custom types that hold each other can multiply a small file."""

    def add(self, spec: _Spec) -> None:
        for kind, entries in (("event", spec.events), ("property", spec.properties), ("type", spec.types)):
            self.entries |= {(kind, entry.id): entry for entry in entries}

    def find(self, kind: str, ref: str) -> _Entry:
        """By `#/events/<group>/<id>` or `#event:<id>`. IDs are unique within a kind."""
        key = re.split("[/:]", ref)[-1]
        if (kind, key) not in self.entries:
            self.problems.add(
                self.plan_file, ref, f"no file defines this {kind}. Give the whole project's folder"
            )
        return self.entries.get((kind, key), _Entry(id=key, name=key))

    def import_rule(self, rule: _Rule, imported: Imported) -> None:
        if not rule.event:
            imported.left_out.append(f"a rule that includes another plan's rules ({rule.includes})")
            return
        entry = self.find("event", rule.event if isinstance(rule.event, str) else rule.event.ref)
        if not (event := imported.for_call(entry.event_type, entry.name)):
            return
        event.more["description"] = entry.description.strip()
        if rule.additional_properties or (not isinstance(rule.event, str) and rule.event.allow_unplanned):
            event.not_carried.append(ALLOWS_OTHERS)
        add_members(
            event, validated(Schema, self._object(rule.properties, rule.variants, ()), self.plan_file)
        )
        (imported.add_traits if entry.event_type in TRAIT_CALLS else imported.add)(event)

    def _object(self, uses: list[_Use], variants: list[_Variant], within: tuple[str, ...]) -> dict[str, Any]:
        """`within` has the IDs of the properties around it."""
        named = [(self.find("property", use.ref).name, use) for use in uses]
        conditions = []
        for variant in variants:
            switch = self.find("property", variant.discriminator).name
            default = (
                _Case(properties=variant.default) if isinstance(variant.default, list) else variant.default
            )
            for case in [*variant.cases, default]:
                test = {"properties": {switch: {"enum": case.match}}}
                conditions.append({"if": test, "then": self._object(case.properties, [], within)})
        return {
            "properties": {name: self._schema(use, within) for name, use in named},
            "required": [name for name, use in named if use.required],
            "allOf": conditions,
        }

    def _schema(self, use: _Use, within: tuple[str, ...]) -> dict[str, Any]:
        self.expanded += 1
        if self.expanded > MOST_PROPERTIES:
            raise refusal(self.plan_file, f"has more than the limit of {MOST_PROPERTIES:,} properties")
        entry = self.find("property", use.ref)
        shape = self._custom_type(entry.type) or entry
        schema = _keywords(shape, entry) | {"description": entry.description}
        item_types = [
            *shape.item_types,
            *validated(OneOrMany[str], schema.pop("itemTypes", None) or [], self.plan_file),
        ]
        inner = schema
        if schema["type"] == ["array"]:
            item = self._custom_type(item_types)
            shape = item or shape
            inner = schema["items"] = _keywords(item) if item else {"type": item_types}
        if entry.id in within or len(within) >= _MOST_LEVELS:
            inner["further nesting"] = entry.name
        else:
            inner |= self._object([*shape.properties, *use.properties], shape.variants, (*within, entry.id))
        return schema

    def _custom_type(self, types: Sequence[str]) -> _Entry | None:
        return self.find("type", types[0]) if types and types[0].startswith("#") else None


def _keywords(shape: _Entry, *uses: _Entry) -> dict[str, Any]:
    """The newer syntax spells JSON Schema's keywords with underscores."""
    config = {to_camel(key): value for each in (shape, *uses) for key, value in each.config.items()}
    return config | {
        "type": [name.strip() for names in shape.type for name in names.split(",")],
        "enum": enum if isinstance(enum := config.get("enum"), list) else [],
        "format": str(config.get("format") or ""),
    }
