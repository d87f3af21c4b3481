"""Each channel's and each source's share of a day's sessions and key events."""

from collections import Counter, defaultdict
from datetime import date
from functools import cache

from audit_pipeline.events.series import DailySeries
from audit_pipeline.events.series_table import Key, SeriesTable
from audit_pipeline.marketing.channels.channel_files import channel_files
from audit_pipeline.marketing.channels.classifier import UNASSIGNED
from audit_pipeline.marketing.channels.mix import NO_ATTRIBUTION
from audit_pipeline.marketing.channels.utm import folded, pair_label
from audit_pipeline.project.calendar import Period

LEAST_SHARE = 0.005
"""A source that never has this much of a day gets no series."""


def traffic_series(series: DailySeries) -> SeriesTable:
    """The measures `sessions` and `key_events`, by the dimensions `channel` and `source`.

    `property` is "paid" for paid traffic, and for a referral the site that it came from.
    """
    classifier, calendar = channel_files(series.run).classifier, series.run.calendar
    # GA4 attributes a day's sessions only in its daily table.
    partial = series.merge.refreshed.export.partial_days
    traffic = [row for row in series.query("traffic") if row[0] not in partial]
    # Channels must be named the same way on every day.
    has_ga4_channel = {row[0] for row in traffic} == {day for day, *_, channel, _, _, _ in traffic if channel}

    @cache
    def segments(source: str, medium: str, campaign: str, ga4_channel: str, basis: str) -> tuple[str, ...]:
        if basis == "none":
            return NO_ATTRIBUTION, "", NO_ATTRIBUTION, ""
        default = ga4_channel if has_ga4_channel else classifier.predict(source, medium, campaign).channel
        channel = classifier.by_custom_rule(source, medium, campaign) or default or UNASSIGNED
        paid = "paid" if classifier.is_paid(channel) else ""
        site = folded(source) if folded(medium) == "referral" else ""
        return channel, paid, pair_label(source or None, medium or None), paid or site

    totals: dict[str, Counter[date]] = defaultdict(Counter)
    counts: dict[tuple[str, str, str, str], Counter[date]] = defaultdict(Counter)
    for day, *tags, sessions, key_events in traffic:
        channel, channel_kind, pair, pair_kind = segments(*tags)
        for measure, count in (("sessions", sessions), ("key_events", key_events)):
            if count:
                totals[measure][day] += count
                counts[measure, "channel", channel, channel_kind][day] += count
                counts[measure, "source", pair, pair_kind][day] += count
    found = {
        Key(measure, "", kind, dimension, segment): {
            day: (days[day], total) for day, total in totals[measure].items()
        }
        for (measure, dimension, segment, kind), days in sorted(counts.items())
        if any(count / totals[measure][day] >= LEAST_SHARE for day, count in days.items())
    }
    return SeriesTable.of(Period(calendar.window.start, calendar.as_of), found)
