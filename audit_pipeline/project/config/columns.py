"""`columns` under `reads`: what each row of a table must hold, in the tracking plan's words."""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from audit_pipeline.project.config.base import Identifier, OneOrMany, Section, duration
from audit_pipeline.project.plan.columns import condition
from audit_pipeline.storage.tables import cells

_LONGEST_OFFSET = timedelta(days=36_500)


def limit_of(text: str, now: datetime, *, is_max: bool) -> float | datetime:
    if found := re.fullmatch(r"now\s*(?:([+-])(.+))?", text.lower()):
        offset = min(duration(found[2] or "0s"), _LONGEST_OFFSET)
        return now - offset if found[1] == "-" else now + offset
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    return time_of(text, is_max=is_max)


def time_of(text: str, *, is_max: bool = False) -> datetime:
    """In UTC, unless it names an offset. A date as a maximum includes its whole day."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time.max if is_max else time.min, UTC)
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _limit(value: Any) -> str:
    try:
        limit_of(text := str(value).strip(), datetime.now(UTC), is_max=False)
    except ValueError:
        raise ValueError("write a number, a date such as 2026-10-28, now, or now-90d") from None
    return text


def _values(value: Any) -> Any:
    values = cells.items(value) if isinstance(value, str) else value if isinstance(value, list) else [value]
    if len({isinstance(each, bool) for each in values}) > 1:
        raise ValueError('YAML reads NO, yes, on and off as true or false. Put them in quotes, as in "NO"')
    return [str(each).lower() if isinstance(each, bool | date) else each for each in values]


def _condition(text: str) -> str:
    condition(text)
    return text


_Limit = Annotated[str, BeforeValidator(_limit, json_schema_input_type=str | float)]
_Value = str | float | bool
_Values = Annotated[tuple[str, ...], BeforeValidator(_values, json_schema_input_type=_Value | list[_Value])]


class ColumnRules(Section):
    """Only the three `required` rules judge a null or blank value."""

    required: bool = False
    """Every row has a value."""
    required_if: Annotated[str, AfterValidator(_condition)] | None = None
    """Required where another column has a value, as `value`, or a certain one, as `method=post`."""
    required_unless: OneOrMany[Identifier] = ()
    """Required where none of these columns has a value."""
    allowed_values: _Values = ()
    """The complete list."""
    pattern: str = ""
    """A regular expression as in JSON Schema: found anywhere in the value, unless anchored."""
    min: _Limit | None = None
    """The least value: a number, a date, `now`, or a time such as `now-90d`."""
    max: _Limit | None = None
    """The greatest value, in the same forms."""

    def check(self) -> None:
        if self.min and self.max:
            now = datetime.now(UTC)
            low: Any = limit_of(self.min, now, is_max=False)
            high: Any = limit_of(self.max, now, is_max=True)
            if type(low) is not type(high):
                raise ValueError("`min` and `max` should be both numbers or both times")
            if low > high:
                raise ValueError("`min` is above `max`")
