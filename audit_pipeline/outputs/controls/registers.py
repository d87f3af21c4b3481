"""The tables that people keep for the controls: owners, the API calendar, access lists and run logs."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from audit_pipeline.storage.tables import Layout, Row, SavedTable, cells, read_table
from audit_pipeline.wording import did_you_mean

# Placeholders that people type into an empty cell.
_BLANK = re.compile(r"[-–—?\s]*|n/?a|none|null|no|false|tbd|tba|todo|nobody|unknown|unassigned|never", re.I)
_NO_SUNSET = re.compile(r"[-–—]|n/?a|none|never|not announced", re.I)
_BROAD_ROLE = re.compile(
    r"^(domain:|projectreaders|projectviewer:)"
    r"|(?<![a-z])(public|everyone|company|agency|agencies|all[ _-]?(authenticated)?[ _-]?"
    r"(users|staff|employees))(?![a-z]|\.[a-z]+$)|(?<![a-z._-])all@"
)
_CLOCK = re.compile(r"\s(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?$", re.I)
_FINISHED = (
    *("success", "succeeded", "successful", "completed", "pass", "passed", "ok", "warn"),
    *("failed", "failure", "fail", "error"),
)
_UNFINISHED = (
    *("cancelled", "canceled", "skipped", "missed", "crashed", "timeout", "timed_out", "upstream_failed"),
    *("scheduled", "pending", "queued", "starting", "started", "running", "in_progress", "up_for_retry"),
)


@dataclass(frozen=True)
class Ownership:
    owner: str = ""
    backup: str = ""
    acknowledged: date | None = None


@dataclass(frozen=True)
class ApiJob:
    job: str
    api: str
    version: str
    sunset: date | None
    never_sunsets: bool
    migration_owner: str
    outputs: tuple[str, ...]
    """Those that depend on it. Empty means all."""


@dataclass(frozen=True)
class Grant:
    dataset: str
    """A dataset, a table or `project.*`, in lower case, with as much of its full name as was given."""
    role: str
    is_broad: bool
    is_documented: bool

    def covers(self, path: Sequence[str]) -> bool:
        """`path` is a table's full name. Either side may leave out the project or database."""
        given, table = self.dataset.split("."), [part.lower() for part in path]
        if given[-1] == "*":
            parents = (table[:end] for end in range(1, len(table)))
            return given == ["*"] or any(_ends_alike(given[:-1], parent) for parent in parents)
        is_table = (len(given) > 1 or len(table) == 1) and _ends_alike(given, table)
        return is_table or (len(table) > 1 and _ends_alike(given, table[:-1]))


def _ends_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))


def filled(text: str) -> str:
    return "" if _BLANK.fullmatch(text.strip()) else text.strip()


def read_owner_register(path: Path) -> dict[str, Ownership]:
    """By the lower-case name of an output, a source or an alert route."""
    aliases = {"output": "name", "source": "name", "backup_owner": "backup", "deputy": "backup"}
    aliases |= {"last_acknowledged": "acknowledged", "acknowledged_on": "acknowledged"}
    table = read_table(path, Layout(("name", "owner"), ("backup", "acknowledged"), aliases))
    register: dict[str, Ownership] = {}
    for row in table.rows:
        entry = Ownership(filled(row["owner"]), filled(row["backup"]), _day(table, row, "acknowledged"))
        name = row.parse("name", str.lower, needed=True)
        if name and register.setdefault(name, entry) != entry:
            row.reject(f'"{name}" is listed twice, with different details')
    table.problems.raise_any()
    return register


