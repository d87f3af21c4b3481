"""Q17 on every warehouse."""

from datetime import date

import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.marketing.crm.sources import prepare_crm
from audit_pipeline.project.config.marketing import Crm
from audit_pipeline_tests.support.marketing import OCTOBER, SPAN, at, load, placed

SOURCE, OLD = "hs_analytics_source", at(1, month=3)
on_duckdb = pytest.mark.parametrize("loader", ["duckdb"], indirect=True)


def read(loader, **settings):
    return prepare_crm(*placed(loader, Crm, **settings), OCTOBER, SPAN).execute()


def counts(states):
    names = ("total", "unknown", "offline", "defaulted", "overwritten", "changed")
    return {name: count for name in names if (count := getattr(states, name).total)}


def load_hubspot(loader):
    load(
        loader, "contact",
        f"id property_createdate property_{SOURCE} property_hs_merged_object_ids _fivetran_deleted "
        "property_utm_campaign",
        (1, at(2), "PAID_SEARCH", "90;91", None, "Brand"),  # its form was sent by 90
        (2, at(2), None, None, False, "to bob@example.com"),
        (3, at(3), "OFFLINE", None, False, None),
        (4, at(3), "OTHER_CAMPAIGNS", None, False, None),  # overwritten by an import
        (5, at(3), "DIRECT_TRAFFIC", None, False, None),  # filled in by a workflow
        (6, at(3), "DIRECT_TRAFFIC", None, False, None),  # truly direct
        (7, at(3), "REFERRALS", None, False, None),  # corrected by a person
        (8, at(3), "OFFLINE", None, False, "Fair"),  # no form
        (9, at(3), None, None, True, None),
        (10, OLD, "ORGANIC_SEARCH", None, False, "Spring"),
        (90, at(3), None, None, False, None),
        (92, at(3), None, None, False, None),
    )  # fmt: skip
    load(loader, "contact_merge_audit", "vid_to_merge canonical_vid", (92, 6))
    submitters = (2, 2, 3, 4, 5, 6, 7, 9, 10, 90, 92)
    load(loader, "contact_form_submission", "contact_id timestamp", *((id_, at(3)) for id_ in submitters))
    load(
        loader, "contact_property_history", "contact_id name value source timestamp",
        (4, SOURCE, "PAID_SEARCH", "ANALYTICS", at(3)), (4, SOURCE, "OTHER_CAMPAIGNS", "IMPORT", at(30)),
        (5, SOURCE, "DIRECT_TRAFFIC", "WORKFLOWS", at(4)), (6, SOURCE, "DIRECT_TRAFFIC", "ANALYTICS", at(3)),
        (6, SOURCE, "DIRECT_TRAFFIC", "API", at(4)), (6, "jobtitle", "CEO", "IMPORT", at(5)),
        (7, SOURCE, "OFFLINE", "API", at(3)), (7, SOURCE, "REFERRALS", "CRM_UI", at(6)),
    )  # fmt: skip
    load(
        loader, "deal", f"deal_id property_createdate property_{SOURCE} is_deleted _fivetran_active",
        (1, at(5), "PAID_SEARCH", False, True), (1, at(5), None, False, False),
        (2, at(5), "PAID_SEARCH", False, True), (3, at(5), None, False, True),
        (4, at(5), None, True, True), (5, at(5), None, False, True), (6, OLD, None, False, True),
    )  # fmt: skip
    load(loader, "merged_deal", "deal_id merged_deal_id", (1, 5))
    load(loader, "deal_contact", "deal_id contact_id", (1, 91), (2, 1), (2, 10))


