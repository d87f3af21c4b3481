"""Parsers for one cell. Each raises a ValueError whose text continues `tier "9" ...`."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import TypeVar

from audit_pipeline.wording import did_you_mean

Word = TypeVar("Word", bound=str)

_YES = {
    *("yes", "y", "true", "t", "1", "1.0", "x", "on", "✓", "✔", "✅", "required"),
    *("wahr", "vrai", "ja", "oui"),
}
_NO = {"no", "n", "false", "f", "0", "0.0", "-", "–", "off", "optional", "falsch", "faux", "nein", "non"}

_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{2,3}})*{0}\d{{3}}"  # groups of two are Indian: 12,34,567
_SPACES = re.compile(r"(?<=\d)[\s'’_](?=\d{3})")
_PLAIN_NUMBER = re.compile(r"(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:e[+-]?\d{1,2})?", re.IGNORECASE)
_LARGEST_RATIO = 10
_EITHER_MARK = re.compile(r"[+\-−]?[1-9]\d{0,2}[.,]\d{3}")
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥￥₹₩₺₽₫₪₱฿₦₴]|[A-Z]{3}|kr\.?|zł|Kč|Ft|Rp|Rs\.?|RM|R|lei|[円元원])"
_AMOUNT = re.compile(rf"([-−(]?){_CURRENCY}?\s?([-−]?[\d.,].*?)\s?{_CURRENCY}?\)?")

_TIME = re.compile(
    r"[T ]\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([AP]M)?\s*(Z|UTC|[+-]\d\d(:?\d\d)?)?$", re.IGNORECASE
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_NAMED_MONTHS = [form for m in ("%b", "%B") for form in (f"%d {m} %Y", f"{m} %d %Y", f"%d {m} %y")]
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)


def keyword(words: Iterable[Word], aliases: Mapping[str, Word] | None = None) -> Callable[[str], Word]:
    """A parser that accepts the words in any case, with spaces or hyphens for underscores."""
    known = {_squeezed(word): word for word in words}
    accepted = {_squeezed(alias): word for alias, word in (aliases or {}).items()} | known

    def parse(text: str) -> Word:
        if _squeezed(text) not in accepted:
            raise ValueError(
                f"is not one of {', '.join(known.values())}.{did_you_mean(text, known.values())}"
            )
        return accepted[_squeezed(text)]

    return parse


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_-]+", "", text.lower())


def yes_no(text: str) -> bool:
    if text.lower() not in _YES | _NO:
        raise ValueError("is neither yes nor no")
    return text.lower() in _YES


def items(text: str, separators: str = "|") -> tuple[str, ...]:
    """A list without repeats. Line breaks separate too; `\\|`, and a comma in brackets, do not."""
    parts = re.split(rf"(?<!\\)\||[{re.escape(separators)}\n](?<!\|)(?![^()|]*\))", text)
    return tuple(dict.fromkeys(part.strip().replace("\\|", "|") for part in parts if part.strip()))


def joined(values: Iterable[str]) -> str:
    """The cell that `items` reads back."""
    return "|".join(value.replace("|", "\\|") for value in values)


def can_be_joined(values: tuple[str, ...]) -> bool:
    """Padding, a line break or a repeat would not come back from the cell."""
    return items(joined(values)) == values


def whole_number(text: str) -> int:
    """A count. It has no decimals, so 1,234 and 1.234 both have a thousands separator."""
    grouped = any(re.fullmatch(_GROUPED.format(mark), text) for mark in (",", r"\."))
    value = _decimal(re.sub("[.,]", "", text) if grouped else text)
    if value < 0 or value != value.to_integral_value():
        raise ValueError("is not a whole number of 0 or more")
    return int(value)


def number(text: str) -> float:
    return float(_decimal(text))


def numbers(column: Iterable[str], beside: Iterable[str] = ()) -> Callable[[str], float]:
    """The parser for a column, in which 1.500 is read as its other cells show, or else the cells `beside` it."""
    marks = _decimal_marks(column) or _decimal_marks(cell.rstrip("% ") for cell in beside)

    def parse(text: str) -> float:
        if not _EITHER_MARK.fullmatch(text):
            return number(text)
        if len(marks) == 1:
            return number(text.replace(",", ".") if text[-4] in marks else text.replace(text[-4], ""))
        if marks or text.endswith("0"):  # a program writes 1.5, not 1.500
            whole, fraction = text.replace(text[-4], ""), text.replace(",", ".").rstrip("0").rstrip(".")
            raise ValueError(f"could be {whole} or {fraction}. Write the column's numbers as 1234.50")
        return number(text)

    return parse


def amounts(column: Iterable[str], beside: Iterable[str] = ()) -> Callable[[str], float]:
    """As `numbers`, for money, which may have a currency's sign or code, and brackets for a credit."""
    parse = numbers(map(_bare, column), beside)
    return lambda text: parse(_bare(text))


