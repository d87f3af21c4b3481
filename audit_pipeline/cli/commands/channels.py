"""`audit-pipeline channels`"""

import sys
from pathlib import Path

import click

from audit_pipeline.cli.options import FAILING, FILE, FOLDER, Exit, fail_on_option
from audit_pipeline.errors import refusal, writing


@click.command()
@click.argument("file", type=FILE)
@click.option("--registry", type=FILE, help="The approved pairs: source, medium and optionally channel.")
@click.option("--source-categories", type=FILE, help="Google's list of sources and their categories.")
@click.option("--warehouse-map", type=FILE, help="Your warehouse's channel for each pair, for CHN-07.")
@click.option("--out", type=FOLDER, default=".", show_default=True, help="Where to write the two files.")
@fail_on_option
def command(file: Path, out: Path, fail_on: str, **settings: Path | None) -> None:
    """Classify a table of traffic and check its tagging, with no project.

    FILE has source and medium, and optionally campaign and sessions. A report saved from the GA4
    interface works as it is. Writes channels.csv and findings.csv.
    """
    from audit_pipeline.marketing.channels.saved_traffic import SavedTraffic
    from audit_pipeline.marketing.channels.traffic_file import read_traffic
    from audit_pipeline.project.config.marketing import Channels
    from audit_pipeline.report.channel_table import channels_csv, summary_lines
    from audit_pipeline.report.records import findings_csv
    from audit_pipeline.rules.catalog import all_rules
    from audit_pipeline.rules.kind import CHANNEL
    from audit_pipeline.rules.runner import run_rule
    from audit_pipeline.storage.state.files import write_file

    traffic = read_traffic(file)
    evidence = SavedTraffic(traffic, Channels.model_validate(settings))
    channel_rules = (rule for rule in all_rules().values() if rule.kind == CHANNEL)
    rules = [rule for rule in channel_rules if rule.can_run_on(evidence)]
    findings = [finding for rule in rules for finding in run_rule(rule, evidence)]
    files = {
        out / "channels.csv": channels_csv(traffic, evidence.mix),
        out / "findings.csv": findings_csv(findings),
    }
    for given in filter(None, (file, *settings.values())):
        if given.resolve() in map(Path.resolve, files):
            raise refusal(given, "would be overwritten. Name another folder with --out")
    for path, content in files.items():
        with writing(path):
            write_file(path, content)
    click.echo("\n".join(summary_lines(traffic, evidence.mix, findings)))
    click.echo(f"\nWrote {' and '.join(map(str, files))}")
    if any(finding.severity in FAILING[fail_on] for finding in findings):
        sys.exit(Exit.FINDINGS)
