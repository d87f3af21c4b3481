"""From a tool's type to its vendor and its source."""

from collections.abc import Callable

from audit_pipeline.events.vendors.amplitude import AMPLITUDE, AmplitudeExport
from audit_pipeline.events.vendors.base import Source
from audit_pipeline.events.vendors.ga4.export import Ga4Export
from audit_pipeline.events.vendors.ga4.names import GA4
from audit_pipeline.events.vendors.mixpanel import MIXPANEL, MixpanelExport
from audit_pipeline.events.vendors.posthog import POSTHOG, PostHogExport
from audit_pipeline.events.vendors.segment.names import RUDDERSTACK, SEGMENT
from audit_pipeline.events.vendors.segment.tables import RudderStackTables, SegmentTables
from audit_pipeline.events.vendors.vendor import Vendor
from audit_pipeline.project.config.tools import Tool
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.connections import Connections
from audit_pipeline.warehouses.dataset import Dataset

_TOOLS: list[tuple[Vendor, Callable[[str, Tool, Dataset, State], Source]]] = [
    (GA4, Ga4Export),
    (AMPLITUDE, AmplitudeExport),
    (MIXPANEL, MixpanelExport),
    (POSTHOG, PostHogExport),
    (SEGMENT, SegmentTables),
    (RUDDERSTACK, RudderStackTables),
]
VENDORS = {vendor.type: vendor for vendor, _ in _TOOLS}
_SOURCES = {vendor.type: source for vendor, source in _TOOLS}


def open_source(key: str, tool: Tool, connections: Connections, state: State) -> Source:
    return _SOURCES[tool.type](key, tool, connections.dataset(tool), state)
