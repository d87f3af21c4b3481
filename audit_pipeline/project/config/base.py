"""The base of every section of a YAML file, and the value types that sections share."""

import ast
import glob
import inspect
import re
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from textwrap import dedent
from typing import Annotated, Any, ClassVar, Self, TypeVar
from zoneinfo import available_timezones

from croniter import CroniterBadDateError, croniter
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from audit_pipeline.wording import did_you_mean, listed

T = TypeVar("T")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_DURATION = r"^\s*(\d{1,6}(?:\.\d+)?)\s*([smhd])\s*$"


def descriptions(section: type[BaseModel]) -> dict[str, str]:
    """Each setting's docstring. Pydantic would read them all at import, which takes a third of a second."""
    found = {}
    for base in reversed([base for base in section.__mro__ if issubclass(base, Section)]):
        [definition] = ast.parse(dedent(inspect.getsource(base))).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[name] = inspect.cleandoc(text)
    return found


def _describe(schema: dict[str, Any], section: type[BaseModel]) -> None:
    for name, text in descriptions(section).items():
        if field := section.model_fields.get(name):
            schema["properties"][field.alias or name]["description"] = text


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        defer_build=True,
        json_schema_extra=_describe,
        hide_input_in_errors=True,
        allow_inf_nan=False,
    )
    shorthand: ClassVar[str] = ""
    """The key that is meant when the section is written as one text."""

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, data: Any, info: ValidationInfo) -> Any:
        """Only the section knows its own keys, so it leaves the suggestions for the loader."""
        if not isinstance(data, dict):
            return {cls.shorthand: data} if cls.shorthand and isinstance(data, str) else data
        if info.context:
            for key in data.keys() - cls.model_fields.keys():
                info.context["suggestions"][key] = did_you_mean(str(key), cls.model_fields)
        # A key with nothing after it means "the default", as when its lines are commented out.
        return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}

    @model_validator(mode="after")
    def _checked(self) -> Self:
        self.check()
        return self

    def check(self) -> None:
        """Raises ValueError when keys that are each valid do not fit together."""

    def require_one(self, *keys: str) -> None:
        if sum(bool(getattr(self, key)) for key in keys) != 1:
            raise ValueError(f"give one of {listed((f'`{key}`' for key in keys), conjunction='or')}")


def folder_of(info: ValidationInfo) -> Path:
    return Path(info.context["folder"]) if info.context else Path()


def _positive(value: timedelta) -> timedelta:
    if not value:
        raise ValueError("should be more than zero")
    return value


def _path(value: Path, info: ValidationInfo) -> Path:
    return folder_of(info) / value.expanduser()


def _glob(value: str, info: ValidationInfo) -> str:
    return str(Path(glob.escape(str(folder_of(info)))) / Path(value).expanduser())


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def duration(value: Any) -> timedelta:
    if isinstance(value, timedelta):
        return value
    if not (match := re.match(_DURATION, str(value).lower())):
        raise ValueError("write a number and a unit, such as 90s, 30m, 24h or 7d")
    return timedelta(seconds=float(match[1]) * _SECONDS[match[2]])


def _timezone(value: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if value.lower() not in zones:
        raise ValueError(f'"{value}" is not an IANA time zone, such as America/New_York')
    return zones[value.lower()]


def _cron(value: str) -> str:
    if len(value.split()) != 5 or not croniter.is_valid(value):
        raise ValueError(f'"{value}" is not a cron line of five fields, such as "0 6 * * *"')
    return value


def _dagster_cron(value: str) -> str:
    """Dagster has its own, older copy of croniter, and one line that it refuses stops every schedule."""
    _, _, day, _, weekday = value.lower().split()
    if "w" in day or re.search(r"\d-\w+#|-\d+#", weekday):
        raise ValueError(
            f'Dagster cannot schedule "{value}": it takes no W, and no range of numbers before a #'
        )
    times = croniter(value)
    try:
        times.get_next()
    except CroniterBadDateError:
        raise ValueError(f'"{value}" is never due: no month that it names has that day') from None
    if times.expanded[3] == [2] and times.expanded[2] in ([30], [31]):
        raise ValueError(f'Dagster cannot schedule "{value}": February has no such day')
    return value


def _url(text: str) -> str:
    # The message leaves the text out, because a webhook's address is its password.
    if not re.fullmatch(r"https?://[^\s/]\S{0,1999}", text.strip(), re.IGNORECASE):
        raise ValueError("should be an address that starts with https://")
    return text.strip()


def _key(value: str) -> str:
    # Keys name Dagster assets and folders of the state.
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,62}", value):
        raise ValueError("a name starts with a letter and holds only letters, digits and underscores")
    return value


def _identifier(value: str) -> str:
    if not re.fullmatch(r"[\w$][\w$ .:-]{0,1023}", value):
        raise ValueError(f'"{value}" is not the name of a dataset, table or column')
    return value


OneOrMany = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
ProjectPath = Annotated[Path, AfterValidator(_path)]
Globs = OneOrMany[Annotated[str, Field(min_length=1), AfterValidator(_glob)]]
Duration = Annotated[
    timedelta, BeforeValidator(duration), WithJsonSchema({"type": "string", "pattern": _DURATION})
]
Span = Annotated[Duration, AfterValidator(_positive)]
TimeZone = Annotated[str, AfterValidator(_timezone)]
ExternalCron = Annotated[str, AfterValidator(_cron)]
"""Of another scheduler."""
Cron = Annotated[ExternalCron, AfterValidator(_dagster_cron)]
Key = Annotated[str, AfterValidator(_key)]
Identifier = Annotated[str, AfterValidator(_identifier)]
Url = Annotated[str, AfterValidator(_url)]
SecretUrl = Annotated[SecretStr, AfterValidator(lambda secret: SecretStr(_url(secret.get_secret_value())))]
Percent = Annotated[float, Field(ge=0, le=100)]


class Location(Section):
    """Where tables are: export files, or a dataset in a warehouse."""

    files: Globs = ()
    """A glob or a list of globs over Parquet, NDJSON or CSV files."""
    warehouse: str | None = None
    """A key of `warehouses`."""
    dataset: Identifier | None = None
    """The dataset or schema, as `name` or `project.name`."""
    table: Identifier | None = None
    """One table, as `name` or `dataset.name`."""

    def check(self) -> None:
        if bool(self.files) == bool(self.warehouse):
            raise ValueError("give either `files` or `warehouse`")
        if self.warehouse and not (self.dataset or self.table):
            raise ValueError("`warehouse` needs a `dataset` or a `table`")
