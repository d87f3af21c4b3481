"""The statements over tables that are not a tool's, found by gathering the evidence without sending any."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from audit_pipeline.events.references import records_for
from audit_pipeline.events.statements import script_of
from audit_pipeline.marketing.ads.spend import spend_by_source
from audit_pipeline.marketing.channels.warehouse_channels import read_model
from audit_pipeline.marketing.crm.sources import crm_sources
from audit_pipeline.marketing.evidence import MetaEvidence
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.outputs.loads import read_table
from audit_pipeline.project.config.base import Location
from audit_pipeline.project.project import Project
from audit_pipeline.runs.evidence import Missing, or_missing
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.base import Columns, Table, Warehouse
from audit_pipeline.warehouses.connections import Connections
from audit_pipeline.warehouses.dataset import Dataset
from audit_pipeline.warehouses.statement import Statement, render

Withheld = list[tuple[Warehouse, Statement]]


def check_scripts(run: Run) -> tuple[list[str], list[Missing]]:
    """A script for each statement, and the tables that could not be opened."""
    with Run(run.project, run.calendar, run.id, run.now) as rehearsal:
        connections = rehearsal.connections = _Rehearsed(run.project)
        faults = [piece for piece in _gather(rehearsal) if isinstance(piece, Missing) and piece.is_fault]
        scripts = [script_of(held, one, f"sql/{one.template}") for held, one in connections.withheld]
    return list(dict.fromkeys(scripts)), list(dict.fromkeys(faults))


def _gather(run: Run) -> Iterator[object]:
    config, window = run.project.config, run.calendar.window
    for tool in config.tools:
        yield from records_for(run, tool, window).values()
    if config.channels.enabled:
        if model := config.channels.warehouse_model:
            yield or_missing(lambda: read_model(run.connections.dataset(model), model, window))
        yield from (crm_sources(run, key, window) for key in config.crm)
        yield from spend_by_source(run, window).values()
    yield from (MetaEvidence(run, key, window).reports for key in MetaEvidence.subjects(config))
    for key, output in config.outputs.items():
        controls = ControlEvidence(run, key, window)
        yield from (counts for _, counts in controls.categories)
        yield from (read_table(run, read).load for read in output.reads)
        yield from controls.personal_data.unread


class _Rehearsed(Connections):
    def __init__(self, project: Project) -> None:
        super().__init__(project.config.warehouses, project.state)
        self.withheld: Withheld = []

    def warehouse(self, name: str) -> Warehouse:
        return _MetadataOnly(super().warehouse(name), self.withheld)

    def dataset(self, location: Location) -> Dataset:
        found = super().dataset(location)
        is_wrapped = isinstance(found.warehouse, _MetadataOnly)
        return (
            found if is_wrapped else replace(found, warehouse=_MetadataOnly(found.warehouse, self.withheld))
        )


class _MetadataOnly(Warehouse):
    def __init__(self, real: Warehouse, withheld: Withheld) -> None:
        super().__init__(real.name)
        self.real, self.dialect, self.withheld = real, real.dialect, withheld

    def query(self, statement: Statement) -> pa.Table:
        self.withheld.append((self.real, statement))
        return pa.table({})

    def rows(self, template: str, **context: object) -> list[dict[str, Any]]:
        """One row of zeros, so that the caller goes on to its next statement."""
        self.query(render(self.dialect, template, **context))
        return [defaultdict(int)]

    def datasets(self) -> list[str]:
        return self.real.datasets()

    def tables(self, dataset: str) -> list[Table]:
        return self.real.tables(dataset)

    def columns(self, table: Table) -> Columns:
        return self.real.columns(table)
