"""Test rows with a browser, device, country, host, session and consent, put where each vendor keeps them."""

from dataclasses import replace

CHROME = {"browser": "Chrome", "device": "desktop", "country": "France", "host": "shop.test"}
SAFARI = {"browser": "Safari", "device": "mobile", "country": "Kenya", "host": "shop.test"}
_KEYS = (*CHROME, "session", "is_denied")


def as_sent(tool, rows):
    """The rows have these as properties, and lose them."""
    sent = []
    for row in rows:
        columns, own = _places(tool, *map(row.properties.get, _KEYS))
        kept = {key: value for key, value in row.properties.items() if key not in _KEYS}
        own = {key: value for key, value in own.items() if value is not None}
        sent.append(replace(row, columns=row.columns | columns, properties=kept | own))
    return sent


def _places(tool, browser, device, country, host, session, is_denied):
    url = host and f"https://{host}/cart"
    if tool == "ga4":
        columns = {
            "device": {"category": device, "web_info": {"browser": browser}},
            "geo": {"country": country},
            "privacy_info": {"analytics_storage": "No" if is_denied else "Yes"},
        }
        return columns, {"page_location": url, "ga_session_id": session}
    if tool == "amplitude":
        columns = {"os_name": browser, "device_family": device, "country": country}
        return columns | {"session_id": session or -1}, {"[Amplitude] Page Domain": host}
    if tool == "segment":
        return {
            "context_user_agent": browser and f"Mozilla/5.0 {browser}/1 {'Mobile' * (device == 'mobile')}",
            "context_location_country": country,
            "context_page_url": url,
            "context_session_id": session,
            "context_consent_category_preferences_analytics": not is_denied,
        }, {}
    own = {"$browser": browser, "$current_url": url}
    if tool == "mixpanel":
        return {}, own | {"$device": device, "mp_country_code": country}
    return {}, own | {"$device_type": device, "$geoip_country_name": country, "$session_id": session}
