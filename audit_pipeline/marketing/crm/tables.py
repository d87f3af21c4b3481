"""Where HubSpot's and Salesforce's connectors keep contacts, deals and the history of their source."""

import re
from dataclasses import dataclass, replace

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.marketing import Crm
from audit_pipeline.warehouses.base import Column
from audit_pipeline.warehouses.connector import Connector, FlatTable
from audit_pipeline.warehouses.dataset import Dataset

IMPORTS = (
    "import", "api", "integration", "integrations_platform", "integrations_sync", "salesforce",
    "batch_update", "migration",
)  # fmt: skip
"""The writers in HubSpot's property history that are imports or integrations."""
WORKFLOWS = ("workflows", "automation_platform")
DIRECT = ("direct", "direct_traffic", "direct traffic", "(direct)")


@dataclass(frozen=True)
class Records:
    """Contacts or deals."""

    table: FlatTable
    source: Column | None
    history: FlatTable | None
    merges: FlatTable | None = None


@dataclass(frozen=True)
class CrmTables:
    property_key: str
    """The source's name in lower case without underscores, which suits a column and a history row alike."""
    contacts: Records
    deals: Records | None
    deal_contacts: FlatTable | None
    submissions: FlatTable | None
    web_form: Column | None
    campaign: Column | None
    campaign_id: Column | None


def crm_tables(dataset: Dataset, crm: Crm) -> CrmTables:
    is_hubspot = crm.type == "hubspot"
    connector = Connector(dataset, ("hubspot",) if is_hubspot else ("salesforce", "sf"))
    name = crm.source_property or ("hs_analytics_source" if is_hubspot else "LeadSource")
    people = replace(connector.need("contact" if is_hubspot else "lead"), deleted_flag=crm.deleted_column)
    contacts = Records(
        people,
        _needed(people, name),
        connector.find("contact_property_history" if is_hubspot else "lead_history"),
        connector.find("contact_merge_audit"),
    )
    deals = None
    if table := connector.find("deal" if is_hubspot else "opportunity"):
        history = connector.find("deal_property_history" if is_hubspot else "opportunity_field_history")
        table = replace(table, deleted_flag=crm.deleted_column if table.get(crm.deleted_column) else None)
        deals = Records(table, _column(table, name), history, connector.find("merged_deal"))
    web_form, submissions = _needed(people, crm.web_form_property), None
    if is_hubspot and not web_form:
        submissions = connector.find("contact_form_submission")
        web_form = None if submissions else _first_conversion(people)
    return CrmTables(
        _key(name),
        contacts,
        deals,
        connector.find("deal_contact"),
        submissions,
        web_form,
        _needed(people, crm.campaign_property),
        _needed(people, crm.campaign_id_property),
    )


def _first_conversion(contacts: FlatTable) -> Column:
    if column := _column(contacts, "first_conversion_date"):
        return column
    raise SourceError(
        f"Nothing tells which rows of {contacts.table} came through a web form.",
        "Sync contact_form_submission, or set `web_form_property`.",
    )


def _key(name: str) -> str:
    return re.sub(r"^property_|_", "", name.lower())


def _column(table: FlatTable, name: str) -> Column | None:
    """Connectors write hs_analytics_source as property_hs_analytics_source, and Source__c as source_c."""
    spelt_alike = (column for column in table.columns if _key(column) == _key(name))
    return table.get(f"property_{name}", name, *spelt_alike)


def _needed(table: FlatTable, name: str | None) -> Column | None:
    if not name:
        return None
    if not (column := _column(table, name)):
        remedy = "Look up the property's internal name in the CRM's settings, and give it in audit.yaml."
        raise SourceError(f"{table.table} has no column for the property {name}.", remedy)
    return column
