"""One descriptor for each CRM. Its SQL is `sql/sources/crm/<type>.sql`."""

from collections.abc import Mapping
from dataclasses import dataclass

from audit_pipeline.warehouses.connector import TableLayout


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
