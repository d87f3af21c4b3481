"""The evidence about a project's spend, its own channel logic, its CRM and Meta's reports."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.findings.result import Chart
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.marketing.ads.meta_windows import MetaReports, meta_query
from audit_pipeline.marketing.ads.spend import read_spend
from audit_pipeline.marketing.ads.spend_gaps import platform_days, unlisted_platforms
from audit_pipeline.marketing.ads.spend_join import SpendJoin, join_spend
from audit_pipeline.marketing.channels.channel_files import channel_files, load_channel_files
from audit_pipeline.marketing.channels.evidence import TrafficEvidence, all_traffic, channel_mix
from audit_pipeline.marketing.channels.utm import CampaignTag
from audit_pipeline.marketing.channels.warehouse_channels import Comparison, compare, model_query
from audit_pipeline.marketing.crm.sources import CrmSources, crm_query
from audit_pipeline.marketing.crm.systems import CRM_SYSTEMS
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.runs.completeness import Completeness
from audit_pipeline.runs.evidence import Evidence, Missing, NotApplicable
from audit_pipeline.runs.query import Query


class AttributionEvidence(Evidence):
    """Spend and the warehouse's channels, against the traffic of all GA4 properties together."""

    name = "attribution"

    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        """Findings go under the GA4 tool when there is just one."""
        tools = TrafficEvidence.subjects(config)
        if len(tools) == 1:
            return tools
        return [""] if tools or (config.channels.enabled and config.has_marketing_sources()) else []

    @classmethod
    def tools_read(cls, config: Config, subject: str) -> Sequence[str]:
        return TrafficEvidence.subjects(config)

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence[Query[Any]]:
        model = project.config.channels.warehouse_model
        spend = TrafficEvidence.queries(project, subject)
        return [*spend, *_lead_queries(project.config), *([model_query(model)] if model else [])]

    @classmethod
    def validate(cls, project: Project) -> None:
        if project.config.channels.enabled:
            load_channel_files(project.config.channels)

    @cached_property
    def spend(self) -> SpendJoin | Missing:
        if not self.config.ads:
            return NotApplicable("audit.yaml names no `ads`, so there is no spend to join.")
        sources, unread = read_spend(self.run, self.period)
        if isinstance(traffic := all_traffic(self.run, self.period), Missing):
            return traffic
        leads: set[CampaignTag] = set()
        for query in _lead_queries(self.config):
            if isinstance(crm := query.read(self.run, self.period), Missing):
                return crm
            leads |= crm.leads
        if not (traffic or leads):
            remedy = "Add a GA4 export with session attribution, or a `crm` with its `campaign_property`."
            return Missing("There is no attributed session and no tagged lead to join spend to.", remedy)
        read = list(sources.values())
        campaigns = [campaign for source in read for campaign in source.campaigns]
        tools = TrafficEvidence.subjects(self.config)
        mixes = (channel_mix(self.run, tool, self.period) for tool in tools)
        sessions = [one for mix in mixes if not isinstance(mix, Missing) for one in mix.sessions.traffic]
        days = {day for one in sessions for day in one.sessions.days}
        return SpendJoin(
            join_spend(campaigns, traffic, leads, self.config.channels),
            unread,
            platforms=tuple(platform_days(read, traffic)),
            unlisted={} if unread else unlisted_platforms(read, traffic),
            expects_all=any(ads.columns and ads.columns.platform for ads in self.config.ads.values()),
            traffic_zones=frozenset(self.config.tools[key].timezone for key in tools),
            older_sessions=sum(one.sessions.total for one in sessions if one.basis != "last_click"),
            days_without_traffic=len(self.period) - len(days) if tools else 0,
        )

    @cached_property
    def comparison(self) -> Comparison | Missing:
        files, model = channel_files(self.run), self.config.channels.warehouse_model
        own = model_query(model).read(self.run, self.period) if model else files.warehouse_map
        if isinstance(own, Missing):
            return own
        if not own:
            return NotApplicable("audit.yaml names no `warehouse_model` and no `warehouse_map`.")
        if isinstance(traffic := all_traffic(self.run, self.period), Missing):
            if not own.has_sessions:
                return traffic
            traffic = []
        return compare(own, traffic, files.classifier, files.registry)

    def charts(self) -> Sequence[Chart]:
        return () if isinstance(self.spend, Missing) else self.spend.charts()


def _lead_queries(config: Config) -> list[Query[CrmSources]]:
    """Of the CRMs whose leads name a campaign that spend can join to."""
    crms = config.crm.items() if config.ads else ()
    return [crm_query(key, crm) for key, crm in crms if crm.campaign_property or crm.campaign_id_property]


class CrmEvidence(Evidence):
    name = "crm"

    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        if config.crm and config.channels.enabled:
            return list(config.crm)
        return AttributionEvidence.subjects(config)

    @classmethod
    def tools_read(cls, config: Config, subject: str) -> Sequence[str]:
        return list(config.tools) if config.crm else []

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence[Query[CrmSources]]:
        return [crm_query(subject, project.config.crm[subject])] if project.config.crm else []

    @cached_property
    def crm(self) -> CrmSources | Missing:
        if not self.config.crm:
            return NotApplicable("audit.yaml names no `crm`.")
        return self.queries(self.project, self.subject)[0].read(self.run, self.period)

    @cached_property
    def completeness(self) -> Completeness | Missing:
        if isinstance(self.crm, Missing):
            return self.crm
        settings, by_tool = self.config.crm[self.subject], []
        for tool in self.config.tools:
            if not isinstance(inventory := ToolEvidence(self.run, tool, self.period).counts, Missing):
                events = [inventory.events[name] for name in settings.lead_events if name in inventory.events]
                by_tool.append(add_up(event.rows for event in events))
        return Completeness(
            name=self.subject,
            period=self.period,
            holds=f"new {CRM_SYSTEMS[settings.type].noun}",
            rows=self.crm.created.days,
            shown_by="lead event",
            activity=max(by_tool, key=lambda rows: rows.total, default=Tally()).days,
            fewest=7,  # leads come at random, and a day that expects 7 has none about once in 1,000
        )


class MetaEvidence(Evidence):
    name = "meta_reports"

    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        return [key for key, ads in config.ads.items() if ads.type == "meta"]

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence[Query[MetaReports]]:
        return [meta_query(subject, project.config.ads[subject])]

    @cached_property
    def reports(self) -> MetaReports | Missing:
        return self.queries(self.project, self.subject)[0].read(self.run, self.period)
