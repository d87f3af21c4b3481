"""The files that `channels` names, read together so that all their mistakes are reported at once."""

from dataclasses import dataclass

from audit_pipeline.errors import Problems
from audit_pipeline.marketing.channels.classifier import Classifier
from audit_pipeline.marketing.channels.registry import Registry, load_registry
from audit_pipeline.marketing.channels.source_categories import load_source_categories
from audit_pipeline.marketing.channels.warehouse_channels import WarehouseChannels, load_map
from audit_pipeline.project.config.marketing import Channels
from audit_pipeline.runs.run import Run


@dataclass(frozen=True)
class ChannelFiles:
    classifier: Classifier
    registry: Registry
    warehouse_map: WarehouseChannels | None


def channel_files(run: Run) -> ChannelFiles:
    return run.once("channel files", lambda: load_channel_files(run.project.config.channels))


def load_channel_files(channels: Channels) -> ChannelFiles:
    problems = Problems()
    registry = problems.load(load_registry, channels.registry) or Registry()
    categories = problems.load(load_source_categories, channels.source_categories)
    warehouse_map = problems.load(load_map, channels.warehouse_map)
    problems.raise_any()
    return ChannelFiles(Classifier(categories, channels.rules), registry, warehouse_map)
