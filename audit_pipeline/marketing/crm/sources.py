"""Q17: what became of the original source of the contacts and deals made in a period."""

from dataclasses import dataclass, field
from typing import Any

from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.marketing.channels.utm import CampaignTag
from audit_pipeline.marketing.crm.systems import CRM_SYSTEMS, crm_tables, property_key
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.marketing import Crm
from audit_pipeline.runs.query import Prepared, Query, Select
from audit_pipeline.warehouses.connector import MOST_ROWS, FlatTable, check_rows
from audit_pipeline.warehouses.dataset import Dataset

Row = dict[str, Any]


@dataclass(frozen=True)
class SourceStates:
    """Of contacts, or of deals."""

    noun: str
    total: Tally = field(default_factory=Tally)
    unknown: Tally = field(default_factory=Tally)
    offline: Tally = field(default_factory=Tally)
    defaulted: Tally = field(default_factory=Tally)
    overwritten: Tally = field(default_factory=Tally)
    """After creation, by an import or an integration."""
    changed: Tally = field(default_factory=Tally)
    """After creation, by anyone else."""
    has_history: bool = True
    """The history holds rows about the source, so an overwrite would show."""


@dataclass(frozen=True)
class CrmSources:
    contacts: SourceStates
    """Those that came through a web form, where the CRM can tell."""
    deals: SourceStates
    deals_have_source: bool = True
    deal_rule: str | None = None
    compared_deals: Tally = field(default_factory=Tally)
    """The deals that the rule can be tested on."""
    stray_deals: Tally = field(default_factory=Tally)
    """Those of them that break it."""
    knows_writers: bool = True
    """Imports and integrations can be distinguished from people."""
    leads: frozenset[CampaignTag] = frozenset()
    created: Tally = field(default_factory=Tally)
    """All contacts, from a web form or not."""


def crm_query(key: str, crm: Crm) -> Query[CrmSources]:
    return Query(
        key=(key, "records"),
        setting=f"crm.{key}",
        description="Q17: contacts and deals, by what became of their original source.",
        location=crm,
        feeds=("crm", "spend", "connectors"),
        result=CrmSources,
        prepare=lambda run, period: prepare_crm(run.connections.dataset(crm), crm, period, run.calendar.span),
    )


def prepare_crm(dataset: Dataset, crm: Crm, period: Period, span: Period) -> Prepared[CrmSources]:
    """`span` bounds the history and the form submissions."""
    system, tables = CRM_SYSTEMS[crm.type], crm_tables(dataset, crm)
    select = Select.of(
        dataset.warehouse,
        "checks/q17_crm_sources.sql",
        staging=f"sources/crm/{crm.type}.sql",
        source_property=property_key(crm.source_property or system.source_property),
        unknown=[value.lower() for value in crm.unknown_values],
        offline=[value.lower() for value in crm.offline_values],
        defaults=[value.lower() for value in crm.default_values],
        # A Salesforce ID has 15 characters, and in some exports a checksum of three more.
        imports=system.imports or [user[:15] for user in crm.integration_users],
        workflows=system.workflows,
        period=period,
        span=span,
        limit=MOST_ROWS + 1,
        **tables,
    )
    read = [table.table for table in tables.values() if table]
    return Prepared(read, [select], lambda: _sources(select.rows(), crm, tables))


def _sources(rows: list[Row], crm: Crm, tables: dict[str, FlatTable]) -> CrmSources:
    check_rows(rows, tables["contacts"])
    system = CRM_SYSTEMS[crm.type]
    contacts = [row for row in rows if row["kind"] == "contact" and row["is_judged"]]
    deals = [row for row in rows if row["kind"] == "deal"]
    if crm.deal_source == "own":
        compared, stray = deals, [row for row in deals if row["state"] == "unknown"]
    else:
        rule = (
            "has_first_contacts_source" if crm.deal_source == "first_contact" else "has_any_contacts_source"
        )
        compared = [row for row in deals if row["has_contacts"]]
        stray = [row for row in compared if not row[rule]]
    knows_forms = system.form_property or crm.web_form_property
    return CrmSources(
        _states(f"web-form {system.noun}" if knows_forms else system.noun, contacts),
        _states("deal", deals),
        deals_have_source=bool(tables["deals"]["source"]),
        deal_rule=crm.deal_source,
        compared_deals=_tally(compared),
        stray_deals=_tally(stray),
        knows_writers=bool(system.imports or crm.integration_users),
        leads=frozenset((row["campaign_id"], row["campaign"]) for row in rows) - {(None, None)},
        created=_tally([row for row in rows if row["kind"] == "contact"]),
    )


def _states(noun: str, rows: list[Row]) -> SourceStates:
    def where(column: str, value: str) -> Tally:
        return _tally([row for row in rows if row[column] == value])

    return SourceStates(
        noun,
        total=_tally(rows),
        unknown=where("state", "unknown"),
        offline=where("state", "offline"),
        defaulted=where("state", "defaulted"),
        overwritten=where("edit", "overwritten"),
        changed=where("edit", "changed"),
        has_history=all(row["has_history"] for row in rows),
    )


def _tally(rows: list[Row]) -> Tally:
    return add_up(Tally(row["record_count"], {row["created_on"]: row["record_count"]}) for row in rows)
