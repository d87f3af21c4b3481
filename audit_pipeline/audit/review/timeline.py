"""Joins what the window and the recent days show of one defect, and dates it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

from audit_pipeline.audit.review.days import GAP, LEAK, Days, rises
from audit_pipeline.events.changes import NEW_USUAL_DAYS
from audit_pipeline.events.tool_days import ToolDays
from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.history import QUIET, Case, Rise
from audit_pipeline.findings.tally import Course, Tally
from audit_pipeline.project.calendar import Calendar, Period
from audit_pipeline.rules.classify import (
    is_by_day,
    is_channel_detail,
    is_silence,
    is_unwanted,
    is_volume_change,
    kind_of,
)
from audit_pipeline.rules.grading import CHANCE_ROWS
from audit_pipeline.rules.kind import Defect

OTHER_UNITS = ("sessions", "key events")
"""A tool's rows by day cannot stand in for these in a chart."""

Results = Mapping[Period, Finding | None]
"""A rule's result for one defect, by period in order of time. None where it looked and did not find it."""


@dataclass(frozen=True)
class Timeline:
    since: date | None = None
    """The start of the latest episode, which after a relapse is not the first."""
    last_day: date | None = None
    """None when the defect has no days, as with a setting or a ratio."""
    goes_on: bool | None = None
    days: Days | None = None
    is_rare: bool = False
    """It has so few rows that a week without any proves nothing."""
    course: Course | None = None
    rise: Rise | None = None


def timeline_of(finding: Finding, results: Results, tool: ToolDays | None) -> Timeline:
    """`finding` is one of `results`."""
    return replace(_dated(finding, results, tool), course=_course(finding, results, tool))


def with_rises(
    timelines: Mapping[str, Timeline], findings: Mapping[str, Finding], calendar: Calendar
) -> dict[str, Timeline]:
    """By finding id. All are judged in one pass of the detector."""
    found: dict[str, Rise] = {}
    for measure in (GAP, LEAK):
        series = {
            id: timeline.days
            for id, timeline in timelines.items()
            if timeline.days and kind_of(findings[id]).is_personal == (measure is LEAK)
        }
        found |= rises(series, measure, calendar)
    return {id: replace(timeline, rise=found.get(id, timeline.rise)) for id, timeline in timelines.items()}


def with_known_start(timeline: Timeline, case: Case | None) -> Timeline:
    """A defect keeps the first day that it was given, until it comes back or rises anew."""
    if not (case and case.is_dated and timeline.last_day) or is_by_day(case.finding):
        return timeline
    since, rise, known = timeline.since, timeline.rise, case.finding.since
    if timeline.last_day > case.last_day and (case.is_fixed or (since and since > case.last_day)):
        return timeline
    if rise and case.is_new_rise(rise) and not case.is_fixed:
        return replace(timeline, since=rise.since)
    # A small step takes some days to stand out. An older one stands out only because the window has moved.
    is_late = since is not None and case.last_day - since <= 2 * QUIET
    return replace(timeline, since=known or (since if is_late else None))


def own_rows(finding: Finding, tool: ToolDays) -> Tally:
    """The rows of the finding's event and source, over every day that the audit sees."""
    rows = tool.rows_named if kind_of(finding).has_observed_name else tool.rows_of
    return rows(finding.event, finding.source)


def _course(finding: Finding, results: Results, tool: ToolDays | None) -> Course | None:
    if tool and tool.complete_days and is_silence(finding):
        return Course({}, own_rows(finding, tool).days, tool.complete_days[-1])
    affected: dict[date, int] = {}
    rows: dict[date, int] = {}
    for period, seen in results.items():
        affected |= seen.tally.days if seen and seen.tally else {}
        if seen and seen.base:
            rows |= seen.base.days
        elif finding.base and not _may_go_unlisted(finding) and finding.unit not in OTHER_UNITS:
            days = (
                _volume(finding, tool) if tool and is_volume_change(finding) else _rows_at_risk(finding, tool)
            )
            rows |= {day: count for day, count in days.items() if day in period}
    if not (affected or rows):
        return None
    delivered = tool.complete_days if tool and not _may_go_unlisted(finding) else []
    *_, last_period = results
    looked_at = [day for day in delivered if day in last_period]
    return Course(affected, rows, max([*affected, *rows, *looked_at]))


def _volume(finding: Finding, tool: ToolDays) -> Mapping[date, int]:
    if finding.event:
        return own_rows(finding, tool).days
    return tool.rows_by_source[finding.source].days if finding.source else tool.window.export.rows_by_day


