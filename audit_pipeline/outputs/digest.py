"""The digest that names records and compares content. Stored names depend on it."""

import hashlib


def digest(text: str, length: int = 12) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]
