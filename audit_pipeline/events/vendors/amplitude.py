"""Amplitude: its warehouse exports, Fivetran's table, and the files of its Export API."""

from audit_pipeline.events.vendors.sdk_names import CAMPAIGN_KEYS, FORWARDED_EVENTS
from audit_pipeline.events.vendors.single_table import SingleTable
from audit_pipeline.events.vendors.vendor import Names, Vendor, words

_ATTRIBUTION = CAMPAIGN_KEYS | words("referrer referring_domain")

AMPLITUDE = Vendor(
    type="amplitude",
    title="Amplitude",
    own_events=Names(
        FORWARDED_EVENTS
        | words("session_start session_end revenue_amount verified_revenue unverified_revenue"),
        ("$", "[Amplitude]", "[Experiment]", "[Guides-Surveys]"),
    ),
    own_properties=Names(
        frozenset(f"initial_{key}" for key in _ATTRIBUTION),
        ("$", "[Amplitude]", "[Experiment]", "[Guides-Surveys]"),
    ),
    own_event_properties=Names(_ATTRIBUTION),
    scopes=("event", "user"),
    duplicates_note=(
        "Amplitude drops a repeated insert ID as it arrives, so these rows were most likely repeated by "
        "the export. Count each uuid once in the warehouse."
    ),
)


class AmplitudeExport(SingleTable):
    staging_file = "sources/amplitude.sql"
    table_pattern = r"events_\d+|event"
    time_column = "event_time"
    load_columns = ("_fivetran_synced", "server_upload_time")
    needed_columns = ("event_type", "event_time", "event_properties")
    other_columns = (
        *("uuid", "user_id", "device_id", "user_properties", "groups"),
        *("platform", "library", "os_name", "app", "version_name"),
    )
