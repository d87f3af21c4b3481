"""Meta's action types overlap: one purchase is a row under each type that includes it."""

from collections.abc import Collection

_PARENT = {
    "purchase": "omni_purchase",
    "offsite_conversion.fb_pixel_purchase": "purchase",
    "onsite_conversion.purchase": "purchase",
    "app_custom_event.fb_mobile_purchase": "omni_purchase",
    "offline_conversion.purchase": "omni_purchase",
    "offsite_conversion.fb_pixel_lead": "lead",
    "onsite_conversion.lead_grouped": "lead",
    "complete_registration": "omni_complete_registration",
    "offsite_conversion.fb_pixel_complete_registration": "complete_registration",
    "add_to_cart": "omni_add_to_cart",
    "offsite_conversion.fb_pixel_add_to_cart": "add_to_cart",
    "initiate_checkout": "omni_initiated_checkout",
    "offsite_conversion.fb_pixel_initiate_checkout": "initiate_checkout",
}


def _ancestors(action: str) -> set[str]:
    parent = _PARENT.get(action)
    return {parent, *_ancestors(parent)} if parent else set()


def without_overlaps(actions: Collection[str]) -> list[str]:
    """Those that no other of them includes."""
    return [action for action in actions if _ancestors(action).isdisjoint(actions)]


def purchase_types(actions: Collection[str]) -> list[str]:
    """Those that together count each purchase once."""
    return without_overlaps([one for one in actions if "omni_purchase" in {one, *_ancestors(one)}])


def with_overlaps(counted: Collection[str], actions: Collection[str]) -> list[str]:
    """The counted types, and those of `actions` that include one of them or are included in one."""
    above = {parent for action in counted for parent in _ancestors(action)}
    return [
        one for one in actions if one in counted or one in above or not _ancestors(one).isdisjoint(counted)
    ]
