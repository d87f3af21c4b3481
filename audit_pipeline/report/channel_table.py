"""What `audit-pipeline channels` writes and prints."""

from collections.abc import Iterator, Sequence

from audit_pipeline.findings.finding import Finding
from audit_pipeline.marketing.channels.mix import NO_ATTRIBUTION, ChannelMix, Classified
from audit_pipeline.marketing.channels.traffic_file import TrafficFile
from audit_pipeline.report.text import shortened
from audit_pipeline.storage.tables import csv_bytes
from audit_pipeline.wording import counted, percent, visible

MOST_DETAILS, LONGEST_LINE = 3, 400


def channels_csv(file: TrafficFile, mix: ChannelMix) -> bytes:
    """The file's own columns, then ours. A heading that is also one of ours gets the prefix `input_`."""
    added = [*(("source", "medium") if file.is_combined else ()), "channel", "uncertain"]
    headings: dict[str, str] = {}
    for column, heading in file.table.headings.items():
        while heading.lower() in added or heading in headings.values():
            heading = f"input_{heading}"
        headings[column] = heading
    classified = {id(row.traffic): {"channel": row.channel, "uncertain": _doubt(row)} for row in mix.rows}
    rows = (
        {"source": traffic.source, "medium": traffic.medium}
        | {heading: given[column] for column, heading in headings.items()}
        | classified.get(id(traffic), {"channel": NO_ATTRIBUTION})
        for given, traffic in zip(file.rows, file.traffic, strict=True)
    )
    return csv_bytes([*headings.values(), *added], rows)


def _doubt(row: Classified) -> str:
    return "source list" if row.is_uncertain else "ad network" if row.depends_on_network else ""


def summary_lines(file: TrafficFile, mix: ChannelMix, findings: Sequence[Finding]) -> Iterator[str]:
    chart, total = mix.chart(""), mix.total.total
    yield f"{counted(total, 'session')} in {counted(len(file.rows), 'row')}. {chart.note}"
    if not file.has("sessions"):
        yield "The file has no sessions column, so each row counts as one session."
    if file.other_tables:
        yield f"Not read: {counted(file.other_tables, 'more table')} of traffic, such as a comparison period."
    if uncertain := sum(row.is_uncertain for row in mix.rows):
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
