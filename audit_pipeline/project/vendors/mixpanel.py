"""Mixpanel: a JSON pipeline's table or files, Fivetran's table, and the raw export."""

from audit_pipeline.project.vendors.sdk_names import CAMPAIGN_KEYS, FORWARDED_EVENTS
from audit_pipeline.project.vendors.vendor import JsonTable, Names, Vendor, words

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
    signatures=("event properties.time", "event_name|name distinct_id time"),
    # The raw export keeps all but the event's name in `properties`. Pipelines and Fivetran move some to columns.
    export=JsonTable(
        table_pattern="mp_master_event|event",
        time="time|properties.time",
        properties="properties",
        load_columns=("_fivetran_synced",),
        needed_columns=("event_name|event|name", "properties"),
        sql_file="sources/mixpanel.sql",
        identifier_keys=("$user_id", "$device_id", "distinct_id"),
        moved_properties={f"${name}": name for name in ("current_url", "referrer", "initial_referrer")},
        empty_is_null=True,
        fields={
            "event_name": "event_name|event|name",
            "user_id": "user_id|properties.$user_id",
            "sent_device_id": "device_id|properties.$device_id",
            "distinct_id": "distinct_id|properties.distinct_id",
            "insert_id": "insert_id|properties.$insert_id",
            "library": "mp_lib|properties.mp_lib",
            "os": "os|properties.$os",
            "page": "current_url|properties.$current_url",
            "sent_version": "app_version_string|properties.$app_version_string"
            "|app_version|properties.$app_version",
            "sent_browser": "browser|properties.$browser",
            "sent_device": "device|properties.$device",
            "country": "mp_country_code|properties.mp_country_code",
        },
    ),
)
