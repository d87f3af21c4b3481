"""A RudderStack CLI project: a folder of YAML files that refer to each other, in the old or new syntax."""

# Pydantic copies a default for each instance.
# ruff: noqa: RUF012

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, Field

from audit_pipeline.errors import Problems, refusal
from audit_pipeline.onboarding.importers.imported import Imported, ImportedEvent, ImportedProperty
from audit_pipeline.onboarding.importers.json_schema import ALLOWS_OTHERS, Document, property_from
from audit_pipeline.project.config.base import OneOrMany
from audit_pipeline.project.config.yaml_file import YamlFile
from audit_pipeline.storage.tables.files import read_bytes

VENDOR = "RudderStack"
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
        if entry.event_type != "track":
            imported.leave_out_call(entry.event_type)
            return
        event = ImportedEvent(entry.name, {"description": entry.description.strip()})
        if rule.additional_properties or (not isinstance(rule.event, str) and rule.event.allow_unplanned):
            event.not_carried.append(ALLOWS_OTHERS)
        for use in rule.properties:
            event.add(self._property(use))
        for variant in rule.variants:
            self._add_variant(event, variant)
        imported.add(event)

    def _add_variant(self, event: ImportedEvent, variant: _Variant) -> None:
        switch = self.find("property", variant.discriminator).name
        default = _Case(properties=variant.default) if isinstance(variant.default, list) else variant.default
        for case in [*variant.cases, default]:
            for found in map(self._property, case.properties):
                if found.required:
                    values = " or ".join(map(str, case.match)) or "anything else"
                    event.not_carried.append(f"that {found.name} is required when {switch} is {values}")
                if (found.name, found.scope) not in event.properties:
                    event.add(replace(found, required=False))

    def _property(self, use: _Use) -> ImportedProperty:
        entry = shape = self.find("property", use.ref)
        if entry.type and entry.type[0].startswith("#"):
            shape = self.find("type", entry.type[0])
        config = shape.config | entry.config
        schema = config | {
            "type": [name.strip() for names in shape.type for name in names.split(",")],
            "description": entry.description,
            "enum": enum if isinstance(enum := config.get("enum"), list) else [],
            "format": str(config.get("format") or ""),
            "item_types": config.get("item_types") or list(shape.item_types),
            "properties": self._nested([*shape.properties, *use.properties]),
            "variants": [f"by {self.find('property', each.discriminator).name}" for each in shape.variants],
        }
        return property_from(entry.name, schema, required=use.required)

    def _nested(self, uses: list[_Use]) -> dict[str, Any]:
        return {
            self.find("property", use.ref).name: {"properties": self._nested(use.properties)} for use in uses
        }
