"""One Parquet file of aggregates per tool and day, labelled with what it was made from."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from audit_pipeline.storage.state.store import State

_LABEL_KEY, _DIGEST_KEY = b"audit_pipeline", b"audit_pipeline_sha256"
# Parquet's own checksums leave out the footer, and so the label. The digest is of the whole file,
# with this in its own place.
_BLANK = b"<the SHA-256 of this file>".ljust(64, b"-")


@dataclass(frozen=True)
class Label:
    version: str
    """The day's version in the source, taken before it was read."""
    settings: str
    """A fingerprint of what decides which rows there are."""
    detail: str
    """A fingerprint of the Parts, the plan and the salt. Empty for a day with Part A alone."""
    read_at: datetime
    rows: int
    excluded_rows: int
    is_partial: bool


_labels = TypeAdapter(Label)


@dataclass(frozen=True)
class DayStore:
    state: State
    tool: str

    def read(self, day: date, statement: str = "") -> tuple[Label, bytes] | None:
        """None for a damaged file too: the source still has the day.

        With the digest of a `statement`, it is that one's result for a batch that is not complete yet.
        """
        return self._open(self._name(day, statement))

    def _open(self, name: str) -> tuple[Label, bytes] | None:
        if (content := self.state.read(name)) is None:
            return None
        try:
            footer = pq.ParquetFile(pa.BufferReader(content)).metadata.metadata
            if _digest(content, footer[_DIGEST_KEY]) != footer[_DIGEST_KEY]:
                return None
            return _labels.validate_json(footer[_LABEL_KEY]), content
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
            return None

    def write(self, day: date, label: Label, parts: pa.Table, statement: str = "") -> bytes:
        sink = pa.BufferOutputStream()
        labelled = parts.replace_schema_metadata({_LABEL_KEY: _labels.dump_json(label), _DIGEST_KEY: _BLANK})
        # Hashes do not repeat, and no query skips rows by any other column.
        text = [field.name for field in parts.schema if field.type == pa.string()]
        pq.write_table(
            labelled, sink, compression="zstd", use_dictionary=text, write_statistics=["part", "day"]
        )
        blank = sink.getvalue().to_pybytes()
        content: bytes = _digest(blank, _BLANK).join(blank.rsplit(_BLANK, 1))
        self.state.write(self._name(day, statement), content)
        return content

    def drop(self, days: Iterable[date]) -> None:
        for day in days:
            self.state.delete(self._name(day))
        self.drop_results()

    def drop_results(self) -> None:
        for name in self.state.names(f"days/{self.tool}"):
            if name.endswith(".part"):
                self.state.delete(name)

    def drop_before(self, first_day: date) -> None:
        """Deletes older days, so that no hash is kept longer than the lookback."""
        for name in self.state.names(f"days/{self.tool}"):
            if name < self._name(first_day):
                self.state.delete(name)

    def drop_abandoned(self, first_day: date) -> None:
        """For a tool that is gone or unreadable. What was read lately stays: the date may be mistyped."""
        for name in self.state.names(f"days/{self.tool}"):
            if name < self._name(first_day):
                stored = self._open(name)
                if not stored or stored[0].read_at.date() < first_day:
                    self.state.delete(name)

    def _name(self, day: date, statement: str = "") -> str:
        return f"days/{self.tool}/{day}.{f'{statement}.part' if statement else 'parquet'}"


def day_stores(state: State) -> list[DayStore]:
    """A store for every tool that has stored a day, whether or not audit.yaml still names it."""
    return [DayStore(state, name.removeprefix("days/")) for name in state.names("days")]


def _digest(content: bytes, written: bytes) -> bytes:
    """Of the file with the blank in place of `written`, whose last occurrence is the one in the footer."""
    at = content.rindex(written)
    digest = hashlib.sha256(memoryview(content)[:at])
    digest.update(_BLANK + content[at + len(written) :])
    return digest.hexdigest().encode()
