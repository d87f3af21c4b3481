"""Hand-made traffic, flat tables, and a way to run a channel rule on them."""

from dataclasses import replace
from datetime import UTC, date, datetime
from types import SimpleNamespace

import pyarrow as pa

from audit_pipeline.events.inventory.model import Sessions, Traffic
from audit_pipeline.findings.tally import Tally
from audit_pipeline.marketing.channels.classifier import Classifier
from audit_pipeline.marketing.channels.mix import classify
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.root import Config
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.rules.runner import run_rule
from audit_pipeline.warehouses.dataset import Dataset

OCTOBER = Period(date(2026, 10, 1), date(2026, 10, 28))
SPAN = Period(date(2026, 8, 1), date(2026, 11, 1))


def at(day, hour=12, month=10):
    return datetime(2026, month, day, hour, tzinfo=UTC)


def visits(sessions, pair, campaign=None, **more):
    source, medium = pair.split(" / ") if pair else (None, None)
    return Traffic(source, medium, campaign, sessions=Tally(sessions), **more)


def mix_of(*traffic, classifier=None, **more):
    return classify(Sessions(traffic, **more), classifier or Classifier())


def judged(code, **pieces):
    """The rule's headline, and its other rows by property."""
    findings = run_rule(
        all_rules()[code], SimpleNamespace(subject="ga4", config=Config(), piece=pieces.get, **pieces)
    )
    [headline] = [finding for finding in findings if not finding.property]
    return headline, {finding.property: finding for finding in findings if finding.property}


def load(loader, name, header, *rows, **options):
    """A table from its column names and a tuple per row. A column of nothing but None is text."""
    columns = [pa.array(values) for values in zip(*rows, strict=True)]
    typed = [column.cast(pa.string()) if pa.types.is_null(column.type) else column for column in columns]
    loader.load(name, pa.table(typed, names=header.split()), **options)


def placed(loader, section, **settings):
    """A section of audit.yaml that points at the loader's dataset, and that dataset."""
    config = section(warehouse="prod", dataset=loader.dataset, **settings)
    return Dataset(loader.warehouse, config), config


def daily(pair, counts, **more):
    days = {day: count for day, count in zip(OCTOBER.days, counts, strict=True) if count}
    return replace(visits(0, pair, **more), sessions=Tally(sum(counts), days))
