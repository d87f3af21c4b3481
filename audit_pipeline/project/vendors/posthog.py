"""PostHog: batch exports of the events model, to a warehouse or to files."""

from audit_pipeline.project.vendors.sdk_names import CAMPAIGN_KEYS, LIFECYCLE_EVENTS
from audit_pipeline.project.vendors.vendor import JsonTable, Names, Vendor, words

_SURVEY_EVENTS = frozenset(f"survey {step}" for step in ("shown", "sent", "dismissed", "abandoned"))

POSTHOG = Vendor(
    type="posthog",
    title="PostHog",
    own_events=Names(LIFECYCLE_EVENTS | _SURVEY_EVENTS, ("$",)),
    own_properties=Names(CAMPAIGN_KEYS | words("token distinct_id title"), ("$",)),
    own_event_properties=Names(words("version build previous_version previous_build from_background url")),
    duplicates_note="A batch export can load a row twice. Count each uuid once in the warehouse.",
    signatures=("event distinct_id timestamp properties",),
    export=JsonTable(
        table_pattern="(posthog_)?events",
        time="timestamp",
        properties="properties",
        groups="properties.$groups",
        load_columns=("bq_ingested_timestamp", "snowflake_ingested_timestamp", "_inserted_at"),
        needed_columns=("event", "timestamp", "distinct_id", "properties"),
        sql_file="sources/posthog.sql",
        identifier_keys=("$user_id", "$device_id", "distinct_id"),
        fields={
            "event_name": "event",
            "distinct_id": "distinct_id|properties.distinct_id",
            "is_identified": "properties.$is_identified",
            "sent_device_id": "properties.$device_id",
            "message_key": "uuid",
            "library": "properties.$lib",
            "os": "properties.$os|properties.$os_name",
            "page": "properties.$host|properties.$current_url",
            "app": "properties.$app_namespace",
            "sent_version": "properties.$app_version",
            "sent_browser": "properties.$browser",
            "sent_device": "properties.$device_type",
            "country": "properties.$geoip_country_name",
            "sent_session_id": "properties.$session_id",
        },
    ),
)
