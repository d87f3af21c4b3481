"""The names that GA4 sends by itself, reserves, or fills its own reports from; and its naming rules."""

import re

from audit_pipeline.project.vendors.vendor import Names, Vendor, words

LONGEST_NAME = 40

AUTOMATIC_EVENTS = words("""
    first_visit session_start user_engagement page_view scroll click file_download view_search_results
    video_start video_progress video_complete form_start form_submit first_open screen_view error
    app_update os_update app_exception app_remove app_clear_data in_app_purchase app_store_refund
    app_store_subscription_cancel app_store_subscription_convert app_store_subscription_renew
    ad_click ad_exposure ad_impression ad_query ad_reward adunit_exposure
    notification_dismiss notification_foreground notification_open notification_receive notification_send
    firebase_in_app_message_action firebase_in_app_message_dismiss firebase_in_app_message_impression
    dynamic_link_app_open dynamic_link_app_update dynamic_link_first_open firebase_campaign
""")

# Google reserves the automatic names too, but a plan may rightly list an event that GA4 sends itself.
RESERVED_EVENTS = Names(
    words("ad_activeview app_background app_install app_upgrade session_start_with_rollout view_complete"),
    prefixes=("firebase_", "ga_", "google_", "query_id"),
)
RESERVED_PARAMETER_PREFIXES = ("_", "firebase_", "ga_", "google_", "gtag.")

# On any event.
COMMON_PARAMETERS = words("""
    session_engaged engaged_session_event engagement_time_msec entrances ignore_referrer debug_mode
    debug_event batch_page_id batch_ordering_id synthetic_bundle page_location page_referrer page_title
    page_path language screen_resolution source medium campaign campaign_id term content gclid gclsrc dclid
    srsltid gad_source gad_campaignid traffic_type
""")
# On the automatic events that they belong to.
EVENT_PARAMETERS = words("""
    percent_scrolled link_classes link_domain link_id link_text link_url outbound file_extension file_name
    search_term unique_search_term video_current_time video_duration video_percent video_provider
    video_title video_url visible form_id form_name form_destination form_submit_text form_length
    first_field_id first_field_name first_field_type first_field_position
    previous_gmp_app_id updated_with_analytics previous_first_open_count system_app system_app_update
    deferred_analytics_collection reset_analytics_cause previous_app_version previous_os_version fatal
    timestamp product_id price value currency quantity subscription free_trial introductory_price
    cancellation_reason renewal_count ad_event_id ad_unit_id ad_unit_code exposure_time reward_type
    reward_value message_id message_name message_time message_device_time message_channel message_type
    topic label accept_time aclid cp1 anid click_timestamp campaign_info_source
""")
OWN_USER_PROPERTIES = words("""
    first_open_after_install first_open_time first_visit_time last_deep_link_referrer last_gclid user_id
""")

ITEM_FIELDS = words("""
    item_id item_name item_brand item_variant item_category item_category2 item_category3 item_category4
    item_category5 price quantity coupon affiliation location_id item_list_id item_list_name item_list_index
    promotion_id promotion_name creative_name creative_slot
""")
EXPORTED_ITEM_FIELDS = ITEM_FIELDS | words("""
    price_in_usd item_revenue item_revenue_in_usd item_refund item_refund_in_usd discount index
""")
"""With those that GA4 works out itself, and those that a tag sends under another name."""
PREDEFINED_PARAMETERS = ITEM_FIELDS | words("""
    achievement_id character level group_id virtual_currency_name content_group content_id content_type
    method search_term file_extension file_name link_classes link_domain link_id link_text link_url outbound
    percent_scrolled video_provider video_title video_url visible currency value transaction_id shipping_tier
    tax shipping ad_format ad_source ad_unit_name items
""")
UNREGISTRABLE_PARAMETERS = words("""
    cid currency customer_id customerid dclid gclid session_id sessionid sfmc_id sid srsltid uid
    user_id userid
""")

GA4 = Vendor(
    type="ga4",
    title="GA4",
    export="table_per_day",
    signatures=(
        "event_name event_timestamp event_params",
        "raw source_table_date",  # Snowflake's connector
        "name date timestamp user_pseudo_id",  # Fivetran
    ),
    own_events=Names(AUTOMATIC_EVENTS),
    own_properties=Names(COMMON_PARAMETERS | OWN_USER_PROPERTIES | {"items"}, RESERVED_PARAMETER_PREFIXES),
    own_event_properties=Names(EVENT_PARAMETERS),
    scopes=("event", "user", "item"),
    has_booleans=False,
    any_type_keys=words("ga_session_id session_engaged"),
    has_server_source=False,
)


def event_name_fault(name: str) -> str:
    """Why GA4 would not take an event of this name, as the end of a sentence; or nothing."""
    if name in RESERVED_EVENTS and name not in AUTOMATIC_EVENTS:
        return "is reserved by Google"
    return _naming_fault(name)


def parameter_name_fault(name: str) -> str:
    if name.startswith(RESERVED_PARAMETER_PREFIXES):
        return "begins with a prefix that Google reserves"
    return _naming_fault(name)


def _naming_fault(name: str) -> str:
    if len(name) > LONGEST_NAME:
        return f"has {len(name)} characters, and GA4 allows {LONGEST_NAME}"
    if not re.fullmatch(r"[^\W\d_]\w*", name):
        return "breaks GA4's naming rule (a letter, then letters, digits and underscores)"
    return ""