def _bare(amount: str) -> str:
    match = _AMOUNT.fullmatch(amount)
    return ("-" if match[1] else "") + match[2] if match else amount


def _decimal_marks(texts: Iterable[str]) -> set[str]:
    """Those that the cells show. 1,234,567 shows a point, since its commas cannot be one."""
    marks = set()
    for text in set(texts):
        if (found := re.findall("[.,]", text)) and not _EITHER_MARK.fullmatch(text):
            with suppress(ValueError):
                _decimal(text)
                marks.add(found[-1] if found.count(found[-1]) == 1 else ".,".replace(found[-1], ""))
    return marks


def ratio(text: str) -> float:
    """0.85, 0,85 or 85%."""
    if text.endswith("%"):
        value = _decimal(text[:-1].strip()) / 100
    elif (value := _decimal(text)) > _LARGEST_RATIO:
        raise ValueError(f"is too large for a ratio. Write {value / 100:f} or {value:f}%")
    if value < 0:
        raise ValueError("is below 0")
    return float(value)


def _decimal(text: str) -> Decimal:
    digits = _SPACES.sub("", text.lstrip("+-−"))
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text.lstrip("+-−")):
        as_whole, as_fraction = digits.replace(",", ""), digits.replace(",", ".")
        raise ValueError(f"could be {as_whole} or {as_fraction}. Write one of those")
    if re.fullmatch(_GROUPED.format(",") + r"(\.\d*)?", digits) and not re.fullmatch(r"\d+,\d+", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(_GROUPED.format(r"\.") + r"(,\d*)?", digits) and not re.fullmatch(r"\d+\.\d+", digits):
        digits = digits.replace(".", "")
    if not _PLAIN_NUMBER.fullmatch(digits := digits.replace(",", ".")):
        raise ValueError("is not a number")
    return -Decimal(digits) if text.startswith(("-", "−")) else Decimal(digits)


def day(text: str, among: Iterable[str] = ()) -> date:
    """A date. `among` are the table's other dates, which may show whether the day or the month is first."""
    text = _TIME.sub("", text).strip()
    with suppress(ValueError):
        if match := _YEAR_FIRST.fullmatch(text):
            return date(*map(int, filter(None, match.groups())))
    if readings := _readings(text):
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        shown = {next(iter(r)) for other in among if len(r := _readings(_TIME.sub("", other))) == 1}
        if len(shown) == 1:
            return readings[shown.pop()]
        first, second = readings.values()
        raise ValueError(f"could be {first} or {second}. Write the date as year-month-day")
    if re.fullmatch(r"[3-6]\d{4}", text):
        return _SPREADSHEET_DAY_ZERO + timedelta(days=int(text))
    words = " ".join(re.findall(r"\d+|[a-z]{3,}", text.lower())).replace("sept ", "sep ")
    for form in _NAMED_MONTHS:
        with suppress(ValueError):
            return datetime.strptime(words, form).date()  # noqa: DTZ007
    raise ValueError("is not a date such as 2026-10-28")


def _readings(text: str) -> dict[str, date]:
    """The valid dates that 03/04/2026 can mean, by what comes first. With dots it is always the day."""
    readings: dict[str, date] = {}
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        year += 2000 if year < 100 else 0
        with suppress(ValueError):
            readings["day"] = date(year, second, first)
        with suppress(ValueError):
            if match[2] != "." or not readings:
                readings["month"] = date(year, first, second)
    return readings
