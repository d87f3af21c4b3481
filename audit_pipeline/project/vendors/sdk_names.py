"""Names that the libraries of several vendors send by themselves."""

from audit_pipeline.project.vendors.vendor import words

CAMPAIGN_KEYS = words("""
    utm_source utm_medium utm_campaign utm_content utm_term utm_id utm_source_platform utm_campaign_id
    utm_creative_format utm_marketing_tactic
    _kx dclid epik fbclid gad_source gbraid gclid gclsrc igshid irclid ko_click_id li_fat_id mc_cid msclkid
    qclid rdt_cid sccid ttclid twclid wbraid
""")
_LIFECYCLE = {
    "Application": "Installed|Opened|Updated|Backgrounded|Foregrounded|Became Active|Uninstalled|Crashed",
    "Push Notification": "Received|Tapped|Bounced",
    "Deep Link": "Opened|Clicked",
    "Install": "Attributed",
}
LIFECYCLE_EVENTS = frozenset(
    f"{subject} {step}" for subject, steps in _LIFECYCLE.items() for step in steps.split("|")
)
"""From the mobile libraries of Segment, RudderStack and PostHog."""
SEGMENT_EVENTS = frozenset({"Violation Generated", "Segment Consent Preference Updated"})
FORWARDED_EVENTS = LIFECYCLE_EVENTS | SEGMENT_EVENTS | {"Loaded a Page", "Loaded a Screen"}
"""What Segment's and RudderStack's destinations pass on, or make of a page or screen call."""
