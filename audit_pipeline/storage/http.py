"""What calls to a destination share: nothing of an address or an answer reaches a message or a log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_GATEWAY_ERRORS = (502, 504)
"""The request may have reached the server behind the gateway."""


class RequestError(Exception):
    """Its text is a clause of our own. That of httpx's error can hold the address."""

    def __init__(self, cause: str, *, may_have_arrived: bool) -> None:
        super().__init__(cause)
        self.may_have_arrived = may_have_arrived


@contextmanager
def unlogged() -> Iterator[None]:
    """httpx logs the whole address of every request, and a webhook's address is its password."""
    logger = logging.getLogger("httpx")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def request(method: str, url: str, **options: Any) -> bytes:
    """The body of a successful answer. Raises RequestError."""
    import httpx  # slow to import, and most commands make no request

    try:
        with unlogged():
            return httpx.request(method, url, **options).raise_for_status().content
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        cause, may_have_arrived = f"the answer was HTTP {status}", status in _GATEWAY_ERRORS
    except (httpx.ConnectError, httpx.ConnectTimeout):
        cause, may_have_arrived = "the server could not be reached", False
    except (httpx.InvalidURL, UnicodeError):
        cause, may_have_arrived = "its address is not valid", False
    except httpx.HTTPError as error:
        cause, may_have_arrived = f"no whole answer came ({type(error).__name__})", True
    raise RequestError(cause, may_have_arrived=may_have_arrived)
