"""The calls that Segment's and RudderStack's SDKs send, rewritten as one table of events."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from audit_pipeline.errors import refusal
from audit_pipeline.project.plan.json_file import read_documents
from audit_pipeline.project.vendors.segment import SEGMENT
from audit_pipeline.project.vendors.vendor import JsonTable
from audit_pipeline.wording import listed

CALLS = replace(
    SEGMENT,
    export=JsonTable(
        table_pattern="calls",
        time="time",
        properties="properties",
        fields={
            name: name for name in ("event_name", "user_id", "device_id", "message_key", "library", "os")
        },
    ),
    scopes=("event",),
    key_of=str,
    reserved_keys=frozenset(),
    has_typed_columns=False,
)
"""No loader has turned keys into columns yet, so they keep their spelling and each value its type."""

_EVENT_NAMES = {"page": "pages", "screen": "screens"}
_TYPES = ("track", "page", "screen", "identify", "group", "alias")


def are_calls(keys: set[str]) -> bool:
    """`keys` are a JSON file's, in lower case. An export writes `user_id` where a call has `userId`."""
    is_call = {"type", "event"} <= keys or not keys.isdisjoint({"anonymousid", "userid", "messageid"})
    return "batch" in keys or is_call


def as_rows(path: Path) -> Iterator[dict[str, Any]]:
    """A row for each track, page and screen call."""
    for number, call in enumerate(_calls(path), 1):
        if not isinstance(call, dict):
            raise refusal(path, "is not a JSON object", f"call {number}")
        kind = _type_of(call)
        if kind not in _TYPES:
            raise refusal(path, f"has no `type` of {listed(_TYPES, conjunction='or')}", f"call {number}")
        if kind == "track" and not (isinstance(call.get("event"), str) and call["event"].strip()):
            raise refusal(path, "is a track call with no event name", f"call {number}")
        if kind == "track" or kind in _EVENT_NAMES:
            yield {
                "time": "2000-01-01",  # a call needs no timestamp
                "event_name": _EVENT_NAMES.get(kind) or call["event"],
                "properties": call.get("properties"),
                "user_id": call.get("userId"),
                "device_id": call.get("anonymousId"),
                "message_key": call.get("messageId"),
                "library": _at(call, "context", "library", "name"),
                "os": _at(call, "context", "os", "name"),
            }


def _type_of(call: dict[str, Any]) -> str:
    """The body of a request to /v1/track or /v1/identify needs no `type`. A page's looks like a screen's."""
    if given := call.get("type"):
        return str(given).strip().lower()
    if "event" in call:
        return "track"
    is_about_a_user = call.keys() & {"userId", "anonymousId"} and not call.keys() & {"name", "properties"}
    return "identify" if is_about_a_user else ""


def _calls(path: Path) -> Iterator[object]:
    """Calls come one after another, in a list, or in a batch that may hold their `context`."""
    for value in read_documents(path):
        for item in value if isinstance(value, list) else [value]:
            if isinstance(batch := _at(item, "batch"), list):
                shared = {"context": item.get("context")}
                yield from (shared | call if isinstance(call, dict) else call for call in batch)
            else:
                yield item


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
