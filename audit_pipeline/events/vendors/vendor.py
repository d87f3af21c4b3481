"""What the rules need to know of a vendor: which names are its own, and how it spells a property."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Names:
    exact: frozenset[str] = frozenset()
    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()

    def __contains__(self, name: str) -> bool:
        return name in self.exact or name.startswith(self.prefixes) or name.endswith(self.suffixes)

    @property
    def pattern(self) -> str:
        """The same test, as a regular expression."""
        return "|".join(
            [
                f"^({'|'.join(map(re.escape, sorted(self.exact)))})$",
                *(f"^{re.escape(prefix)}" for prefix in self.prefixes),
                *(f"{re.escape(suffix)}$" for suffix in self.suffixes),
            ]
        )


@dataclass(frozen=True)
class Vendor:
    type: str
    title: str
    own_events: Names
    own_properties: Names
    own_event_properties: Names = field(default_factory=Names)
    """The vendor's own only on its own events; elsewhere someone chose to send them."""
    scopes: tuple[str, ...] = ("event",)
    """The scopes of property that an exported event carries."""
    key_of: Callable[[str], str] = str
    """The key under which the vendor exports a property that was sent with this name."""
    reserved_keys: frozenset[str] = frozenset()
    """The vendor's own columns. A property with such a key is not exported."""
    has_typed_columns: bool = False
    """A property's type is its column's, so it can only be wrong as a whole."""
    has_booleans: bool = True
    any_type_keys: frozenset[str] = frozenset()
    """The vendor itself writes these with one type or another."""
    has_server_source: bool = True
    """False when server rows arrive under a platform, as they do in GA4."""
    is_upstream: bool = False
    """Forwards events to other tools, so its copy shows what they were sent."""
    duplicates_note: str = ""
    """What the vendor's own reports do with a transport duplicate."""
    identity_note: str = ""
    """A sentence to append, where `user_id` and `device_id` are not the export's own words."""

    def owns_property(self, event: str, key: str) -> bool:
        return key in self.own_properties or (event in self.own_events and key in self.own_event_properties)
