"""One descriptor for each CRM, and finding its connector's tables. Its SQL is `sql/sources/crm/<type>.sql`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.marketing import Crm
from audit_pipeline.warehouses.base import Column
from audit_pipeline.warehouses.connector import ABSENT, Connector, FlatTable, TableLayout
from audit_pipeline.warehouses.dataset import Dataset


@dataclass(frozen=True)
class CrmSystem:
    prefixes: tuple[str, ...]
    noun: str
    """What it calls a contact."""
    source_property: str
    tables: Mapping[str, TableLayout]
    """By their names in the SQL. Only `contacts` must exist."""
    recognized_by: tuple[str, ...]
    """`init` takes a dataset for this CRM when it has a table for each of these patterns."""
    imports: tuple[str, ...] = ()
    """The writers in its history that are imports or integrations. If empty, `integration_users`."""
    workflows: tuple[str, ...] = ()
    form_property: str | None = None
    """Is filled on web-form contacts. Used when there is no table of `submissions`."""


_HUBSPOT_CHANGE = {"changed_at": "timestamp", "property": "name", "writer": "source", "new_value": "value"}
_SALESFORCE_RECORD = {"id": "id", "created_at": "created_date"}
_SALESFORCE_CHANGE = {
    "changed_at": "created_date",
    "property": "field",
    "old_value": "old_value",
    "new_value": "new_value",
}

CRM_SYSTEMS = {
    "hubspot": CrmSystem(
        prefixes=("hubspot",),
        recognized_by=("contact", "deal|contact_property_history|contact_form_submission"),
        noun="contact",
        source_property="hs_analytics_source",
        form_property="first_conversion_date",
        tables={
            "contacts": TableLayout(
                "contact",
                {"id": "id", "created_at": "property_createdate property_created_at"},
                {
                    "merged_ids": "property_hs_merged_object_ids",
                    "merged_vids": "property_hs_calculated_merged_vids",
                },
            ),
            "contact_history": TableLayout(
                "contact_property_history", {"id": "contact_id", **_HUBSPOT_CHANGE}
            ),
            "contact_merges": TableLayout(
                "contact_merge_audit", {"old_id": "vid_to_merge", "id": "canonical_vid contact_id"}
            ),
            "deals": TableLayout("deal", {"id": "deal_id id", "created_at": "property_createdate"}),
            "deal_history": TableLayout("deal_property_history", {"id": "deal_id", **_HUBSPOT_CHANGE}),
            "deal_merges": TableLayout("merged_deal", {"old_id": "merged_deal_id", "id": "deal_id"}),
            "links": TableLayout("deal_contact", {"deal_id": "deal_id", "contact_id": "contact_id"}),
            "submissions": TableLayout(
                "contact_form_submission", {"contact_id": "contact_id", "submitted_at": "timestamp"}
            ),
        },
        imports=(
            "import", "api", "integration", "integrations_platform", "integrations_sync", "salesforce",
            "batch_update", "migration",
        ),
        workflows=("workflows", "automation_platform"),
    ),
    "salesforce": CrmSystem(
        prefixes=("salesforce", "sf"),
        recognized_by=("lead", "opportunity|lead_history"),
        noun="lead",
        source_property="LeadSource",
        tables={
            "contacts": TableLayout(
                "lead",
                _SALESFORCE_RECORD,
                {"deal_id": "converted_opportunity_id", "merged_into": "master_record_id"},
            ),
            "contact_history": TableLayout(
                "lead_history", {"id": "lead_id", **_SALESFORCE_CHANGE}, {"writer": "created_by_id"}
            ),
            "deals": TableLayout("opportunity", _SALESFORCE_RECORD),
            "deal_history": TableLayout(
                "opportunity_field_history",
                {"id": "opportunity_id", **_SALESFORCE_CHANGE},
                {"writer": "created_by_id"},
            ),
        },
    ),
}  # fmt: skip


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
