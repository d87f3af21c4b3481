"""The tables that are not a tool's: ads, the CRM, systems of record, and what outputs read."""

from collections.abc import Callable, Iterator
from functools import partial

from audit_pipeline.marketing.ads.connectors import ad_tables
from audit_pipeline.marketing.ads.spend_file import read_reports, saved_reports
from audit_pipeline.marketing.crm.tables import crm_tables
from audit_pipeline.onboarding.doctor.line import Line, tried
from audit_pipeline.project.config.base import Location
from audit_pipeline.project.config.marketing import Ads, Crm, SystemOfRecord
from audit_pipeline.runs.run import Run
from audit_pipeline.systems_of_record.stripe import stripe_tables
from audit_pipeline.warehouses.base import Table
from audit_pipeline.warehouses.budget import size
from audit_pipeline.warehouses.dataset import Dataset
from audit_pipeline.wording import listed

Opener = Callable[[Dataset], list[Table]]


def table_lines(run: Run) -> Iterator[Line]:
    config = run.project.config

    def line(subject: str, place: Location, checks: str, opener: Opener) -> Line:
        return tried(subject, lambda: _line(subject, run.connections.dataset(place), opener, checks))

    for key, ads in config.ads.items():
        yield line(
            f"ads.{key}", ads, "CHN-06, SRC-05" if ads.type == "meta" else "CHN-06", partial(_ads, ads)
        )
    for key, crm in config.crm.items():
        yield line(f"crm.{key}", crm, "CHN-08", partial(_crm, crm))
    for key, system in config.systems_of_record.items():
        if system.type == "stripe":
            yield line(f"systems_of_record.{key}", system, "D12", partial(_stripe, system))
        else:
            yield Line(
                "warning", f"systems_of_record.{key}", "Your own query, which is first run by the audit."
            )
    if model := config.channels.warehouse_model:
        columns = (model.date, model.source, model.medium, model.channel, model.campaign, model.sessions)
        yield line("channels.warehouse_model", model, "CHN-07", partial(_one, columns))
    for key, output in config.outputs.items():
        for number, read in enumerate(output.reads, 1):
            applies = {"SRC-03": read.sla, "SRC-04": read.grain, "SRC-07": True, "OPS-08": True}
            checks = ", ".join(code for code in applies if applies[code])
            opener: Opener = partial(_one, (read.loaded_at, read.dated_by, *read.grain))
            yield line(f"outputs.{key}.reads[{number}]", read, checks, opener)
        for number, mart in enumerate(output.marts, 1):
            opener = partial(_one, (mart.dated_by,)) if mart.table else _all
            yield line(f"outputs.{key}.marts[{number}]", mart, "OPS-08", opener)
        for number, category in enumerate(output.categories, 1):
            if category.has_location:
                opener = partial(_one, (category.column, category.raw_column, category.dated_by))
                yield line(f"outputs.{key}.categories[{number}]", category, "OPS-05", opener)


def _line(subject: str, dataset: Dataset, opener: Opener, checks: str) -> Line:
    if not (tables := opener(dataset)):
        return Line("failed", subject, "It holds no table that the audit may read.")
    details = [f"Checks: {checks}."]
    if all(table.size is not None for table in tables):
        details.append(f"Each run reads from {size(sum(table.size or 0 for table in tables))} of tables.")
    if empty := [table.name for table in tables if dataset.is_empty(table)]:
        details.insert(0, f"No rows in {listed(empty)}.")
    return Line(
        "warning" if empty else "ok", subject, f"{listed(table.name for table in tables)}.", tuple(details)
    )


def _one(columns: tuple[str | None, ...], dataset: Dataset) -> list[Table]:
    table = dataset.only_table()
    dataset.columns(table, *filter(None, columns))
    return [table]


def _all(dataset: Dataset) -> list[Table]:
    return list(dataset.tables.values())


def _ads(ads: Ads, dataset: Dataset) -> list[Table]:
    if ads.columns and (reports := saved_reports(ads)):
        read_reports(reports, ads.columns)
        return [Table(path.name) for path in reports]
    if ads.columns:
        return _one(tuple(ads.columns.model_dump().values()), dataset)
    tables = []
    for found in ad_tables(dataset, ads.type):
        for column in filter(None, (found.report.day, found.report.amount, found.report.campaign_id)):
            found.spend.need(column)
        tables += [flat.table for flat in (found.spend, found.campaigns, found.accounts, found.ads) if flat]
    return tables


def _crm(crm: Crm, dataset: Dataset) -> list[Table]:
    found = crm_tables(dataset, crm)
    records = [flat for each in (found.contacts, found.deals) if each for flat in (each.table, each.history)]
    return [flat.table for flat in (*records, found.deal_contacts, found.submissions) if flat]


def _stripe(system: SystemOfRecord, dataset: Dataset) -> list[Table]:
    return [stripe_tables(dataset, system).table.table]
