"""Mixpanel: a JSON pipeline's table or files, Fivetran's table, and the raw export."""

from audit_pipeline.events.vendors.sdk_names import CAMPAIGN_KEYS, FORWARDED_EVENTS
from audit_pipeline.events.vendors.single_table import SingleTable
from audit_pipeline.events.vendors.vendor import Names, Vendor, words

_DEFAULT_KEYS = words("""
    time distinct_id token ip
    current_page_title current_domain current_url_path current_url_protocol current_url_search
""")

MIXPANEL = Vendor(
    type="mixpanel",
    title="Mixpanel",
    own_events=Names(FORWARDED_EVENTS | {"mp_page_view"}, ("$",)),
    own_properties=Names(_DEFAULT_KEYS | CAMPAIGN_KEYS, ("$", "mp_")),
    duplicates_note="Mixpanel's reports count such rows once; its exports and pipelines keep them all.",
    identity_note=" Here user_id is $user_id, and a distinct_id without one counts as the device_id.",
)


class MixpanelExport(SingleTable):
    staging_file = "sources/mixpanel.sql"
    table_pattern = "mp_master_event|event"
    time_column = "time"
    load_columns = ("_fivetran_synced",)
    needed_columns = ("event_name|event|name", "properties")
    other_columns = (
        *("distinct_id", "user_id", "device_id", "insert_id"),
        *("mp_lib", "os", "app_version_string", "app_version", "current_url", "referrer", "initial_referrer"),
    )