def _dated(finding: Finding, results: Results, tool: ToolDays | None) -> Timeline:
    if finding.band:
        return _monitored(results)
    if tool and tool.complete_days and is_silence(finding):
        return _silence(finding, results, tool)
    if not any(seen and seen.tally and seen.tally.days for seen in results.values()):
        is_property = kind_of(finding).defect is Defect.UNWANTED_PROPERTY
        return _presence(finding, tool) if tool and is_property else Timeline()
    if tool and is_unwanted(finding) and (rows := own_rows(finding, tool)):
        days = Days(rows.days, tool.window.export.rows_by_day)
        return _read(days, days)
    return _share(finding, results, tool)


def _monitored(results: Results) -> Timeline:
    """The detector has dated it. A level that became the usual one has not ended."""
    *_, latest = (seen for seen in results.values() if seen and seen.band)
    since, goes_on = latest.since, latest.still_happening
    if not (since and latest.tally and latest.base and (last_day := latest.tally.last_day)):
        return Timeline(since, goes_on=goes_on)
    *_, last_period = results
    if goes_on and results[last_period] is not latest:
        goes_on = False if (last_period.end - since).days < NEW_USUAL_DAYS else None
    rise = Days(latest.tally.days, latest.base.days).rise(since, last_day)
    return Timeline(since, last_day, goes_on, rise=rise)


def _silence(finding: Finding, results: Results, tool: ToolDays) -> Timeline:
    rows = own_rows(finding, tool).days
    end = max(period.end for period, seen in results.items() if seen and seen.severity.is_defect)
    last_row = max((day for day in rows if day <= end), default=None)
    resumed = min((day for day in rows if day > end), default=date.max)
    silent = [day for day in tool.days_after(last_row or date.min) if day < resumed]
    since = silent[0] if silent and last_row else None
    return Timeline(since, max(silent, default=end), resumed == date.max)


def _presence(finding: Finding, tool: ToolDays) -> Timeline:
    """An unplanned property has a first day, a last day and a total, which is spread between the two."""
    sent: Counter[date] = Counter()
    rows: Counter[date] = Counter()
    for inventory in filter(None, (tool.window, tool.recent)):
        names = [tool.plan.name_in_tool(finding.event)] if finding.event else list(inventory.events)
        for event in filter(None, map(inventory.stats_of, names)):
            rows.update(event.rows.days)
            stats = event.properties.get((finding.aspect or "event", finding.property))
            if stats and stats.first_day and stats.last_day:
                days = {
                    day: n for day, n in event.rows.days.items() if stats.first_day <= day <= stats.last_day
                }
                sent.update({day: stats.present * n // sum(days.values()) for day, n in days.items()})
                sent |= Counter((stats.first_day, stats.last_day))
    if not sent:
        return Timeline()
    spread = Days(sent, rows)
    since = min(sent) if spread.began() == min(sent) else None
    return Timeline(since, max(sent), spread.goes_on(), is_rare=sent.total() < CHANCE_ROWS)


def _share(finding: Finding, results: Results, tool: ToolDays | None) -> Timeline:
    defects: dict[date, int] = {}
    flagged: dict[date, int] = {}
    rows: dict[date, int] = {}
    for period, seen in results.items():
        if seen and seen.tally:
            defects |= seen.tally.days
            # A share within its threshold helps to date the defect, and does not keep it going.
            flagged |= seen.tally.days if seen.severity.is_defect else {}
        if seen and seen.base:
            rows |= seen.base.days
        elif seen or not _may_go_unlisted(finding):
            rows |= {day: count for day, count in _rows_at_risk(finding, tool).items() if day in period}
    if not flagged:
        return Timeline()
    if not rows:
        return Timeline(last_day=max(flagged))
    if is_by_day(finding):
        calm = max((day for day in rows if day < max(flagged) and day not in flagged), default=date.min)
        latest = min(day for day in flagged if day > calm)
        rise = Days(flagged, rows).rise(latest, max(flagged))
        return Timeline(latest, max(flagged), max(flagged) >= max(rows), rise=rise)
    return _read(Days(defects, rows), Days(flagged, rows))


def _may_go_unlisted(finding: Finding) -> bool:
    return kind_of(finding).may_go_unlisted or is_channel_detail(finding)


def _read(days: Days, flagged: Days) -> Timeline:
    is_rare = sum(flagged.defects.values()) < CHANCE_ROWS
    return Timeline(days.began(), max(flagged.defects), flagged.goes_on(), days, is_rare)


def _rows_at_risk(finding: Finding, tool: ToolDays | None) -> Mapping[date, int]:
    if tool is None:
        return {}
    if is_by_day(finding):
        return dict.fromkeys(tool.complete_days, 1)
    rows = own_rows(finding, tool) if finding.event else None
    return rows.days if rows else tool.window.export.rows_by_day
