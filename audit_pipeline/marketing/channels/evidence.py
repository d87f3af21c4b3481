"""The evidence about one GA4 property's traffic."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.findings.result import Chart
from audit_pipeline.marketing.ads.spend import Spend, read_spend, spend_query
from audit_pipeline.marketing.channels.channel_files import channel_files
from audit_pipeline.marketing.channels.mix import ChannelMix, Classified, KeyEvents, classify
from audit_pipeline.marketing.channels.registry import Registry
from audit_pipeline.marketing.channels.utm import folded
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.runs.evidence import Evidence, Missing
from audit_pipeline.runs.query import Query
from audit_pipeline.runs.run import Run


def channel_mix(run: Run, tool: str, period: Period) -> ChannelMix | Missing:
    def gather() -> ChannelMix | Missing:
        if isinstance(sessions := ToolEvidence(run, tool, period).sessions, Missing):
            return sessions
        return classify(sessions, channel_files(run).classifier)

    return run.once(("channel mix", tool, period), gather)


def all_traffic(run: Run, period: Period) -> list[Classified] | Missing:
    """Of every GA4 property."""
    rows: list[Classified] = []
    for tool in TrafficEvidence.subjects(run.project.config):
        if isinstance(mix := channel_mix(run, tool, period), Missing):
            return mix
        rows += mix.rows
    return rows


class TrafficEvidence(Evidence):
    name = "traffic"
    judges_recent_days = True

    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        tools = config.tools.items() if config.channels.enabled else ()
        return [key for key, tool in tools if tool.type == "ga4" and not tool.listing]

    @classmethod
    def tools_read(cls, config: Config, subject: str) -> Sequence[str]:
        return [subject]

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence[Query[Spend]]:
        return [spend_query(key, ads) for key, ads in project.config.ads.items()]

    @cached_property
    def mix(self) -> ChannelMix | Missing:
        period = self.period
        if period.kind != "window":
            # Until GA4 writes a day's daily table, its sessions look Unassigned.
            if isinstance(export := ToolEvidence(self.run, self.subject, period).export, Missing):
                return export
            while len(period) and (period.end in export.partial_days or period.end not in export.rows_by_day):
                period = replace(period, end=period.end - ONE_DAY)
            if not len(period):
                return Missing("None of these days has its daily table yet, so GA4 has not attributed them.")
        mix = channel_mix(self.run, self.subject, period)
        if isinstance(mix, Missing):
            return mix
        minimum_sample = self.minimum_sample if period.kind == "recent" else 0
        return replace(mix, minimum_sample=minimum_sample, key_event_names=self._key_events())

    def _key_events(self) -> KeyEvents:
        channels, tool = self.config.channels, ToolEvidence(self.run, self.subject, self.period)
        sent_as = {event.planned.name: event.name for event in tool.optional_plan.events}
        names = tuple(sent_as.get(name, name) for name in channels.key_events)
        # A site need not have the default, and a few days need not have what the window has.
        if "key_events" not in channels.model_fields_set:
            return KeyEvents(names)
        observed = {
            name
            for inventory in (tool.inventory, tool.usual)
            if not isinstance(inventory, Missing)
            for name, event in inventory.events.items()
            if event.rows
        }
        absent = tuple(name for name in names if name not in observed)
        return KeyEvents(names, absent, tuple(sorted(observed)))

    @cached_property
    def registry(self) -> Registry:
        return channel_files(self.run).registry

    @cached_property
    def campaigns_with_spend(self) -> frozenset[str]:
        """Their IDs and names, folded. CHN-06 reports an ad source that cannot be read."""
        sources, _ = read_spend(self.run, self.calendar.window)
        campaigns = [line for source in sources.values() for line in source.campaigns]
        return frozenset(folded(tag) for line in campaigns for tag in (line.campaign_id, line.name) if tag)

    def charts(self) -> Sequence[Chart]:
        if isinstance(self.mix, Missing) or not self.mix.rows:
            return ()
        return [self.mix.chart(f"Sessions by channel in {self.subject}")]
