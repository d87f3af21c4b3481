"""The state: a folder or an object-store prefix, in which a file is either complete or absent."""

import hashlib
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from upath import UPath

from audit_pipeline.errors import SourceError, refusal
from audit_pipeline.storage.state.files import create_file, sweep_drafts, write_file
from audit_pipeline.storage.state.locks import hold_lock
from audit_pipeline.storage.state.objects import create_object

T = TypeVar("T")

FORMAT = 1
SALT_VARIABLE = "AUDIT_PIPELINE_SALT"


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class _Marker:
    """All that one version may assume of another's format.json."""

    format: int


class State:
    """Names are paths below the root, such as `days/ga4/2026-10-01.parquet`."""

    def __init__(self, location: str) -> None:
        """Touches nothing: the state appears with its first write."""
        try:
            # Other machines write here too, so a remembered listing would hide their records.
            self.root = UPath(location, use_listings_cache=False) if "://" in location else UPath(location)
        except (ValueError, ImportError) as error:
            raise refusal(location, f"cannot hold the state: {error}") from None
        self.is_local = "://" not in location
        self._marked = False

    def check_format(self) -> None:
        """Every write calls this. Commands also call it before they read."""
        if (content := self.read("format.json")) is None:
            return
        if (marker := _parsed(content, _Marker)) is None:
            remedy = "Delete it, unless a newer version of audit-pipeline has used this state."
            raise SourceError(f"The record {self.root / 'format.json'} is damaged.", remedy)
        if marker.format > FORMAT:
            cause = f"has format {marker.format}, and this version reads up to {FORMAT}."
            raise refusal(str(self.root), f"{cause} Upgrade audit-pipeline.")

    def read(self, name: str) -> bytes | None:
        with self._as_source_error(name), suppress(FileNotFoundError):
            return bytes(self.root.fs.cat_file((self.root / name).path))
        return None

    def write(self, name: str, content: bytes) -> None:
        self._mark_format()
        with self._as_source_error(name):
            if self.is_local:
                write_file(Path(str(self.root / name)), content)
            else:
                (self.root / name).write_bytes(content)

    def delete(self, name: str) -> None:
        self._mark_format()
        with self._as_source_error(name):
            (self.root / name).unlink(missing_ok=True)

    def names(self, folder: str) -> list[str]:
        """What `folder` holds directly, in order."""
        found = []
        with self._as_source_error(folder), suppress(FileNotFoundError, NotADirectoryError):
            found = [path.name for path in (self.root / folder).iterdir()]
        return sorted(f"{folder}/{name}" for name in found if not name.startswith("."))

    def sizes(self, folder: str) -> dict[str, int]:
        """Of every file below `folder`, by name."""
        with self._as_source_error(folder):
            top = (self.root / folder).path.rstrip("/")
            found = self.root.fs.find(top, detail=True).items()
        files = {path.removeprefix(top): info["size"] for path, info in found if info["type"] == "file"}
        return {folder + name: size for name, size in sorted(files.items()) if not name.endswith("/")}

    def heads(self, names: list[str], length: int) -> dict[str, bytes]:
        """The first bytes of those that exist, asked of an object store all at once."""
        with self._as_source_error(names[0] if names else ""):
            paths = [(self.root / name).path for name in names]
            found = self.root.fs.cat_ranges(paths, [0] * len(paths), [length] * len(paths)) if paths else []
            for head in found:
                if isinstance(head, Exception) and not isinstance(head, FileNotFoundError):
                    raise head
        return {name: head for name, head in zip(names, found, strict=True) if isinstance(head, bytes)}

    def modified(self, name: str) -> datetime | None:
        with self._as_source_error(name), suppress(FileNotFoundError):
            time: datetime = self.root.fs.modified((self.root / name).path)
            return time.astimezone(UTC)
        return None

    def drop_if_empty(self, folder: str) -> None:
        """An object store has no folders."""
        if self.is_local:
            with suppress(OSError):
                Path(str(self.root / folder)).rmdir()

    def load(self, name: str, kind: type[T]) -> T | None:
        """A JSON record, or None when there is none. A damaged one with no backup is an error, and stays."""
        if (content := self.read(name)) is None:
            return None
        if (record := _parsed(content, kind)) is not None:
            return record
        if (record := _parsed(self.read(f"spare/{name}") or b"", kind)) is None:
            remedy = "Restore it from a backup, or move it away."
            raise SourceError(f"The record {self.root / name} is damaged.", remedy)
        # The next save replaces it, and someone may want to see what happened.
        self._create(f"damaged/{name}.{hashlib.sha256(content).hexdigest()[:8]}", content)
        return record

    def save(self, name: str, record: object, *, backup: bool = False) -> None:
        """`backup` keeps a second copy, for a record that nothing else could bring back."""
        content = _adapter(type(record)).dump_json(record)
        if backup:  # first, so that it is never the older of the two
            self.write(f"spare/{name}", content)
        self.write(name, content)

    def claim(self, name: str, record: object) -> bool:
        """Saves a record only if `name` is free. Of several callers at once, exactly one gets True."""
        self._mark_format()
        return self._create(name, _adapter(type(record)).dump_json(record))

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """An exclusive lock among all runs that share this state."""
        self._mark_format()
        file = f"locks/{name}.lock"
        with ExitStack() as stack:
            with self._as_source_error(file):
                stack.enter_context(hold_lock(self.root / file, is_local=self.is_local))
            yield

    def sweep(self) -> None:
        """Removes what killed runs were writing. An object store keeps no such thing."""
        if self.is_local:
            with self._as_source_error(""):
                sweep_drafts(Path(str(self.root)))

    @cached_property
    def salt(self) -> str:
        """The secret that occurrence keys and sessions are hashed with."""
        if salt := os.environ.get(SALT_VARIABLE):
            return salt
        if not _is_salt(kept := self.read("salt")):
            # An emptied file would leave the hashes open to guessing. A new salt only re-reads the window.
            with self.lock("salt"):
                if not _is_salt(kept := self.read("salt")):
                    self.write("salt", kept := secrets.token_hex(32).encode())
        return (kept or b"").hex()

    def _create(self, name: str, content: bytes) -> bool:
        with self._as_source_error(name), suppress(FileExistsError):
            if self.is_local:
                create_file(Path(str(self.root / name)), content)
            else:
                create_object(self.root / name, content)
            return True
        return False

    def _mark_format(self) -> None:
        if self._marked:
            return
        if self.read("format.json") is None:
            self._create("format.json", b'{"format": %d}\n' % FORMAT)
        self.check_format()
        self._marked = True

    @contextmanager
    def _as_source_error(self, name: str) -> Iterator[None]:
        try:
            yield
        except SourceError:
            raise
        # An object store's client has errors of its own, such as for missing credentials.
        except Exception as error:
            if self.is_local and not isinstance(error, OSError):
                raise
            cause = str(getattr(error, "strerror", None) or error).rstrip(".")
            remedy = "its free space and permissions" if self.is_local else "the store and its credentials"
            reason = f"The state cannot be used at {self.root / name}: {cause}."
            raise SourceError(reason, f"Check {remedy}.") from None


def _parsed(content: bytes, kind: type[T]) -> T | None:
    with suppress(ValidationError):
        record: T = _adapter(kind).validate_json(content)
        return record
    return None


def _is_salt(content: bytes | None) -> bool:
    return bool(re.fullmatch(rb"[0-9a-f]{64}", content or b""))