def test_hubspot_counts_each_surviving_web_form_contact_once(loader):
    load_hubspot(loader)
    crm = read(loader, type="hubspot", deal_source="first_contact", campaign_property="utm_campaign")
    assert counts(crm.contacts) == {
        "total": 7,
        "unknown": 1,
        "offline": 1,
        "defaulted": 1,
        "overwritten": 1,
        "changed": 1,
    }
    assert crm.contacts.total.days == {date(2026, 10, 2): 2, date(2026, 10, 3): 5}
    assert counts(crm.deals) == {"total": 3, "unknown": 1}
    assert (crm.contacts.has_history, crm.deals.has_history) == (True, False)
    assert (crm.compared_deals.total, crm.stray_deals.total) == (2, 1)
    assert crm.leads == {(None, "Brand"), (None, "[redacted]"), (None, "Fair")}


@on_duckdb
@pytest.mark.parametrize(("rule", "compared", "stray"), [("any_contact", 2, 0), ("own", 3, 1)])
def test_the_other_deal_rules(loader, rule, compared, stray):
    load_hubspot(loader)
    crm = read(loader, type="hubspot", deal_source=rule)
    assert (crm.compared_deals.total, crm.stray_deals.total) == (compared, stray)


def test_salesforce_tells_an_integration_by_its_user(loader):
    load(
        loader, "lead",
        "id created_date origin_c master_record_id is_deleted converted_opportunity_id from_web_c",
        ("a", at(2), "Webinar", None, False, "o1", True), ("b", at(2), "Event", None, False, "o2", True),
        ("c", at(2), "Web", None, False, None, True), ("d", at(2), "", None, None, None, True),
        ("e", at(2), None, "a", False, None, True), ("f", at(2), None, None, True, None, True),
        ("g", at(2), None, None, False, None, False),
    )  # fmt: skip
    load(
        loader, "lead_history", "lead_id field old_value new_value created_date created_by_id",
        ("a", "Origin__c", "Paid", "Webinar", at(4), "005000000000001AAA"),
        ("b", "Origin__c", "Paid", "Event", at(4), "005000000000002AAA"),
        ("c", "Status", "New", "Open", at(4), "005000000000001AAA"),
    )  # fmt: skip
    load(loader, "opportunity", "id created_date origin_c", ("o1", at(9), "Webinar"), ("o2", at(9), "Paid"))
    crm = read(
        loader, type="salesforce", source_property="Origin__c", web_form_property="From_Web__c",
        default_values="web", integration_users="005000000000001", deal_source="first_contact",
    )  # fmt: skip
    assert counts(crm.contacts) == {"total": 4, "unknown": 1, "defaulted": 1, "overwritten": 1, "changed": 1}
    assert (crm.compared_deals.total, crm.stray_deals.total) == (2, 1)


def test_contacts_alone_are_enough(loader):
    header = f"id property_createdate property_{SOURCE} property_first_conversion_date"
    load(loader, "contact", header, (1, at(2), None, at(2)), (2, at(2), None, None))
    crm = read(loader, type="hubspot")
    assert (counts(crm.contacts), crm.contacts.has_history, counts(crm.deals)) == (
        {"total": 1, "unknown": 1},
        False,
        {},
    )


@on_duckdb
@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"deleted_column": "is_contact_deleted", "web_form_property": "id"}, "is_contact_deleted"),
        ({"source_property": "first_touch"}, "first_touch"),
        ({}, "web form"),
    ],
)
def test_what_is_lacking_is_named(loader, settings, named):
    load(loader, "contact", f"id property_createdate property_{SOURCE}", (1, at(2), None))
    with pytest.raises(SourceError, match=named):
        read(loader, type="hubspot", **settings)


def test_hubspot_merges_that_show_only_in_the_calculated_list(loader):
    load(
        loader, "contact", f"id property_createdate property_{SOURCE} property_hs_calculated_merged_vids",
        (1, at(2), "OFFLINE", None), (2, at(2), "OFFLINE", ""), (9, at(2), "OFFLINE", "1:1791700000000"),
        (3, at(2), "PAID_SEARCH", "9:1791700000001;2:1791700000002"),
    )  # fmt: skip
    load(loader, "contact_form_submission", "contact_id timestamp", (1, at(2)))
    assert counts(read(loader, type="hubspot").contacts) == {"total": 1}
