"""Renders a template in `sql/` to a statement whose values are bound, never spliced in."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context

from audit_pipeline.errors import SourceError
from audit_pipeline.storage.compiled_templates import CompiledTemplates
from audit_pipeline.warehouses.engines import DUCKDB, ENGINES
from audit_pipeline.warehouses.packed_rows import packed
from audit_pipeline.warehouses.patterns import fault, translated

Value = str | int | float | bool | date | datetime | list[str]

_MARK = re.compile("\0(\\w+)\0")
_bound: ContextVar[dict[str, Value]] = ContextVar("bound")


@dataclass(frozen=True)
class Statement:
    template: str
    dialect: str
    marked: str
    """The SQL, with each parameter's name between NUL characters."""
    parameters: Mapping[str, Value]
    partitions: Mapping[tuple[str, ...], Sequence[tuple[date, date | None]]] = field(default_factory=dict)
    """By table path, the ranges of daily partitions that it is bounded to, where that is known."""

    @property
    def sql(self) -> str:
        return _MARK.sub(lambda mark: ENGINES[self.dialect].placeholder.format(mark[1]), self.marked)

    @property
    def positional(self) -> list[Value]:
        return [self.parameters[name] for name in _MARK.findall(self.marked)]

    def result_key(self, versions: Iterable[str]) -> str:
        """Names its result on data of these versions."""
        made_from = self.marked, self.parameters, list(versions)
        return hashlib.sha256(repr(made_from).encode()).hexdigest()[:32]

    def __repr__(self) -> str:
        return f"Statement({self.template})"  # the parameters include the salt


def render(dialect: str, template: str, **context: object) -> Statement:
    """Templates have the dialect's macros as `sql`, and the filters `bind`, `json` and `quoted`."""
    environment = _environment(dialect)
    token = _bound.set({})
    try:
        marked = environment.get_template(template).render(context)
        used = set(_MARK.findall(marked))
        parameters = {name: value for name, value in _bound.get().items() if name in used}
    finally:
        _bound.reset(token)
    return Statement(template, dialect, re.sub(r"\n\s*\n\s*\n", "\n\n", marked).strip(), parameters)


@cache
def code_of(*prefixes: str) -> str:
    """A digest of the templates whose names begin so. Comments and layout do not change it."""
    environment = _environment(DUCKDB.name)
    assert environment.loader
    names = environment.list_templates(filter_func=lambda name: name.startswith(prefixes))
    text = "\n".join(environment.loader.get_source(environment, name)[0] for name in names)
    return hashlib.sha256("".join(re.sub(r"(?ms)\{#.*?#\}|^ *--.*?$", "", text).split()).encode()).hexdigest()


def _bind(value: Value, name: str) -> str:
    """A name that is taken by another value gains a number."""
    bound, candidate, number = _bound.get(), name, 1
    while (taken := bound.setdefault(candidate, value)) != value or type(taken) is not type(value):
        number = len(bound) if number == 1 else number + 1
        candidate = f"{name}_{number}"
    return f"\0{candidate}\0"


def _quoted(dialect: str, name: str) -> str:
    if not name or re.search(r"[`\"\\\x00-\x1f]", name):
        raise SourceError(f"The name {name!r} cannot be quoted safely.", "Rename that table or column.")
    quote = ENGINES[dialect].quote
    return f"{quote}{name}{quote}"


@cache
def _environment(dialect: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("audit_pipeline_sql", "."),
        bytecode_cache=CompiledTemplates(dialect, __file__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Jinja runs a plain filter on a literal once, as it compiles, and later renders would lack the value.
    environment.filters["bind"] = pass_context(lambda _, value, name: _bind(value, name))
    environment.filters["json"] = lambda value: json.dumps(value, separators=(",", ":"), default=str)
    environment.filters["packed"] = packed
    environment.filters["quoted"] = lambda name: _quoted(dialect, name)
    # A plan's pattern in the dialect's spelling, or nothing if it cannot be run.
    environment.filters["translated"] = environment.tests["translated"] = lambda pattern: (
        "" if fault(pattern, dialect) else translated(pattern, dialect)
    )
    environment.globals["sql"] = environment.get_template(f"dialects/{dialect}.sql").module
    return environment
