"""Writes audit.yaml and its schema, and later names the plan in it."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import click
import yaml
from jinja2 import Environment, StrictUndefined

from audit_pipeline.errors import InputError
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.onboarding.plan_folder import PlanFolder
from audit_pipeline.onboarding.setup.recognize import Found
from audit_pipeline.onboarding.setup.schema import SCHEMA_FILE, config_schema
from audit_pipeline.onboarding.terminal import print_section
from audit_pipeline.project.config.plan_settings import PlanSettings
from audit_pipeline.storage.editing import replace_files
from audit_pipeline.warehouses.engines import ENGINES

USUAL_PLAN_FOLDER = Path("plan")
_NO_PLAN_YET = "# plan: {events: plan/events.csv, properties: plan/properties.csv}"


def give_keys(entries: Sequence[Found]) -> None:
    """The type, or where there are several of one type, the type and the place."""
    counts, taken = Counter(found.type for found in entries), set()
    for found in entries:
        key = found.type
        if counts[found.type] > 1:
            place = Path(found.parts[0]).parent.name if "files" in found.place else found.parts[0]
            words = [word for word in re.findall(r"[a-z0-9]+", place.lower()) if word not in key.split("_")]
            key = "_".join([key, *words])[:50]
        found.key, number = key, 1
        while found.key in taken:
            number += 1
            found.key = f"{key}_{number}"
        taken.add(found.key)


def write_config(
    path: Path, entries: Sequence[Found], warehouses: Mapping[str, Mapping[str, str]], timezone: str
) -> None:
    sections = grouped(sorted(entries, key=lambda one: one.section != "tools"), lambda one: one.section)
    plan = PlanFolder(path.parent / USUAL_PLAN_FOLDER)
    has_plan = plan.events.exists() and plan.properties.exists()
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["scalar"] = _scalar
    template = environment.from_string((files(__package__) / "audit.yaml.jinja").read_text(encoding="utf-8"))
    text = template.render(
        schema_file=SCHEMA_FILE,
        plan_line=plan_line(path, plan) if has_plan else _NO_PLAN_YET,
        warehouses=warehouses,
        engines=ENGINES,
        sections=sections,
        timezone=timezone,
        has_ga4=any(found.type == "ga4" for found in entries),
    )
    write_schema(path)
    replace_files({path: text.encode()})


def write_schema(config_path: Path) -> Path:
    path = config_path.with_name(SCHEMA_FILE)
    replace_files({path: json.dumps(config_schema(), indent=1).encode() + b"\n"})
    return path


def plan_line(config_path: Path, plan: PlanFolder) -> str:
    events, properties = (
        Path(os.path.relpath(table, config_path.parent)).as_posix()
        for table in (plan.events, plan.properties)
    )
    return f"plan: {_scalar({'events': events, 'properties': properties})}"


def name_in_config(config_path: Path, plan: PlanFolder) -> bool:
    """Whether the project now uses the plan. The user is told how to, where it does not."""
    content, line = config_path.read_bytes() if config_path.is_file() else b"", plan_line(config_path, plan)
    # Only the line that `init` left for it is replaced: the rest of the file is the user's.
    waiting = re.search(rb"(?m)^" + re.escape(_NO_PLAN_YET.encode()), content)
    if waiting and not re.search(rb"(?m)^plan\s*:", content):
        content = content[: waiting.start()] + line.encode() + content[waiting.end() :]
        replace_files({config_path: content})
        click.echo(f"\n{config_path} now names this plan.")
        return True
    with suppress(InputError):
        named = PlanSettings.read(config_path).plan
        if named and named.events.resolve() == plan.events.resolve():
            return True
    print_section(f"To audit against it, set this in {config_path}", [line])
    return False


def _scalar(value: object) -> str:
    """On one line, quoted where YAML needs it."""
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6)
    return text.strip()[1:-1]
