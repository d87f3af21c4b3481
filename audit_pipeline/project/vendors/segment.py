"""Segment's and RudderStack's own names, and how each turns a name into a table or a column."""

import re
from dataclasses import replace

from audit_pipeline.project.vendors.sdk_names import LIFECYCLE_EVENTS, SEGMENT_EVENTS
from audit_pipeline.project.vendors.vendor import Names, Vendor, words

PAGE_TABLES = ("pages", "screens")
"""Page and screen calls count as one event each, named after its table."""

_STANDARD_COLUMNS = words(
    "id user_id anonymous_id event event_text timestamp original_timestamp sent_at received_at"
    " uuid uuid_ts loaded_at"
)
_SDK_EVENTS = LIFECYCLE_EVENTS | set(PAGE_TABLES)
_SDK_PROPERTIES = words(
    "name category path referrer search title url keywords tab_url referring_domain initial_referrer"
    " initial_referring_domain automatic version build previous_version previous_build from_background"
    " referring_application provider"
)


def segment_slug(name: str) -> str:
    """`userID` gives `user_id`, `HTMLPage` gives `htmlpage`."""
    return "_".join(re.findall(r"[A-Z0-9]+[a-z0-9]*|[a-z0-9]+", name)).lower()


def rudderstack_slug(name: str) -> str:
    """`HTMLPage` gives `html_page`. Digits always stand apart, so `v2` and `v_2` are one key."""
    return "_".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", name)).lower()


SEGMENT = Vendor(
    type="segment",
    title="Segment",
    export="table_per_event",
    signatures=("event_text received_at|timestamp anonymous_id|user_id",),
    own_events=Names(_SDK_EVENTS | SEGMENT_EVENTS),
    own_properties=Names(prefixes=("context_",), suffixes=(".$",)),
    own_event_properties=Names(_SDK_PROPERTIES, prefixes=("campaign_",)),
    key_of=segment_slug,
    reserved_keys=_STANDARD_COLUMNS,
    has_typed_columns=True,
    is_upstream=True,
    duplicates_note="Segment's BigQuery tables keep a repeated message, and their views drop it.",
)
RUDDERSTACK = replace(
    SEGMENT,
    type="rudderstack",
    title="RudderStack",
    signatures=("event_text received_at context_destination_id|context_request_ip|context_passed_ip",),
    own_events=Names(_SDK_EVENTS),
    key_of=rudderstack_slug,
    reserved_keys=_STANDARD_COLUMNS | {"channel"},
    duplicates_note="RudderStack's BigQuery tables keep a repeated message, and their views drop it.",
)
