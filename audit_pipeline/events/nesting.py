"""The keys of nested properties: `address.country` in an object, `products[].sku` in a list's entries."""

import re

ENTRIES = "[]"
_STEP = re.compile(r"(?<=[^.])(\.(?=[^.])|\[\](?=$|\.|\[\]))")


def ancestors(key: str) -> list[str]:
    """Outermost first: `products[].sku` gives `products` and `products[]`."""
    return [key[: step.start()] for step in _STEP.finditer(key)]


def entries_holding(key: str) -> str:
    """The entries of the nearest list that it is in, as in `products[]`. Empty outside any list."""
    return next((one for one in reversed([*ancestors(key), key]) if one.endswith(ENTRIES)), "")
