"""PostHog: batch exports of the events model, to a warehouse or to files."""

from audit_pipeline.events.vendors.sdk_names import CAMPAIGN_KEYS, LIFECYCLE_EVENTS
from audit_pipeline.events.vendors.single_table import SingleTable
from audit_pipeline.events.vendors.vendor import Names, Vendor, words

_SURVEY_EVENTS = frozenset(f"survey {step}" for step in ("shown", "sent", "dismissed", "abandoned"))

POSTHOG = Vendor(
    type="posthog",
    title="PostHog",
    own_events=Names(LIFECYCLE_EVENTS | _SURVEY_EVENTS, ("$",)),
    own_properties=Names(CAMPAIGN_KEYS | words("token distinct_id title"), ("$",)),
    own_event_properties=Names(words("version build previous_version previous_build from_background url")),
    duplicates_note="A batch export can load a row twice. Count each uuid once in the warehouse.",
)


class PostHogExport(SingleTable):
    staging_file = "sources/posthog.sql"
    table_pattern = "(posthog_)?events"
    time_column = "timestamp"
    load_columns = ("bq_ingested_timestamp", "snowflake_ingested_timestamp", "_inserted_at")
    needed_columns = ("event", "timestamp", "distinct_id", "properties")
    other_columns = ("uuid",)
