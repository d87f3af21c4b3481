"""Q18: what each campaign spent in a period, and on which days each platform did."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from audit_pipeline.marketing.ads.connectors import PLATFORMS, ad_tables
from audit_pipeline.marketing.ads.coverage import CoveredDays
from audit_pipeline.marketing.ads.spend_file import read_reports, saved_reports
from audit_pipeline.marketing.ads.spend_rows import ONE_LOAD, RowShape, SpendRow, row_shape, without_totals
from audit_pipeline.project.calendar import ONE_DAY, Period
from audit_pipeline.project.config.marketing import Ads, SpendColumns
from audit_pipeline.runs.query import Prepared, Query, Select
from audit_pipeline.storage.tables import cells
from audit_pipeline.warehouses.base import Table
from audit_pipeline.warehouses.connector import FlatTable, check_rows, open_table, refuse_unreadable
from audit_pipeline.warehouses.dataset import Dataset

MOST_CAMPAIGN_DAYS = 1_000_000
_MICROS = 1_000_000

Names = Iterable[tuple[str | None, str | None]]
"""Campaign IDs, each with a name that it has had."""


@dataclass(frozen=True)
class CampaignSpend:
    platform: str
    """The key in `ads`, or the platform that a mapped table names."""
    platform_type: str
    campaign_id: str | None
    name: str | None
    amount: float
    currency: str | None
    other_names: frozenset[str] = frozenset()
    time_zone: str | None = None
    """The account's, in which its days are cut."""


@dataclass(frozen=True)
class Spend:
    """Of one key in `ads`."""

    type: str
    campaigns: list[CampaignSpend]
    """Those that spent anything."""
    coverage: Mapping[str, CoveredDays]
    """By platform. A source with no rows has its key here."""
    rows: list[SpendRow] = field(default_factory=list)
    """Those inside the period, each with its platform, and in whole units of its currency."""


def spend_query(key: str, ads: Ads) -> Query[Spend]:
    return Query(
        key=(key, "spend"),
        setting=f"ads.{key}",
        description="Q18: spend by campaign.",
        location=ads,
        feeds=("spend", "campaigns_with_spend", "platforms", "spend_comparisons"),
        result=Spend,
        prepare=lambda run, period: prepare_spend(
            run.connections.dataset(ads), key, ads, period, run.calendar.span
        ),
    )


def prepare_spend(dataset: Dataset, key: str, ads: Ads, period: Period, span: Period) -> Prepared[Spend]:
    """`span` bounds the daily snapshots of the campaigns' names."""
    if ads.columns and (paths := saved_reports(ads)):
        saved = read_reports(paths, ads.columns)
        spend = _spend(saved, [(row.campaign_id, row.name) for row in saved], key, ads, period)
        return Prepared([Table(path.name) for path in paths], [], lambda: spend)
    if ads.columns:
        table, shape = _mapped(dataset, ads.columns)
        accounts = [{"report": table}]
        # Older partitions are not read: few rows span so long, and each partition is billed.
        earliest = span.start if table.need(ads.columns.date).is_partition else date(2000, 1, 1)
        context = {
            "staging": "sources/ads/mapped.sql",
            "breakdown": table.present(*shape.breakdown) if shape.loaded_at else [],
            "starts": Period(period.start - ONE_DAY * (shape.most_days - 1), period.end),
            "earliest": Period(earliest, period.end),
            "one_load": ONE_LOAD,
        }
    else:
        shape, accounts = RowShape(), ad_tables(dataset, ads.type)
        context = {"staging": "sources/ads/connector.sql", "span": span, "measures": []}
    context |= {"period": period, "limit": MOST_CAMPAIGN_DAYS + 1}
    selects = [
        Select.of(dataset.warehouse, "checks/q18_spend.sql", **context, **tables) for tables in accounts
    ]

    def execute() -> Spend:
        rows, names = [], []
        for select, tables in zip(selects, accounts, strict=True):
            check_rows(found := select.rows(), tables["report"], MOST_CAMPAIGN_DAYS)
            rows += _rows([line for line in found if line["kind"] == "spend"], tables["report"], shape)
            names += [(line["campaign_id"], line["name"]) for line in found if line["kind"] == "name"]
        return _spend(without_totals(rows) if ads.columns else rows, names, key, ads, period)

    read = [table.table for tables in accounts for table in tables.values() if table]
    return Prepared(read, selects, execute)


def _spend(rows: list[SpendRow], names: Names, key: str, ads: Ads, period: Period) -> Spend:
    unit = _MICROS if (ads.micros if ads.columns else PLATFORMS[ads.type].micros) else 1
    by_platform = defaultdict(list)
    for row in rows:
        name, currency = row.platform or key, row.currency or ads.currency
        by_platform[name].append(replace(row, platform=name, currency=currency, amount=row.amount / unit))
    inside = [row for own in by_platform.values() for row in own if row.is_inside(period)]
    return Spend(
        ads.type,
        _campaigns(inside, names, key, ads),
        {name: CoveredDays.of(own, period) for name, own in by_platform.items()}
        or {key: CoveredDays(period)},
        inside,
    )


def _mapped(dataset: Dataset, columns: SpendColumns) -> tuple[FlatTable, RowShape]:
    table = open_table(dataset)
    shape = row_shape((column.name for column in table.columns.values()), columns)
    day, amount = table.need(columns.date), table.need(columns.spend)
    table = table.having(
        first_day=day,
        last_day=table.named(shape.end),
        platform=table.named(columns.platform),
        campaign_id=table.named(columns.campaign_id),
        name=table.named(columns.campaign),
        currency=table.named(columns.currency),
        amount=amount,
        amount_text=amount if amount.type == "text" else None,
        load_time=table.named(shape.loaded_at),
    )
    return table, shape


def _rows(lines: list[dict[str, Any]], table: FlatTable, shape: RowShape) -> list[SpendRow]:
    # The warehouse adds up the plain numbers, so a fraction among them shows a decimal point.
    amount_of = cells.amounts(
        line["amount_text"] or ("0.5" if (line["amount"] or 0) % 1 else "") for line in lines
    )
    rows = []
    for line in lines:
        try:
            first = date.fromisoformat(line["first_day"] or "")
            last = date.fromisoformat(line["last_day"]) if line["last_day"] else shape.last_day(first)
            amount = (
                amount_of(line["amount_text"]) * line["row_count"] if line["amount_text"] else line["amount"]
            )
        except ValueError:
            line["unreadable"] = line["row_count"]
            continue
        tags = (line["platform"], line["campaign_id"], line["name"], line["currency"])
        more = (line["time_zone"], line["group_id"], line["usd_amount"])
        rows.append(SpendRow(Period(first, max(first, last)), *tags, float(amount or 0), *more))
    refuse_unreadable(lines, str(table.table))
    return rows


def _campaigns(rows: Iterable[SpendRow], names: Names, key: str, ads: Ads) -> list[CampaignSpend]:
    known = defaultdict(set)
    for campaign_id, name in names:
        if campaign_id and name:
            known[campaign_id].add(name)
    totals: dict[tuple[str | None, ...], float] = defaultdict(float)
    for row in rows:
        totals[row.platform, row.campaign_id, row.name, row.currency, row.time_zone] += row.amount
    return [
        CampaignSpend(
            platform=platform or key,
            platform_type=ads.type,
            campaign_id=campaign_id,
            name=name,
            amount=round(amount, 6),
            currency=currency,
            other_names=frozenset(known[campaign_id or ""] - {name}),
            time_zone=time_zone,
        )
        for (platform, campaign_id, name, currency, time_zone), amount in totals.items()
        if amount > 0
    ]
