"""The evidence in one saved table of traffic, with no project around it."""

from collections.abc import Sequence
from dataclasses import replace

from audit_pipeline.events.inventory.model import Sessions
from audit_pipeline.marketing.channels.channel_files import load_channel_files
from audit_pipeline.marketing.channels.mix import classify
from audit_pipeline.marketing.channels.traffic_file import TrafficFile
from audit_pipeline.marketing.channels.warehouse_channels import compare
from audit_pipeline.project.config.marketing import Channels
from audit_pipeline.project.config.root import Config
from audit_pipeline.runs.evidence import Evidence


class SavedTraffic(Evidence):
    """Has the pieces that CHN-01 to CHN-05 ask for, and CHN-07's when there is a map."""

    name = "saved_traffic"

    def __init__(self, file: TrafficFile, channels: Channels) -> None:
        self.subject, self.config = "", Config(channels=channels)
        files = load_channel_files(channels)
        mix = classify(Sessions(tuple(file.traffic)), files.classifier)
        self.mix = replace(mix, lacking=file.lacking)
        self.registry = files.registry
        self.campaigns_with_spend: frozenset[str] = frozenset()
        if own := files.warehouse_map:
            self.comparison = compare(own, mix.rows, files.classifier, files.registry)

    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        return [""]
