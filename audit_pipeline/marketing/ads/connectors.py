"""Where each ad platform's connector keeps spend, campaign names and account settings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from audit_pipeline.errors import SourceError
from audit_pipeline.warehouses.connector import Connector, FlatTable
from audit_pipeline.warehouses.dataset import Dataset


@dataclass(frozen=True)
class Report:
    """A table of daily spend, and its columns."""

    table: str
    day: str = "date"
    amount: str = "spend"
    campaign_id: str | None = "campaign_id"
    """None for a report by ad, whose campaign is in `ad_history`."""
    micros: bool = False


@dataclass(frozen=True)
class Platform:
    reports: tuple[Report, ...]
    """The first that exists is read. By campaign comes first: some campaigns have no ads."""
    prefixes: tuple[str, ...]
    sources: str
    """A pattern for the `utm_source` that its ads usually carry."""
    click_ids: tuple[str, ...] = ()

    def brought(self, source: str | None, click_id: str | None) -> bool:
        return click_id in self.click_ids or bool(re.search(self.sources, (source or "").strip().lower()))


PLATFORMS = {
    "google_ads": Platform(
        (Report("campaign_stats", amount="cost_micros", campaign_id="id", micros=True),),
        ("google_ads",),
        sources=r"google|adwords|youtube",
        click_ids=("gclid",),
    ),
    "meta": Platform(
        (Report("basic_campaign"), Report("basic_ad", campaign_id=None)),
        ("facebook_ads", "facebook", "meta"),
        sources=r"facebook|instagram|site_source_name|^(fb|ig|an|msg|meta)([^a-z]|$)",
    ),
    "linkedin": Platform(
        (Report("ad_analytics_by_campaign", day="day", amount="cost_in_local_currency"),),
        ("linkedin_ads", "linkedin"),
        sources=r"linkedin|^li$",
    ),
    "microsoft_ads": Platform(
        (Report("campaign_performance_daily_report"),),
        ("microsoft_ads", "bingads"),
        sources=r"^bing|microsoft",
        click_ids=("msclkid",),
    ),
}
_TRANSFER_STATS = re.compile(r"(p_)?ads_campaignbasicstats_(\d+)")


def platform_named(name: str, platform_type: str) -> Platform:
    """By its type, else by a key or a cell such as "Google Ads". Any other's source is taken to be its name."""
    known = (platform for platform in PLATFORMS.values() if platform.brought(name, None))
    source = re.sub(r"[\s_-]?ads$", "", name.strip().lower()) or name
    return PLATFORMS.get(platform_type) or next(known, Platform((), (), re.escape(source)))


@dataclass(frozen=True)
class AdTables:
    report: Report
    spend: FlatTable
    campaigns: FlatTable
    accounts: FlatTable | None
    ads: FlatTable | None = None


def ad_tables(dataset: Dataset, platform_type: str) -> list[AdTables]:
    """One set, or one for each customer of a BigQuery data transfer."""
    platform = PLATFORMS[platform_type]
    connector = Connector(dataset, platform.prefixes)
    for report in platform.reports:
        if spend := connector.find(report.table):
            ads = None if report.campaign_id else connector.need("ad_history")
            accounts = connector.find("account_history")
            return [AdTables(report, spend, connector.need("campaign_history"), accounts, ads)]
    if platform_type == "google_ads" and (transfers := list(_data_transfers(connector))):
        return transfers
    names = " or ".join(report.table for report in platform.reports)
    raise SourceError(f"{dataset} has no table {names}.", "Sync it, or map another table with `columns`.")


def _data_transfers(connector: Connector) -> Iterator[AdTables]:
    """Each table has a view of the same rows. Only one of the two is read."""
    found = [match for name in connector.dataset.tables if (match := _TRANSFER_STATS.fullmatch(name))]
    for customer in sorted({match[2] for match in found}):
        prefix = min(match[1] or "" for match in found if match[2] == customer) + "ads_"
        report = Report(
            f"{prefix}CampaignBasicStats_{customer}", "segments_date", "metrics_cost_micros", micros=True
        )
        campaigns = connector.need(f"{prefix}Campaign_{customer}")
        yield AdTables(
            report, connector.need(report.table), campaigns, connector.find(f"{prefix}Customer_{customer}")
        )