def read_api_calendar(path: Path, outputs: Collection[str]) -> list[ApiJob]:
    aliases = {"sunset_date": "sunset", "api_version": "version", "output": "outputs", "job_name": "job"}
    table = read_table(
        path, Layout(("job", "sunset"), ("api", "version", "migration_owner", "outputs"), aliases)
    )
    jobs = []
    for row in table.rows:
        never = bool(_NO_SUNSET.fullmatch(row["sunset"]))
        job = ApiJob(
            job=row.parse("job", str, needed=True) or "",
            api=row["api"],
            version=row["version"],
            sunset=None if never else _day(table, row, "sunset"),
            never_sunsets=never,
            migration_owner=filled(row["migration_owner"]),
            outputs=row.parse("outputs", partial(_output_keys, known=outputs)) or (),
        )
        jobs.append(job)
    table.problems.raise_any()
    return list(dict.fromkeys(jobs))


def read_access_lists(path: Path) -> list[Grant]:
    """The aliases fit BigQuery's OBJECT_PRIVILEGES and Snowflake's SHOW GRANTS."""
    aliases = dict.fromkeys(("schema", "object_name", "name"), "dataset") | {"documented": "documentation"}
    aliases |= dict.fromkeys(("grantee", "grantee_name", "principal", "member"), "role")
    table = read_table(
        path, Layout(("dataset", "role"), ("table", "object_schema", "broad", "documentation"), aliases)
    )
    grants = []
    for row in table.rows:
        parts = (filled(row["object_schema"]), row.parse("dataset", str, needed=True), filled(row["table"]))
        dataset = re.sub(r'["`]', "", ".".join(filter(None, parts))).replace(":", ".").lower()
        said_broad = row.parse("broad", cells.yes_no)
        for role in row.parse("role", partial(cells.items, separators="|,;"), needed=True) or ():
            is_broad = bool(_BROAD_ROLE.search(role.lower())) if said_broad is None else said_broad
            grants.append(Grant(dataset, role, is_broad, bool(filled(row["documentation"]))))
    table.problems.raise_any()
    return grants


def read_run_log(path: Path, timezone: str) -> list[datetime]:
    """The start times of the finished runs. A run whose tests failed counts as finished."""
    aliases = {"start_date": "started_at", "start_time": "started_at", "state": "status"}
    table = read_table(path, Layout(("started_at",), ("status",), aliases))
    status = cells.keyword((*_FINISHED, *_UNFINISHED))
    moment = partial(_time, days={_CLOCK.sub("", row["started_at"]) for row in table.rows})
    starts = [
        row.parse("started_at", moment, needed=True)
        for row in table.rows
        if row.parse("status", status) not in _UNFINISHED
    ]
    table.problems.raise_any()
    return sorted(at if at.tzinfo else at.replace(tzinfo=ZoneInfo(timezone)) for at in starts if at)


def _day(table: SavedTable, row: Row, column: str) -> date | None:
    others = (other[column] for other in table.rows)
    return row.parse(column, partial(cells.day, among=others)) if filled(row[column]) else None


def _time(text: str, days: Collection[str]) -> datetime:
    """As a scheduler writes it, or as a spreadsheet saves it again."""
    with suppress(ValueError):
        if ":" in text:  # a date alone would be read as midnight
            return datetime.fromisoformat(text.replace(" UTC", "Z"))
    if not (clock := _CLOCK.search(text)):
        raise ValueError("is not a time such as 2026-10-28 06:00")
    hour, half = int(clock[1]), (clock[4] or "").lower()
    hour = hour % 12 + 12 * (half == "pm") if half else hour
    if hour > 23 or max(int(clock[2]), int(clock[3] or 0)) > 59:
        raise ValueError("is not a time of day")
    return datetime.combine(cells.day(text[: clock.start()], days), time(hour, int(clock[2])))


def _output_keys(text: str, known: Collection[str]) -> tuple[str, ...]:
    keys = {key.lower(): key for key in known}
    names = cells.items(text.lower(), "|,;")
    if unknown := next((name for name in names if name not in keys), None):
        raise ValueError(f"names an output that audit.yaml does not have.{did_you_mean(unknown, known)}")
    return tuple(keys[name] for name in names)
