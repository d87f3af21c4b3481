"""The query that shows a change request's defects in the tool's own data."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from audit_pipeline.audit.review.timeline import Timeline
from audit_pipeline.errors import SourceError
from audit_pipeline.events.days import reader, refreshed
from audit_pipeline.events.tool_days import ToolDays
from audit_pipeline.findings.finding import Finding
from audit_pipeline.findings.kinds import OBSERVED_NAMES
from audit_pipeline.project.calendar import ONE_DAY
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.literals import pasteable
from audit_pipeline.warehouses.statement import render

DAYS, DAYS_BEFORE = 7, 3
"""Whoever pastes the query pays for it, so it reads a week, from just before the defect began."""
UNCOUNTED_RULES = ("D04", "D14")
_DIALECTS = {"duckdb": "For DuckDB", "bigquery": "For BigQuery", "snowflake": "For Snowflake"}


@dataclass(frozen=True)
class Measure:
    """Some columns of sql/checks/confirm.sql: what one rule looks at in one property."""

    rule: str
    scope: str
    key: str
    allowed: tuple[str, ...] = ()
    label: str = ""


def confirm_sql(
    run: Run, tools: Mapping[str, ToolDays], timelines: Mapping[str, Timeline], findings: Sequence[Finding]
) -> str:
    """For the first finding's tool. Empty where no query could show more than the finding does."""
    key, tool = findings[0].tool, tools[findings[0].tool]
    findings = [one for one in findings if one.tool == key and one.event and one.rule not in UNCOUNTED_RULES]
    if not findings or tool.window.is_listing or isinstance(stored := refreshed(run, key), Missing):
        return ""
    days = {day: stored.delivered[day] for day in _days(timelines[findings[0].id], sorted(stored.labels))}
    events = sorted({_name(finding, tool) for finding in findings})
    measures = list(dict.fromkeys(measure for one in findings for measure in _measures(one, tool)))
    try:
        reading = run.once(("reader", key), lambda: reader(run, key))
        source = reading.source
        if not (shards := source.shards_of(days, events, [one.key for one in measures])):
            return ""
        statement = render(
            source.warehouse.dialect,
            "checks/confirm.sql",
            staging_file=source.staging_file,
            tool=source.tool,
            shards=shards,
            wanted=replace(
                reading.wanted,
                keyed_events=events if any(one.rule == "D12" for one in measures) else [],
                item_keys=[one.key for one in measures if one.scope == "item"],
                reads_items=reading.wanted.reads_items
                and any("item" in one.scope + one.key for one in measures),
                own_keys_pattern="",
            ),
            events=events,
            measures=_labelled(measures),
        )
    except SourceError:
        return ""
    return (
        f"-- {_DIALECTS[statement.dialect]}. Counts by day, source and app version.\n{pasteable(statement)}"
    )


def _days(timeline: Timeline, delivered: list[date]) -> list[date]:
    if since := timeline.latest_since:
        return [day for day in delivered if day >= since - ONE_DAY * DAYS_BEFORE][:DAYS] or delivered[-DAYS:]
    return [day for day in delivered if day <= (timeline.last_day or date.max)][-DAYS:] or delivered[:DAYS]


def _name(finding: Finding, tool: ToolDays) -> str:
    planned = None if finding.rule in OBSERVED_NAMES else tool.plan.by_canonical_name.get(finding.event)
    return planned.name if planned else finding.event


def _measures(finding: Finding, tool: ToolDays) -> Iterator[Measure]:
    event = tool.plan.by_canonical_name.get(finding.event)
    if not finding.property:
        return
    if finding.rule == "D12" and event:
        yield Measure("D12", "event", event.keys.get(finding.property, finding.property))
    elif planned := [one for one in (event.properties if event else ()) if one.name == finding.property]:
        for one in planned:
            unknown = ("unknown",) if one.planned.policy == "send_unknown_and_alert" else ()
            yield Measure(finding.rule, *one.slot, (*one.planned.allowed_values, *unknown))
    else:
        for inventory in filter(None, (tool.window, tool.recent)):
            stats = inventory.events.get(_name(finding, tool))
            slots = stats.properties if stats else ()
            yield from (Measure(finding.rule, *slot) for slot in slots if slot[1] == finding.property)


def _labelled(measures: list[Measure]) -> list[Measure]:
    """Each with a name for its columns that is safe in SQL, and its own within its rule."""
    labelled: dict[tuple[str, str], Measure] = {}
    for number, measure in enumerate(measures, 1):
        label = re.sub(r"[^a-z0-9]+", "_", measure.key.lower())[:40].strip("_")
        if not label or (measure.rule, label) in labelled:
            label = f"{label}__{number}"
        labelled[measure.rule, label] = replace(measure, label=label)
    return list(labelled.values())
