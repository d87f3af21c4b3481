"""Opens a tool's export with the reader for its kind."""

from collections.abc import Callable

from audit_pipeline.events.vendors.base import Source
from audit_pipeline.events.vendors.ga4.export import Ga4Export
from audit_pipeline.events.vendors.segment.tables import SegmentTables
from audit_pipeline.events.vendors.single_table import SingleTable
from audit_pipeline.project.config.tools import Tool
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.connections import Connections
from audit_pipeline.warehouses.dataset import Dataset

_READERS: dict[object, Callable[[str, Tool, Dataset, State], Source]] = {
    "table_per_day": Ga4Export,
    "table_per_event": SegmentTables,
}


def reader_of(vendor: Vendor) -> Callable[[str, Tool, Dataset, State], Source]:
    return _READERS.get(vendor.export, SingleTable)


def open_source(key: str, tool: Tool, connections: Connections, state: State) -> Source:
    return reader_of(tool.vendor)(key, tool, connections.dataset(tool), state)
