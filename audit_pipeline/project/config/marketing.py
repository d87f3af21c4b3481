"""`channels`, `ads`, `ad_models` and `crm`: what the marketing checks read."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PositiveFloat

from audit_pipeline.project.config.base import (
    Identifier,
    Key,
    Location,
    OneOrMany,
    ProjectPath,
    Section,
)
from audit_pipeline.project.config.systems_of_record import SystemOfRecord

DateBasis = Literal["click", "impression", "conversion", "mixed"]
AdsType = Literal["google_ads", "meta", "linkedin", "microsoft_ads", "table"]

# Sources are usually keyed by their connector's schema, which then gives their type.
_TYPE_OF_SCHEMA = {
    "facebook": "meta",
    "facebook_ads": "meta",
    "meta_ads": "meta",
    "linkedin_ads": "linkedin",
    "bingads": "microsoft_ads",
    "bing_ads": "microsoft_ads",
    "microsoft": "microsoft_ads",
}


def _currency(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{3}", value):
        raise ValueError(f'"{value}" is not a currency code, such as USD')
    return value.upper()


Currency = Annotated[str, AfterValidator(_currency)]
Heading = Annotated[str, Field(min_length=1)]


class CustomRule(Section):
    """Traffic that matches every field given. Case is ignored, and `*` stands for any text."""

    channel: Annotated[str, Field(min_length=1)]
    """A default channel, or one of your own."""
    source: OneOrMany[str] = ()
    """Any of these sources."""
    medium: OneOrMany[str] = ()
    """Any of these media."""
    campaign: OneOrMany[str] = ()
    """Any of these campaign names."""
    paid: bool = False
    """True makes a channel of your own count as paid."""

    def check(self) -> None:
        if not (self.source or self.medium or self.campaign):
            raise ValueError("give a `source`, a `medium` or a `campaign` to match")


class ChannelModel(Location):
    """The table in which your own logic gives each session its channel."""

    date: Identifier = "date"
    """The column that dates a row."""
    source: Identifier = "source"
    """The column of the source."""
    medium: Identifier = "medium"
    """The column of the medium."""
    campaign: Identifier | None = None
    """The column of the campaign's name."""
    channel: Identifier = "channel"
    """The column of the channel."""
    sessions: Identifier | None = None
    """A column to add up, when a row is more than one session."""


class Channels(Section):
    enabled: bool = True
    """False leaves sessions out of the statement, and the CHN rules out of the audit."""
    registry: ProjectPath | None = None
    """The approved pairs: `source`, `medium` and optionally `channel`."""
    source_categories: ProjectPath | None = None
    """Google's list of search, social, video and shopping sources."""
    key_events: OneOrMany[str] = ("purchase",)
    """The GA4 events that count as conversions."""
    rules: tuple[CustomRule, ...] = ()
    """Your documented departures from GA4's default rules. The first match wins."""
    warehouse_model: ChannelModel | None = None
    """CHN-07: the model that holds your own channel field."""
    warehouse_map: ProjectPath | None = None
    """CHN-07, in place of the model: a table of `source`, `medium`, `channel` and optionally `sessions`."""
    currency: Currency | None = None
    """CHN-06: the currency that `rates` convert spend to."""
    rates: dict[Currency, PositiveFloat] = Field(default_factory=dict)
    """What one unit of each other currency is worth in `currency`."""

    @property
    def has_own_logic(self) -> bool:
        return bool(self.warehouse_model or self.warehouse_map)

    def check(self) -> None:
        if self.warehouse_model and self.warehouse_map:
            raise ValueError("give either `warehouse_model` or `warehouse_map`")
        if self.rates and not self.currency:
            raise ValueError("`rates` needs the `currency` that they convert to")


class SpendColumns(Section):
    date: Heading = "date"
    """The day of the spend, as the ad account cuts its days."""
    date_end: Heading | None = None
    """The last day of a row that covers several. Meta's and LinkedIn's are found without it."""
    spend: Heading = "spend"
    """The amount."""
    campaign_id: Heading | None = None
    """The platform's ID of the campaign, as `utm_id` carries it."""
    campaign: Heading | None = None
    """The campaign's name."""
    currency: Heading | None = None
    """The currency's code."""
    platform: Heading | None = None
    """The platform's name, in a table that holds several."""
    conversions: Heading | None = None
    """REC-03: the conversions that the platform claims."""

    def check(self) -> None:
        if not (self.campaign_id or self.campaign):
            raise ValueError("give the column of `campaign_id`, of `campaign`, or both")


