"""Locks between runs that share a state."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from upath import UPath

from audit_pipeline.errors import SourceError
from audit_pipeline.storage.state.objects import create_object

WAIT_SECONDS = 3600
LEASE_SECONDS = 60
POLL_SECONDS = 1.0


@contextmanager
def hold_lock(path: UPath, *, is_local: bool) -> Iterator[None]:
    try:
        with FileLock(str(path), timeout=WAIT_SECONDS) if is_local else _lease(path):
            yield
    except Timeout:
        raise SourceError(f"Another run has held {path} for an hour.", "Stop it, and run again.") from None


@contextmanager
def _lease(path: UPath) -> Iterator[None]:
    """An object store frees nothing when a run dies, so the lock expires unless its holder renews it."""
    _acquire(path)
    released = threading.Event()

    def renew() -> None:
        while not released.wait(LEASE_SECONDS / 4):
            with suppress(Exception):  # the next renewal may get through
                path.write_bytes(_now())

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        released.set()
        renewer.join()
        with suppress(Exception):  # the work is done, and the lease runs out by itself
            path.unlink(missing_ok=True)


def _acquire(path: UPath) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(FileExistsError):
            create_object(path, _now())
            return
        with suppress(FileNotFoundError, FileExistsError):
            renewed = _renewal(path.fs.cat_file(path.path))
            if (lapses := int((time.time() - renewed) // LEASE_SECONDS)) > 0:
                # Several runs may see the lease expire. The exclusive create lets one take over.
                create_object(path.with_name(f"{path.name}.{renewed}.{lapses}"), b"")
                path.write_bytes(_now())
                return
        time.sleep(POLL_SECONDS)
    raise Timeout(str(path))


def _renewal(content: bytes) -> float:
    """When the lease was renewed. A damaged one has expired: a live holder would have written over it."""
    try:
        return float(content)
    except ValueError:
        return 0


def _now() -> bytes:
    return str(time.time()).encode()
