"""Finds a CRM's tables, and the properties that audit.yaml names."""

import re
from dataclasses import replace

from audit_pipeline.errors import SourceError
from audit_pipeline.marketing.crm.systems import CRM_SYSTEMS
from audit_pipeline.project.config.marketing import Crm
from audit_pipeline.warehouses.base import Column
from audit_pipeline.warehouses.connector import ABSENT, Connector, FlatTable
from audit_pipeline.warehouses.dataset import Dataset


def crm_tables(dataset: Dataset, crm: Crm) -> dict[str, FlatTable]:
    """By their names in the SQL."""
    system = CRM_SYSTEMS[crm.type]
    connector = Connector(dataset, system.prefixes)
    contacts = replace(connector.need(system.tables["contacts"]), deleted_flag=crm.deleted_column)
    source = crm.source_property or system.source_property
    contacts = contacts.having(
        source=_needed(contacts, source),
        is_web_form=_needed(contacts, crm.web_form_property),
        campaign=_needed(contacts, crm.campaign_property),
        campaign_id=_needed(contacts, crm.campaign_id_property),
    )
    tables = {
        name: ABSENT if name == "submissions" and crm.web_form_property else connector.find(layout)
        for name, layout in system.tables.items()
    }
    if system.form_property and not (crm.web_form_property or tables["submissions"]):
        if not (converted := _column(contacts, system.form_property)):
            raise SourceError(
                f"Nothing shows which rows of {contacts.table} came through a web form.",
                f"Sync {system.tables['submissions'].table}, or set `web_form_property`.",
            )
        contacts = contacts.having(is_web_form=converted)
    deals = tables["deals"].having(source=_column(tables["deals"], source))
    if deals.get(crm.deleted_column):
        deals = replace(deals, deleted_flag=crm.deleted_column)
    for name in ("contact_history", "deal_history"):
        if crm.integration_users and tables[name] and not tables[name]["writer"]:
            tables[name].need(system.tables[name].optional["writer"])
    return tables | {"contacts": contacts, "deals": deals}


def property_key(name: str) -> str:
    """In lower case without underscores, which matches both a column and a history row."""
    return re.sub(r"^property_|_", "", name.lower())


def _column(table: FlatTable, name: str) -> Column | None:
    """Connectors write hs_analytics_source as property_hs_analytics_source, and Source__c as source_c."""
    spelt_alike = (column for column in table.columns if property_key(column) == property_key(name))
    return table.get(f"property_{name}", name, *spelt_alike)


def _needed(table: FlatTable, name: str | None) -> Column | None:
    if not name:
        return None
    if not (column := _column(table, name)):
        remedy = "Look up the property's internal name in the CRM's settings, and give it in audit.yaml."
        raise SourceError(f"{table.table} has no column for the property {name}.", remedy)
    return column
