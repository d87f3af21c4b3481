"""What `audit-pipeline channels` writes and prints."""

from collections.abc import Iterator, Sequence

from audit_pipeline.findings.finding import Finding
from audit_pipeline.marketing.channels.classifier import SOURCE_LIST
from audit_pipeline.marketing.channels.mix import NO_ATTRIBUTION, ChannelMix
from audit_pipeline.marketing.channels.traffic_file import TrafficFile
from audit_pipeline.report.text import shortened
from audit_pipeline.storage.tables.writer import csv_from_columns
from audit_pipeline.wording import counted, percent, visible

MOST_DETAILS, LONGEST_LINE = 3, 400


def channels_csv(file: TrafficFile, mix: ChannelMix) -> bytes:
    """The file's own columns, then ours. A heading that is also one of ours gets the prefix `input_`."""
    pairs = ("source", "medium") if file.is_combined else ()
    ours = {name: [getattr(traffic, name) for traffic in file.traffic] for name in pairs}
    by_traffic = {id(row.traffic): row for row in mix.rows}
    rows = [by_traffic.get(id(traffic)) for traffic in file.traffic]
    ours["channel"] = [row.channel if row else NO_ATTRIBUTION for row in rows]
    ours["uncertain"] = [row.doubt if row else "" for row in rows]
    given = {}
    for column, heading in file.table.headings.items():
        while heading.lower() in ours or heading in given:
            heading = f"input_{heading}"
        given[heading] = [row.cells.get(column) for row in file.table.rows]
    return csv_from_columns(given | ours)


def summary_lines(file: TrafficFile, mix: ChannelMix, findings: Sequence[Finding]) -> Iterator[str]:
    chart, total = mix.chart(""), mix.total.total
    yield f"{counted(total, 'session')} in {counted(len(file.traffic), 'row')}. {chart.note}"
    if not file.has("sessions"):
        yield "The file has no sessions column, so each row counts as one session."
    if file.other_tables:
        yield f"Not read: {counted(file.other_tables, 'more table')} of traffic, such as a comparison period."
    if uncertain := sum(row.doubt == SOURCE_LIST for row in mix.rows):
        rows = counted(uncertain, "row")
        yield f"Google's full list (--source-categories) could move {rows}, marked uncertain."
    yield ""
    for bar in chart.bars:
        yield f"  {visible(bar.label):<26}{bar.value:>12,.0f}  {percent(bar.value, total)}"
    yield ""
    for headline in (finding for finding in findings if not finding.property):
        yield shortened(f"{headline.rule} {headline.severity:<12}{visible(headline.message)}", LONGEST_LINE)
        details = [finding for finding in findings if finding.rule == headline.rule and finding.property]
        for detail in details[:MOST_DETAILS] if headline.severity.is_defect else ():
            yield shortened(f"{'':<19}- {visible(detail.message)}", LONGEST_LINE)
