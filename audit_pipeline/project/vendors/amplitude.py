"""Amplitude: its warehouse exports, Fivetran's table, and the files of its Export API."""

from audit_pipeline.project.vendors.sdk_names import CAMPAIGN_KEYS, FORWARDED_EVENTS
from audit_pipeline.project.vendors.vendor import JsonTable, Names, Vendor, words

_ATTRIBUTION = CAMPAIGN_KEYS | words("referrer referring_domain")
_PREFIXES = ("$", "[Amplitude]", "[Experiment]", "[Guides-Surveys]")

AMPLITUDE = Vendor(
    type="amplitude",
    title="Amplitude",
    own_events=Names(
        FORWARDED_EVENTS
        | words("session_start session_end revenue_amount verified_revenue unverified_revenue"),
        _PREFIXES,
    ),
    own_properties=Names(frozenset(f"initial_{key}" for key in _ATTRIBUTION), _PREFIXES),
    own_event_properties=Names(_ATTRIBUTION),
    scopes=("event", "user"),
    duplicates_note=(
        "Amplitude drops a repeated insert ID as it arrives, so these rows were most likely repeated by "
        "the export. Count each uuid once in the warehouse."
    ),
    signatures=("event_type event_time amplitude_id|event_properties",),
    export=JsonTable(
        table_pattern=r"events_\d+|event",
        time="event_time",
        properties="event_properties",
        user_properties="user_properties",
        groups="groups",
        load_columns=("_fivetran_synced", "server_upload_time", "server_received_time", "processed_time"),
        needed_columns=("event_type", "event_time", "event_properties"),
        fields={
            "event_name": "event_type",
            "user_id": "user_id",
            "device_id": "device_id",
            "message_key": "uuid",
            "platform": "platform",
            "library": "library",
            "os": "os_name",
            "page": "properties.[Amplitude] Page Domain",
            "app": "app",
            "sent_version": "version_name",
            "sent_browser": "os_name",
            "sent_device": "device_family",
            "country": "country",
            "sent_session_id": "session_id",
        },
    ),
)