class ConversionSettings(Section):
    """How a platform counts conversions. Its tables do not say."""

    date_basis: DateBasis | None = None
    """The day to which a conversion is assigned. For Meta, the report's `action_report_time`."""
    window_days: Annotated[int, Field(ge=1, le=90)] | None = None
    """The longest conversion window. Default: 7 for Meta, otherwise 30."""
    rollback_days: Annotated[int, Field(ge=1, le=365)] | None = None
    """How many past days the connector reads again."""
    count: OneOrMany[Identifier] = ()
    """The columns that are added up, such as `all_conversions`. For Meta, the action types."""
    are_purchases: bool | None = None
    """Whether they are all purchases, and so cannot outnumber those in the system of record."""
    band_low: PositiveFloat | None = None
    """The lowest documented ratio of the platform's conversions to GA4's key events."""
    band_high: PositiveFloat | None = None
    """The highest documented ratio."""

    def check(self) -> None:
        if self.band_low and self.band_high and self.band_low > self.band_high:
            raise ValueError("`band_low` is above `band_high`")


class Ads(Location):
    type: AdsType
    """Defaults to the key, or to `table` when `columns` is given."""
    currency: Currency | None = None
    """For spend whose tables name no currency."""
    columns: SpendColumns | None = None
    """Type `table`: which column holds what."""
    micros: bool = False
    """Type `table`: spend is in millionths of the currency."""
    conversions: ConversionSettings = ConversionSettings()
    """REC-03: how the platform counts conversions."""

    def check(self) -> None:
        super().check()
        if (self.type == "table") != bool(self.columns) or (self.micros and not self.columns):
            raise ValueError("type `table` needs `columns`, and only it takes `columns` and `micros`")


class AdModelColumns(Section):
    """Each defaults to its usual names, among them those of Fivetran's `ad_reporting` models."""

    date: Identifier | None = None
    platform: Identifier | None = None
    campaign_id: Identifier | None = None
    campaign: Identifier | None = None
    currency: Identifier | None = None
    spend: Identifier | None = None
    conversions: Identifier | None = None


class AdModel(Location):
    """Your own table of spend and conversions by day."""

    ads: OneOrMany[str] = ()
    """The keys of `ads` that it reports. Default: all."""
    columns: AdModelColumns = AdModelColumns()
    """Which column holds what."""
    currency: Currency | None = None
    """The currency that it converts all spend to. Default: it converts none."""
    date_basis: DateBasis | None = None
    """The day to which it assigns a conversion. Default: as each platform's table does."""


class Crm(Location):
    type: Literal["hubspot", "salesforce"]
    """Defaults to the key."""
    source_property: Identifier | None = None
    """The internal name of the original source. Default: `hs_analytics_source`, or `LeadSource`."""
    campaign_property: Identifier | None = None
    """The property that holds a lead's campaign name, which lets CHN-06 join spend to leads."""
    campaign_id_property: Identifier | None = None
    """The property that holds a lead's `utm_id`."""
    web_form_property: Identifier | None = None
    """A property that is filled only on records that came through a web form."""
    deleted_column: Identifier | None = None
    """The column that flags a deleted record, when it is not one of the connector's own."""
    unknown_values: OneOrMany[str] = ("unknown",)
    """Sources that mean "not known", besides an empty one."""
    offline_values: OneOrMany[str] = ("offline",)
    """Sources that a web form cannot truly have."""
    default_values: OneOrMany[str] = ()
    """Sources that a form or an integration writes when it knows none."""
    integration_users: OneOrMany[str] = ()
    """Salesforce: the IDs of the users that imports and integrations sign in as."""
    deal_source: Literal["first_contact", "any_contact", "own"] | None = None
    """Your rule for a deal's source: that of its oldest contact, of any of them, or set on the deal."""
    lead_events: OneOrMany[str] = ("generate_lead", "sign_up", "signed_up")
    """SRC-06: the events, as the tools name them, that show that contacts were being created."""


class MarketingSections(Section):
    channels: Channels = Channels()
    """How traffic is tagged and classified."""
    ads: dict[Key, Ads] = Field(default_factory=dict)
    """The ad platforms' tables."""
    ad_models: dict[Key, AdModel] = Field(default_factory=dict)
    """REC-02 and REC-03: your models of those tables."""
    crm: dict[Key, Crm] = Field(default_factory=dict)
    """CHN-08: the CRM's tables."""
    systems_of_record: dict[Key, SystemOfRecord] = Field(default_factory=dict)
    """D12 and REC-01: where to count what really happened."""

    def has_marketing_sources(self) -> bool:
        has_sources = self.channels.enabled and (self.ads or self.crm or self.channels.has_own_logic)
        return bool(has_sources or self.ad_models)


def default_type(key: str, source: dict[str, Any]) -> str:
    if "columns" in source:
        return "table"
    return "sql" if "sql" in source else _TYPE_OF_SCHEMA.get(key, key)
