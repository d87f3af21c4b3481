"""The dimensions that a tool's rows are divided by."""

_PLACES = {
    "browser": "in the browser {}",
    "device": "on {} devices",
    "system": "on the system {}",
    "host": "on {}",
    "country": "in {}",
    "version": "in app version {}",
}


def place(dimension: str, segment: str) -> str:
    """Such as "on mobile devices"."""
    return _PLACES[dimension].format(segment)
