"""Every event tool. The configuration, `init`, `doctor` and the plan's columns all follow from this list."""

from audit_pipeline.project.vendors.amplitude import AMPLITUDE
from audit_pipeline.project.vendors.ga4 import GA4
from audit_pipeline.project.vendors.mixpanel import MIXPANEL
from audit_pipeline.project.vendors.posthog import POSTHOG
from audit_pipeline.project.vendors.segment import RUDDERSTACK, SEGMENT

VENDORS = {vendor.type: vendor for vendor in (GA4, AMPLITUDE, RUDDERSTACK, SEGMENT, POSTHOG, MIXPANEL)}
"""`init` takes the first whose signature fits a table."""
