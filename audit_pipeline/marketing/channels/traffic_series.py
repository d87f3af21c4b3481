"""Each channel's and each source's share of a day's sessions and key events."""

import pandas as pd

from audit_pipeline.events.series import DailySeries
from audit_pipeline.marketing.channels.channel_files import channel_files
from audit_pipeline.marketing.channels.classifier import UNASSIGNED
from audit_pipeline.marketing.channels.mix import NO_ATTRIBUTION
from audit_pipeline.marketing.channels.utm import folded, pair_label

LEAST_SHARE = 0.005
"""A source that never has this much of a day gets no series."""


def traffic_series(series: DailySeries) -> pd.DataFrame:
    """The measures `sessions` and `key_events`, by the dimensions `channel` and `source`.

    `property` is "paid" for paid traffic, and for a referral the site that it came from.
    """
    classifier, traffic = channel_files(series.run).classifier, series.query("traffic")
    # GA4 attributes a day's sessions only in its daily table.
    traffic = traffic[~traffic["day"].dt.date.isin(series.merge.refreshed.export.partial_days)]
    if traffic.empty:
        return pd.DataFrame()
    # Channels must be named the same way on every day.
    has_ga4_channel = traffic["ga4_channel"].ne("").groupby(traffic["day"]).any().all()

    def segments(source: str, medium: str, campaign: str, ga4_channel: str, basis: str) -> tuple[str, ...]:
        if basis == "none":
            return NO_ATTRIBUTION, "", NO_ATTRIBUTION, ""
        default = ga4_channel if has_ga4_channel else classifier.by_default(source, medium, campaign)
        channel = classifier.by_custom_rule(source, medium, campaign) or default or UNASSIGNED
        paid = "paid" if classifier.is_paid(channel) else ""
        site = folded(source) if folded(medium) == "referral" else ""
        return channel, paid, pair_label(source or None, medium or None), paid or site

    tags = traffic[["source", "medium", "campaign", "ga4_channel", "basis"]].drop_duplicates()
    names = ["channel", "channel_kind", "pair", "pair_kind"]
    named = pd.DataFrame([segments(*row) for row in tags.to_numpy()], index=tags.index, columns=names)
    traffic = traffic.merge(tags.join(named))
    tables: list[pd.DataFrame] = []
    for measure in ("sessions", "key_events"):
        totals = traffic.groupby("day")[measure].sum()
        for dimension, column in (("channel", "channel"), ("source", "pair")):
            counts = traffic.pivot_table(measure, [column, f"{column}_kind"], "day", "sum", fill_value=0)
            counts = counts[(counts / totals).max(axis=1) >= LEAST_SHARE].rename_axis(["segment", "property"])
            table = counts.melt(value_name="numerator", ignore_index=False).reset_index()
            table["denominator"] = totals.reindex(table["day"]).to_numpy()
            tables.append(table.assign(measure=measure, dimension=dimension))
    return pd.concat(tables, ignore_index=True)
