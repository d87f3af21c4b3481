"""Q16: the warehouse's own channels, compared with those that the documented rules give."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from audit_pipeline.errors import SourceError
from audit_pipeline.marketing.channels.classifier import (
    DIRECT,
    UNASSIGNED,
    Classifier,
    channel_key,
    is_unassigned,
)
from audit_pipeline.marketing.channels.mix import Classified, sessions_of
from audit_pipeline.marketing.channels.registry import ANY_SOURCE, Registry
from audit_pipeline.marketing.channels.traffic_file import CHANNEL_MAP, read_traffic
from audit_pipeline.marketing.channels.utm import Pair, folded, is_unset, pair_label
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.marketing import ChannelModel
from audit_pipeline.runs.query import Prepared, Query, Select
from audit_pipeline.warehouses.connector import MOST_ROWS, FlatTable, check_rows, open_table
from audit_pipeline.warehouses.dataset import Dataset


@dataclass(frozen=True)
class Labelled:
    """Traffic that the warehouse puts in one channel."""

    source: str | None
    medium: str | None
    campaign: str | None
    channel: str | None
    sessions: int


@dataclass(frozen=True)
class WarehouseChannels:
    rows: tuple[Labelled, ...]
    has_sessions: bool = True
    """False for a map without counts, whose pairs are weighted by GA4's sessions."""
    has_campaigns: bool = False
    days: Period | None = None
    """A model's first and last day in the period."""


@dataclass(frozen=True)
class Compared:
    pair: str
    actual: str | None
    expected: str
    sessions: int
    is_paid: bool
    """By the documented rules."""

    @property
    def agrees(self) -> bool:
        return channel_key(self.actual) == channel_key(self.expected)


@dataclass(frozen=True)
class Comparison:
    rows: tuple[Compared, ...]
    unmapped_sessions: int = 0
    """GA4's sessions on pairs that the map leaves out."""
    days: Period | None = None
    sessions_outside: int = 0
    """GA4's sessions before the model's first day or after its last."""


def model_query(model: ChannelModel) -> Query[WarehouseChannels]:
    return Query(
        key=("audit", "warehouse_channels"),
        setting="channels.warehouse_model",
        description="Q16: the channel that the warehouse's model gives each source and medium.",
        location=model,
        feeds=("comparison",),
        result=WarehouseChannels,
        prepare=lambda run, period: prepare_model(run.connections.dataset(model), model, period),
    )


def prepare_model(dataset: Dataset, model: ChannelModel, period: Period) -> Prepared[WarehouseChannels]:
    table = open_table(dataset)
    names = ("source", "medium", "campaign", "channel", "sessions")
    columns = {name: table.named(getattr(model, name)) for name in names}
    table = table.having(session_day=table.need(model.date), **columns)
    template = "checks/q16_warehouse_channels.sql"
    select = Select.of(dataset.warehouse, template, model=table, period=period, limit=MOST_ROWS + 1)
    return Prepared([table.table], [select], lambda: _read_model(select, table, period))


def _read_model(select: Select, table: FlatTable, period: Period) -> WarehouseChannels:
    check_rows(rows := select.rows(), table)
    if not rows:
        raise SourceError(f"{table.table} has no rows from {period}.", "Check that the model is being built.")
    labelled = (
        Labelled(row["source"], row["medium"], row["campaign"], row["channel"], round(row["sessions"] or 0))
        for row in rows
    )
    ends = {row[end] for row in rows for end in ("first_day", "last_day")}
    dated = [day for day in period.days if f"{day:%Y%m%d}" in ends] or period.days
    return WarehouseChannels(
        tuple(labelled), has_campaigns=bool(table["campaign"]), days=Period(dated[0], dated[-1])
    )


def load_map(path: Path) -> WarehouseChannels:
    file = read_traffic(path, CHANNEL_MAP)
    labelled: list[Labelled] = []
    seen: dict[tuple[str | None, ...], str] = {}
    for row, traffic in zip(file.table.rows, file.traffic, strict=True):
        fields, channel = (traffic.source, traffic.medium, traffic.campaign), row["channel"]
        if not file.has("sessions") and channel_key(seen.setdefault(fields, channel)) != channel_key(channel):
            row.reject(
                f'is "{channel}" here, and "{seen[fields]}" further up. Add a sessions column to split it'
            )
        labelled.append(Labelled(*fields, channel or None, traffic.sessions.total))
    file.table.problems.raise_any()
    return WarehouseChannels(tuple(labelled), file.has("sessions"), file.has("campaign"))


def compare(
    own: WarehouseChannels, traffic: Sequence[Classified], classifier: Classifier, registry: Registry
) -> Comparison:
    rows, unmapped = (own.rows, 0) if own.has_sessions else _weighted(own.rows, traffic)
    # Without campaigns, a pair such as google / cpc is rightly in any channel that GA4 shows it in.
    also_seen: dict[Pair, set[str]] = defaultdict(set)
    if not own.has_campaigns:
        for row in traffic:
            also_seen[_pair(row.traffic.source, row.traffic.medium)].add(channel_key(row.channel))

    def compared(row: Labelled) -> Compared:
        fields = (row.source, row.medium, row.campaign)
        is_unknown = is_unset(row.source) and is_unset(row.medium)
        custom = classifier.by_custom_rule(*fields)
        # The registry outranks a rule of the user's own, unless the warehouse follows that rule.
        follows_custom = custom and channel_key(custom) == channel_key(row.channel)
        expected = custom if follows_custom else registry.channel_of(row.source, row.medium) or custom
        if is_unknown and channel_key(expected) == channel_key(DIRECT):
            expected = UNASSIGNED  # an unknown source is never Direct, whatever the rules say
        if not expected:
            is_seen = channel_key(row.channel) in also_seen[_pair(row.source, row.medium)]
            trusted = is_seen and not (is_unknown or is_unassigned(row.channel))
            expected = row.channel if row.channel and trusted else classifier.predict(*fields).channel
        label = pair_label(row.source, row.medium)
        return Compared(label, row.channel, expected, row.sessions, classifier.is_paid(expected))

    by_day = sessions_of(traffic).days
    outside = sum(count for day, count in by_day.items() if own.days and day not in own.days)
    return Comparison(tuple(compared(row) for row in rows if row.sessions), unmapped, own.days, outside)


def _weighted(mapping: Sequence[Labelled], traffic: Sequence[Classified]) -> tuple[tuple[Labelled, ...], int]:
    """GA4's sessions under the map's channels, and how many it has no line for."""
    lines: dict[tuple[str | None, ...], Labelled] = {}
    for row in mapping:
        lines[row.source, row.medium, folded(row.campaign)] = row
        lines.setdefault((*_pair(row.source, row.medium), folded(row.campaign)), row)
    sessions: Counter[tuple[str | None, str | None, str | None, str | None]] = Counter()
    unmapped = 0
    for visit in traffic:
        source, medium, campaign = visit.traffic.source, visit.traffic.medium, visit.traffic.campaign
        pairs = ((source, medium), _pair(source, medium), (ANY_SOURCE, folded(medium)))
        keys = [(*pair, name) for name in (folded(campaign), "") for pair in pairs]
        line = next((lines[key] for key in keys if key in lines), None)
        if line:
            sessions[source, medium, campaign if line.campaign else None, line.channel] += visit.sessions
        else:
            unmapped += visit.sessions
    return tuple(Labelled(*fields, count) for fields, count in sessions.items()), unmapped


def _pair(source: str | None, medium: str | None) -> Pair:
    return "" if is_unset(source) else folded(source), "" if is_unset(medium) else folded(medium)
