"""Fernleaf's ad spend, sessions model, CRM and payments. Each comment names the rule that finds a defect."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from audit_pipeline.demo.company import Message, Visit
from audit_pipeline.demo.exports import write_csv

_MODEL_CHANNELS = {
    "(none)": "Direct",
    "organic": "Organic Search",
    "cpc": "Paid Search",
    "email": "Email",
    "paid_social": "Organic Social",  # CHN-07: the model looks for "social" before it looks for "paid"
}
_CRM_SOURCES = {
    "(none)": "DIRECT_TRAFFIC",
    "organic": "ORGANIC_SEARCH",
    "cpc": "PAID_SEARCH",
    "email": "EMAIL_MARKETING",
    "paid_social": "PAID_SOCIAL",
}


def write(folder: Path, sent: Sequence[Message]) -> None:
    visits = list(dict.fromkeys(message.visit for message in sent))
    days = sorted({visit.started_at.date() for visit in visits})
    _write_model(folder / "data/marts", visits)
    _write_google_ads(folder / "data/google_ads", days)
    _write_meta(folder / "data/meta", days)
    _write_ad_model(folder / "data/marts", days)
    _write_hubspot(folder / "data/hubspot", [one.visit for one in sent if one.event == "Signed Up"])
    _write_stripe(folder / "data/stripe", [one for one in sent if one.event == "Order Completed"])


def _write_model(folder: Path, visits: list[Visit]) -> None:
    sessions = Counter((one.started_at.date(), one.arrival.source, one.arrival.medium) for one in visits)
    rows = ((*key, _MODEL_CHANNELS.get(key[2].lower(), "Other"), count) for key, count in sessions.items())
    write_csv(folder / "sessions.csv", "date source medium channel sessions", rows)


def _write_google_ads(folder: Path, days: list[date]) -> None:
    write_csv(folder / "account_history.csv", "id currency_code time_zone", [(7001, "USD", "UTC")])
    write_csv(folder / "campaign_history.csv", "id name", [(1101, "Brand search")])
    rows = ((day, 7001, 1101, 120_000_000, 2) for day in days)
    write_csv(folder / "campaign_stats.csv", "date customer_id id cost_micros conversions", rows)


def _write_meta(folder: Path, days: list[date]) -> None:
    # CHN-06: one campaign's links keep its old name, and the other's carry a macro.
    names = [(2201, "spring-bulbs", days[0]), (2201, "Bulbs 2 for 1", days[5]), (2202, "Reels", days[0])]
    write_csv(folder / "campaign_history.csv", "id name updated_time", names)
    write_csv(folder / "account_history.csv", "id currency", [(7002, "USD")])
    spend = ((day, 7002, *campaign) for day in days for campaign in ((2201, 22.5), (2202, 7.5)))
    write_csv(folder / "basic_campaign.csv", "date account_id campaign_id spend", spend)
    actions = ((day, 2201, "offsite_conversion.fb_pixel_purchase", 1, 1, None) for day in days)  # SRC-05
    write_csv(
        folder / "basic_campaign_actions.csv",
        "date campaign_id action_type value _7_d_click _7_d_view",
        actions,
    )


def _write_ad_model(folder: Path, days: list[date]) -> None:
    campaigns = [
        ("google_ads", 1101, "Brand search", 120, 2),
        ("facebook_ads", 2201, "Bulbs 2 for 1", 22.5, 1),
        ("facebook_ads", 2201, "spring-bulbs", 22.5, 1),  # REC-02 and REC-03: joined under both of its names
        ("facebook_ads", 2202, "Reels", 7.5, 0),
    ]
    rows = ((day, *campaign) for day in days for campaign in campaigns)
    write_csv(folder / "campaigns.csv", "date_day platform campaign_id campaign_name spend conversions", rows)


def _write_hubspot(folder: Path, sign_ups: list[Visit]) -> None:
    contacts, history = [], []
    for index, visit in enumerate(sign_ups):
        created = visit.started_at.replace(tzinfo=None)
        source = _CRM_SOURCES.get(visit.arrival.medium.lower(), "OTHER_CAMPAIGNS")
        history.append((visit.number, "hs_analytics_source", source, "ANALYTICS", created))
        if index % 30 == 0:  # CHN-08: a workshop's guest list is imported over its guests' sources
            source = "OFFLINE"
            history.append(
                (visit.number, "hs_analytics_source", source, "IMPORT", created + timedelta(hours=1))
            )
        contacts.append((visit.number, created, source))
    write_csv(folder / "contact.csv", "id property_createdate property_hs_analytics_source", contacts)
    write_csv(folder / "contact_form_submission.csv", "contact_id timestamp", (row[:2] for row in contacts))
    write_csv(folder / "contact_property_history.csv", "contact_id name value source timestamp", history)


def _write_stripe(folder: Path, orders: list[Message]) -> None:
    rows = (
        (
            f"ch_{order.visit.number}",
            order.at.replace(tzinfo=None),
            *("succeeded", True, round(order.amount * 100), "usd"),
            json.dumps({"order_id": order.properties["order_id"]}),
        )
        for order in orders
    )
    write_csv(folder / "charge.csv", "id created status livemode amount currency metadata", rows)
