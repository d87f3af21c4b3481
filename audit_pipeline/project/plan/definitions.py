"""D15's input: the custom dimensions and metrics that a GA4 property has registered."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from audit_pipeline.errors import Problems
from audit_pipeline.project.plan.json_file import holds_json, read_documents
from audit_pipeline.project.plan.model import Scope
from audit_pipeline.storage.tables import Layout, cells, read_tables

Kind = Literal["dimension", "metric"]

_LAYOUT = Layout(
    required=("parameter_name",),
    optional=("scope", "kind"),
    aliases=dict.fromkeys(
        ("parameter", "user_property/parameter", "event_parameter", "api_name"), "parameter_name"
    )
    | {"type": "kind"},
)
_API_NAME = re.compile(r"custom(Event|User|Item):([^\[]+)(?:\[.*\])?")
_LISTS: dict[str, Kind] = {
    "customdimensions": "dimension",
    "custommetrics": "metric",
    "dimensions": "dimension",
    "metrics": "metric",
}
_SCOPE_NUMBERS: dict[str, Scope] = {"1": "event", "2": "user", "3": "item"}  # as the Python client saves them

_scope: Callable[[str], Scope] = cells.keyword(get_args(Scope), _SCOPE_NUMBERS)
_kind: Callable[[str], Kind] = cells.keyword(
    get_args(Kind), {"custom dimension": "dimension", "custom metric": "metric"}
)


@dataclass(frozen=True)
class Definition:
    parameter: str
    scope: Scope
    kind: Kind


def load_definitions(path: Path) -> tuple[Definition, ...]:
    """From a table, the Admin API's lists, or the Data API's metadata."""
    problems = Problems()
    definitions = tuple(dict.fromkeys((_from_json if holds_json(path) else _from_tables)(path, problems)))
    problems.raise_any()
    return definitions


def _from_tables(path: Path, problems: Problems) -> Iterator[Definition]:
    tables = read_tables(path, _LAYOUT)
    if not tables:
        problems.add(path, "", 'is empty. It needs a header with "parameter_name", "scope" and "kind"')
    for table in tables:
        # GA4's admin pages list dimensions and metrics apart, and say which only in a heading.
        named: list[Kind] = [kind for kind in get_args(Kind) if f"{kind}_name" in table.headings]
        for row in table.rows:
            parameter, scope = _split(row.parse("parameter_name", str, needed=True) or "")
            scope = row.parse("scope", _scope, needed=not scope) or scope
            kind = row.parse("kind", _kind, needed=not named) or next(iter(named), None)
            if scope and kind:
                yield Definition(parameter, scope, kind)
        problems.found += table.problems.found


def _from_json(path: Path, problems: Problems) -> Iterator[Definition]:
    documents = read_documents(path)
    pages = [
        page for document in documents for page in (document if isinstance(document, list) else [document])
    ]
    for page in pages:
        fields = _fields(page)
        if "parametername" in fields:  # a list of the entries themselves
            is_metric = "measurementunit" in fields or "/customMetrics/" in str(fields.get("name"))
            fields = {"custommetrics" if is_metric else "customdimensions": [page]}
        if page != {} and not any(isinstance(fields.get(key), list) for key in _LISTS):
            problems.add(path, "", "has neither customDimensions nor customMetrics, as GA4's APIs list them")
        for key, kind in _LISTS.items():
            for number, entry in enumerate(fields[key] if isinstance(fields.get(key), list) else [], 1):
                try:
                    yield from _entry(_fields(entry), kind)
                except ValueError as error:
                    problems.add(path, f"{kind} {number}", str(error))
    tokens = [_fields(page).get("nextpagetoken") for page in pages]
    if tokens and tokens[-1]:
        problems.add(path, "nextPageToken", "this is not the last page. Append the pages that follow it")


def _entry(fields: dict[str, Any], kind: Kind) -> Iterator[Definition]:
    if "apiname" in fields:
        parameter, scope = _split(str(fields["apiname"]))
        if scope:  # the rest are GA4's own fields, derived metrics and channel groups
            yield Definition(parameter, scope, kind)
    elif not fields.get("parametername"):
        raise ValueError("has neither a parameterName nor an apiName")
    else:
        text = str(fields.get("scope", "event" if kind == "metric" else ""))
        try:
            yield Definition(str(fields["parametername"]).strip(), _scope(text), kind)
        except ValueError as error:
            raise ValueError(f'scope "{text}" {error}') from None


def _fields(value: Any) -> dict[str, Any]:
    """The REST API writes camelCase, and the Python client snake_case."""
    pairs = value.items() if isinstance(value, dict) else ()
    return {key.replace("_", "").lower(): item for key, item in pairs}


def _split(name: str) -> tuple[str, Scope | None]:
    match = _API_NAME.fullmatch(name)
    return (match[2], _scope(match[1])) if match else (name, None)
