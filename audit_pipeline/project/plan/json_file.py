"""Reads the JSON that a vendor's API or export gave: one document, or several pages one after another."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from audit_pipeline.errors import InputError, refusal
from audit_pipeline.storage.tables import read_text
from audit_pipeline.storage.tables.files import read_bytes

MOST_DEPTH = 100
_NOT_SPACE = re.compile(r"\S")


def holds_json(path: Path) -> bool:
    start = b"".join(read_bytes(path)[:1000].removeprefix(b"\xef\xbb\xbf").split())
    return start.startswith((b"{", b"[{", b"[]"))


def read_documents(path: Path) -> list[Any]:
    text, decoder, documents, at = read_text(path), json.JSONDecoder(), [], 0
    try:
        while start := _NOT_SPACE.search(text, at):
            document, at = decoder.raw_decode(text, start.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise refusal(path, f"is not valid JSON: {error.msg}", f"line {error.lineno}") from None
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError:
        raise refusal(path, "holds a number with thousands of digits") from None
    level = documents
    for _ in range(MOST_DEPTH):
        level = [inner for outer in level for inner in _children(outer) if isinstance(inner, dict | list)]
    if level:
        raise _too_deep(path)
    return documents


def _children(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _too_deep(path: Path) -> InputError:
    return refusal(path, f"is nested deeper than the limit of {MOST_DEPTH} levels")
