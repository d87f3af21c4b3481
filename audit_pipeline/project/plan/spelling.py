"""When two names are one name: other spellings, and names with an ID in them."""

import re
from functools import lru_cache

ID_PATTERN = (
    "[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}|[0-9a-fA-F]{8,}|[0-9]{2,}"
)
"""UUIDs, hex strings and digit runs. The inventory statement masks with it too."""
ID_MASK = "<id>"

_ID = re.compile(ID_PATTERN)
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SEPARATORS = re.compile(r"[\s\-.:/_]+")


@lru_cache(maxsize=65536)
def normalized(name: str) -> str:
    """`planChosen`, `Plan Chosen` and `plan-chosen` all give `plan_chosen`."""
    return _SEPARATORS.sub("_", _WORD_START.sub("_", name)).strip("_").lower()


def masked(name: str) -> str:
    """`viewed_sku_1001` gives `viewed_sku_<id>`."""
    return _ID.sub(ID_MASK, name)
