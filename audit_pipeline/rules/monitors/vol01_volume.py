"""VOL-01: an event, a source or a whole tool sends far fewer or far more rows than on like weekdays."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.inventory.model import Inventory
from audit_pipeline.events.tool_plan import ToolPlan
from audit_pipeline.findings.finding import NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.project.calendar import Calendar, Period
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.kind import Defect, Kind
from audit_pipeline.rules.monitors.vol01_like_weekdays import (
    Comparison,
    Limits,
    Series,
    Stray,
    compare,
)
from audit_pipeline.rules.rule import Rule
from audit_pipeline.wording import counted, listed

ALL = ""
"""As an event or a source: all of them together."""
Rows = dict[str, dict[str, Counter[date]]]
"""By source, event and day."""


def check(
    inventory: Inventory,
    optional_plan: ToolPlan,
    vendor: Vendor,
    period: Period,
    calendar: Calendar,
    thresholds: Limits,
) -> Iterator[Finding]:
    export = inventory.export
    days = [day for day in export.rows_by_day if day <= period.end and day < calendar.as_of]
    newest = max((day for day in export.rows_by_day if day < calendar.as_of), default=None)
    unsettled = {day for day in export.provisional_days if day == newest or day in export.partial_days}
    rows, watched = _rows(inventory, optional_plan, vendor)
    overall = compare(rows.pop(ALL, {}), days, unsettled, thresholds)
    # One source that is short while the others are whole is no late load.
    days = [day for day in days if day not in overall.loading]
    sources = {
        name: compare(events, days, set(), thresholds) for name, events in rows.items() if len(rows) > 1
    }

    for event in (ALL, *sorted(watched & overall.events.keys())):
        for (source, direction), run in _runs(event, overall, sources, thresholds).items():
            if any(day in period for day in run.strays):
                yield _finding(event, source, direction, run, period, days)

    judged = [day for day in period.days if day in overall.whole.usual]
    for day, stray in overall.loading.items():
        if day in period:
            message = (
                f"{day} has {_change(stray)} like weekdays across the whole tool, and may still be loading."
            )
            yield Finding(
                NOT_CHECKED, message, aspect=f"loading {day}", disposition="The next audit looks again."
            )
    if early := [day for day in period.days if day in days and day not in judged]:
        need = (
            f"{counted(thresholds.minimum_weeks, 'like weekday')} of {thresholds.minimum_rows:,} rows or more"
        )
        message = f"{counted(len(early), 'day')} up to {early[-1]} could not be compared with {need}."
        yield Finding(NOT_CHECKED, message, aspect="history", disposition="Later days will have them.")
    if judged:
        busy = sorted(watched & overall.events.keys())
        events = [name for name in busy if not overall.events[name].usual.keys().isdisjoint(judged)]
        what = listed(["The tool's total", *events], 5)
        message = f"{what} kept to the volume of like weekdays on {counted(len(judged), 'day')}."
        if rare := len(watched) - len(events):
            message += f" Too rare or too new to compare: {counted(rare, 'event')}."
        yield Finding(PASS, message)


def _rows(inventory: Inventory, plan: ToolPlan, vendor: Vendor) -> tuple[Rows, set[str]]:
    """And the events worth a finding. During a rename, both names count as the new one."""
    rows: Rows = defaultdict(lambda: defaultdict(Counter))
    watched = set()
    for name, stats in inventory.events.items():
        if planned := plan.by_name.get(name):
            active = [event for event in plan.rename_of(planned) if event.is_active]
            newest = min(active, key=lambda event: bool(event.planned.replaced_by), default=planned)
            name = newest.planned.name
            is_watched = bool(active)
        else:
            is_watched = stats.kind == "plain" and (not plan.events or name in vendor.own_events)
        if is_watched and name:
            watched.add(name)
        for source in {*stats.earlier, *stats.by_source}:
            days = add_up(part[source] for part in (stats.earlier, stats.by_source) if source in part).days
            for key in {ALL, source or "unknown"}:
                rows[key][name].update(days)
    return rows, watched


@dataclass
class _Run:
    series: Series
    strays: dict[date, Stray]


def _runs(
    event: str, overall: Comparison, sources: dict[str, Comparison], limits: Limits
) -> dict[tuple[str, str], _Run]:
    """By source and direction. A day is put down to some sources only if the others were as usual."""
    whole = overall.events[event] if event else overall.whole
    parts = {
        source: one.events[event] if event else one.whole
        for source, one in sources.items()
        if source != "unknown" and (not event or event in one.events)
    }
    runs: dict[tuple[str, str], _Run] = {}
    for day in sorted({day for series in (whole, *parts.values()) for day in series.strays}):
        strayed = {source: series for source, series in parts.items() if day in series.strays}
        if stray := whole.strays.get(day):
            rest = stray.rows - sum(series.strays[day].rows for series in strayed.values())
            usual_rest = stray.usual - sum(series.strays[day].usual for series in strayed.values())
            is_rest_usual = (
                (100 - limits.drop_pct) * usual_rest < 100 * rest < (100 + limits.spike_pct) * usual_rest
            )
            if not (strayed and is_rest_usual):
                strayed = {ALL: whole}
        for source, series in strayed.items():
            stray = series.strays[day]
            runs.setdefault((source, stray.direction), _Run(series, {})).strays[day] = stray
    return runs


def _finding(event: str, source: str, direction: str, run: _Run, period: Period, days: list[date]) -> Finding:
    strays = {day: stray for day, stray in run.strays.items() if day in period}
    last_day = max(strays)
    calm = max((day for day in days if day < last_day and day not in run.strays), default=date.min)
    since = min(day for day in run.strays if day > calm)
    off = {day: round(abs(stray.rows - stray.usual)) for day, stray in strays.items()}
    base = {day: rows for day in period.days if (rows := run.series.rows.get(day, 0))}
    if direction == "drop":
        base |= {day: stray.rows + off[day] for day, stray in strays.items()}

    stray = strays[last_day]
    subject = f"{event or 'The whole tool'}{f' on {source}' if source else ''}"
    if not event and source:
        subject = f"Everything from {source}"
    message = (
        f"{subject} had {counted(stray.rows, 'row')} on {last_day}, "
        f"{_change(stray)} the {stray.usual:,.0f} of a usual {last_day:%A}."
    )
    if earlier := [day for day in strays if day != last_day]:
        when = listed(earlier) if len(earlier) <= 2 else f"{len(earlier):,} earlier days"
        message += f" It was {'low' if direction == 'drop' else 'high'} on {when} too."
    message += " The other events do not explain it." if event else " Most events moved with it."
    return Finding(
        WARN,
        message,
        event=event,
        source=source,
        aspect=direction,
        affected=sum(off.values()),
        unit="rows fewer than usual" if direction == "drop" else "rows more than usual",
        denominator=sum(base[day] for day in strays),
        since=since,
        disposition=_NEXT_STEPS[bool(event), direction],
        tally=Tally(sum(off.values()), off),
        base=Tally(sum(base.values()), base),
    )


def _change(stray: Stray) -> str:
    return f"{abs(stray.rows / stray.usual - 1):.0%} {'fewer' if stray.direction == 'drop' else 'more'} than"


_NEXT_STEPS = {
    (True, "drop"): "Look for a release, a tag change or an outage on that day in the flow that sends it.",
    (True, "spike"): "Look for a second tag, a loop or a bot, unless a campaign explains it.",
    (False, "drop"): "Unless a holiday explains it, check the base tag or SDK, consent and the export.",
    (False, "spike"): "Unless a campaign explains it, look for a bot, a second base tag or a repeated load.",
}


def kind(finding: Finding) -> Kind:
    defect = Defect.DROP if finding.aspect == "drop" else Defect.SPIKE
    return Kind(defect=defect, fix="Find out why the volume of {events} moved")


RULE = Rule(
    code="VOL-01",
    name="Volume change",
    evidence=ToolEvidence,
    check=check,
    kind=kind,
    summary="Each event, each source and the tool as a whole send about as many rows as on like weekdays.",
    why=(
        "A release that loses half of an event's rows, or sends each twice, passes every other rule. "
        "It is also the first sign of a stop, days before D01 can be sure."
    ),
    verdicts=(
        "WARN for a drop or a spike, never FAIL. An event is flagged only when the other events do not "
        "explain its change; when most of them move together, there is one finding for the tool or source. "
        "It watches active planned events and the vendor's own, or every event when there is no plan. "
        "A spike that also came a month earlier passes. NOT CHECKED for days with too few like weekdays, "
        "and for a newest day that is short all over, because it may still be loading."
    ),
    bad_example="purchase has 90 rows on a Tuesday, and usually 300. Page views are as usual.",
    good_example="Every event is a third lower on Sundays than on Tuesdays.",
    disposition="Look for a release, a tag change or a campaign on the first day.",
)
