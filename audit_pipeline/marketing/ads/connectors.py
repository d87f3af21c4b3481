"""One descriptor for each ad platform, and finding its connector's tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.marketing import DateBasis
from audit_pipeline.warehouses.connector import ABSENT, Connector, FlatTable, TableLayout
from audit_pipeline.warehouses.dataset import Dataset

_SNAPSHOT = {"snapshot": "_data_date _partitiontime"}
_VERSION = _SNAPSHOT | {
    "is_active": "_fivetran_active",
    "updated_at": "updated_at updated_time last_modified_time modified_time",
    "synced_at": "_fivetran_synced",
}
_ACCOUNT_ID = {"account_id": "account_id customer_id"}
_ADS = TableLayout("ad_history", {"ad_id": "id", "campaign_id": "campaign_id"}, _VERSION)
_CAMPAIGNS = TableLayout(
    "campaign_history",
    {"campaign_id": "id campaign_id", "name": "name campaign_name"},
    _VERSION | _ACCOUNT_ID | {"group_id": "campaign_group_id"},
)
_ACCOUNTS = TableLayout(
    "account_history",
    {"account_id": "id customer_id"},
    _VERSION
    | {
        "currency": "currency_code currency customer_currency_code",
        "time_zone": "time_zone timezone_name customer_time_zone",
    },
)


def report(table: str, day: str = "date", amount: str = "spend", **spent_on: str) -> TableLayout:
    """A table of daily spend. `spent_on` is the column of its `campaign_id`, or of its `ad_id`."""
    unused = {name: "" for name in ("campaign_id", "ad_id") if name not in spent_on}
    optional = _SNAPSHOT | _ACCOUNT_ID | {"currency": "currency_code", "usd_amount": "cost_in_usd"} | unused
    return TableLayout(table, {"first_day": day, "amount": amount, **spent_on}, optional)


@dataclass(frozen=True)
class Platform:
    reports: tuple[TableLayout, ...]
    """The first that exists is read. By campaign comes first: some campaigns have no ads."""
    prefixes: tuple[str, ...]
    sources: str
    """A pattern for the `utm_source` that its ads usually carry."""
    click_ids: tuple[str, ...] = ()
    micros: bool = False
    """Amounts are in millionths of the currency."""
    conversions: tuple[str, ...] = ()
    """The columns, or Meta's action types, that Fivetran's models add up as its conversions."""
    date_basis: DateBasis | None = None
    """The day to which its report assigns a conversion, unless that is the account's choice."""
    window_days: int = 30
    """Its default conversion window."""
    rollback_days: int | None = None
    """How many past days Fivetran reads again by default."""

    def brought(self, source: str | None, click_id: str | None) -> bool:
        return click_id in self.click_ids or bool(re.search(self.sources, (source or "").strip().lower()))


PLATFORMS = {
    "google_ads": Platform(
        (report("campaign_stats", amount="cost_micros", campaign_id="id"),),
        ("google_ads",),
        sources=r"google|adwords|youtube",
        click_ids=("gclid",),
        micros=True,
        conversions=("conversions",),
        date_basis="click",
        rollback_days=30,
    ),
    "meta": Platform(
        (report("basic_campaign", campaign_id="campaign_id"), report("basic_ad", ad_id="ad_id")),
        ("facebook_ads", "facebook", "meta"),
        sources=r"facebook|instagram|site_source_name|^(fb|ig|an|msg|meta)([^a-z]|$)",
        conversions=(
            "offsite_conversion.fb_pixel_purchase",
            "onsite_conversion.purchase",
            "offsite_conversion.fb_pixel_lead",
            "onsite_conversion.lead_grouped",
            "offsite_conversion.fb_pixel_custom",
        ),
        window_days=7,
        rollback_days=9,
    ),
    "linkedin": Platform(
        (report("ad_analytics_by_campaign", "day", "cost_in_local_currency", campaign_id="campaign_id"),),
        ("linkedin_ads", "linkedin"),
        sources=r"linkedin|^li$",
        conversions=("external_website_conversions", "one_click_leads"),
    ),
    "microsoft_ads": Platform(
        (report("campaign_performance_daily_report", campaign_id="campaign_id"),),
        ("microsoft_ads", "bingads"),
        sources=r"^bing|microsoft",
        click_ids=("msclkid",),
        conversions=("conversions",),
        date_basis="click",
    ),
}
_TRANSFER_STATS = re.compile(r"(p_)?ads_campaignbasicstats_(\d+)")


def platform_named(name: str, platform_type: str) -> Platform:
    """By its type, else by a key or a cell such as "Google Ads". Any other's source is taken to be its name."""
    known = (platform for platform in PLATFORMS.values() if platform.brought(name, None))
    source = re.sub(r"[\s_-]?ads$", "", name.strip().lower()) or name
    return PLATFORMS.get(platform_type) or next(known, Platform((), (), re.escape(source)))


def platform_id(name: str | None, platform_type: str = "") -> str:
    """The same text for every name of one platform, such as meta and facebook_ads."""
    return platform_named(name or "unknown", platform_type).sources


def ad_tables(dataset: Dataset, platform_type: str) -> list[dict[str, FlatTable]]:
    """By their names in the SQL: one set, or one for each customer of a BigQuery data transfer."""
    platform = PLATFORMS[platform_type]
    connector = Connector(dataset, platform.prefixes)
    for layout in platform.reports:
        if spend := connector.find(layout):
            ads = connector.need(_ADS) if spend["ad_id"] else ABSENT
            campaigns, accounts = connector.need(_CAMPAIGNS), connector.find(_ACCOUNTS)
            return [{"report": spend, "ads": ads, "campaigns": campaigns, "accounts": accounts}]
    if platform_type == "google_ads" and (transfers := list(_data_transfers(connector))):
        return transfers
    names = " or ".join(layout.table for layout in platform.reports)
    raise SourceError(f"{dataset} has no table {names}.", "Sync it, or map another table with `columns`.")


def meta_action_tables(dataset: Dataset) -> dict[str, FlatTable]:
    """Meta's conversions are rows of another table, one for each action type. Empty without that table."""
    connector = Connector(dataset, PLATFORMS["meta"].prefixes)
    for level in ("campaign", "ad"):
        layout = report(f"basic_{level}_actions", **{f"{level}_id": f"{level}_id"})
        columns = {**layout.optional, **layout.required, "amount": "value", "action": "action_type"}
        actions = connector.find(TableLayout(layout.table, {}, columns))
        if all(actions[name] for name in (*layout.required, "action")):
            return {
                "report": actions,
                "ads": connector.need(_ADS) if level == "ad" else ABSENT,
                "campaigns": connector.need(_CAMPAIGNS),
                "accounts": ABSENT,
            }
    return {}


def _data_transfers(connector: Connector) -> Iterator[dict[str, FlatTable]]:
    """Each table has a view of the same rows. Only one of the two is read."""
    found = [match for name in connector.dataset.tables if (match := _TRANSFER_STATS.fullmatch(name))]
    for customer in sorted({match[2] for match in found}):
        prefix = min(match[1] or "" for match in found if match[2] == customer) + "ads_"
        stats = f"{prefix}CampaignBasicStats_{customer}"
        layout = report(stats, "segments_date", "metrics_cost_micros", campaign_id="campaign_id")
        yield {
            "report": connector.need(layout),
            "ads": ABSENT,
            "campaigns": connector.need(replace(_CAMPAIGNS, table=f"{prefix}Campaign_{customer}")),
            "accounts": connector.find(replace(_ACCOUNTS, table=f"{prefix}Customer_{customer}")),
        }
