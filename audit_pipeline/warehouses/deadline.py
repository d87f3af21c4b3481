"""A time limit that does not depend on the vendor's client."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from datetime import timedelta
from typing import TypeVar

from audit_pipeline.errors import SourceError
from audit_pipeline.wording import counted

T = TypeVar("T")


def within(timeout: timedelta, work: Callable[[], T]) -> T:
    """Raises TimeoutError soon after `timeout`, which the server and the client get to enforce first.

    Their time-outs are per request, and both clients can go on polling a lost server for ever.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    # An executor's thread would be waited for at exit.
    threading.Thread(target=run, daemon=True).start()
    seconds = timeout.total_seconds()
    return outcome.result(seconds + min(seconds, 30))


def timed_out(warehouse: str, timeout: timedelta) -> SourceError:
    return SourceError(
        f"The warehouse {warehouse} gave no answer in {counted(timeout.total_seconds(), 'second')}.",
        f"Run again, or raise warehouses.{warehouse}.timeout.",
    )
