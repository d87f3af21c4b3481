"""What calls to a destination share: nothing of an address or an answer reaches a message or a log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import httpx


@contextmanager
def unlogged() -> Iterator[None]:
    """httpx logs the whole address of every request, and a webhook's address is its password."""
    logger = logging.getLogger("httpx")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def describe_http_error(error: Exception) -> str:
    """An error's own text can hold the address, which can hold a secret."""
    if isinstance(error, httpx.HTTPStatusError):
        return f"the answer was HTTP {error.response.status_code}"
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return "the server could not be reached"
    if isinstance(error, httpx.HTTPError):
        return f"no whole answer came ({type(error).__name__})"
    return "the answer was not in the expected form"
