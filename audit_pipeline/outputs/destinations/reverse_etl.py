"""Clients for Hightouch and Census. Their answers can quote rows, so only named fields are passed on."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.columns import time_of
from audit_pipeline.project.config.steps import Hightouch, VendorSync
from audit_pipeline.storage.http import RequestError, request

REQUEST_SECONDS = 30
_PAGE_SIZE, _MOST_PAGES = 100, 30


@dataclass(frozen=True)
class VendorRun:
    status: str
    accepted: int = 0
    rejected: int = 0
    """Rows that the destination refused."""
    invalid: int = 0
    """Rows of the source that Census did not try to send, such as those with no identifier."""
    source_rows: int = 0

    @property
    def rejected_share(self) -> tuple[int, int]:
        return self.rejected, self.accepted + self.rejected

    @property
    def invalid_share(self) -> tuple[int, int]:
        """Of the whole source, because invalid rows recur in every run, however few rows it changes."""
        return self.invalid, max(self.source_rows, self.accepted + self.rejected + self.invalid)


class VendorApi(ABC):
    """Call it inside `reading_answers`, so that every failure is a RequestError."""

    title: ClassVar[str]
    succeeded: ClassVar[tuple[str, ...]]
    failed: ClassVar[tuple[str, ...]]
    undecided: ClassVar[tuple[str, ...]] = ()
    """The run has stopped, and may resume. With a status in none of these three, it is running."""

    def __init__(self, settings: VendorSync) -> None:
        self.settings = settings
        self._sync = f"syncs/{settings.sync_id}"

    def __str__(self) -> str:
        return f"{self.title} sync {self.settings.sync_id}"

    @abstractmethod
    def trigger(self) -> str:
        """Starts a run, and returns its ID."""

    @abstractmethod
    def run(self, run_id: str) -> VendorRun: ...

    def runs_since(self, since: datetime) -> dict[str, datetime]:
        """When each run was created, by its ID."""
        runs: dict[str, datetime] = {}
        for page in range(_MOST_PAGES):
            found, has_more = self._page_of_runs(since, page, len(runs))
            runs |= found
            if not (found and has_more):
                return {run: created for run, created in runs.items() if created >= since}
        raise SourceError(f"{self} has too many recent runs to compare: over {len(runs):,}.")

    @abstractmethod
    def _page_of_runs(self, since: datetime, page: int, offset: int) -> tuple[dict[str, datetime], bool]:
        """Some runs, and whether the next page may have more since then."""

    @abstractmethod
    def has_own_trigger(self) -> bool:
        """Whether the vendor starts the sync by itself."""

    def _call(self, method: str, path: str, **options: Any) -> Any:
        url = f"{self.settings.url.rstrip('/')}/{path}"
        return json.loads(request(method, url, timeout=REQUEST_SECONDS, **options))


class HightouchApi(VendorApi):
    title = "Hightouch"
    succeeded = ("success", "warning")
    failed = ("failed", "cancelled", "aborted", "abandoned", "disabled")
    undecided = ("interrupted",)

    def trigger(self) -> str:
        return str(self._call("POST", f"{self._sync}/trigger", json={"fullResync": False})["id"])

    def run(self, run_id: str) -> VendorRun:
        run = self._call("GET", f"{self._sync}/runs", params={"runId": run_id})["data"][0]
        # Each has a count of added, changed and removed rows.
        accepted, rejected = (
            sum(int(count or 0) for count in (run.get(key) or {}).values())
            for key in ("successfulRows", "failedRows")
        )
        return VendorRun(str(run["status"]), accepted, rejected)

    def _page_of_runs(self, since: datetime, page: int, offset: int) -> tuple[dict[str, datetime], bool]:
        query = {
            "after": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "limit": _PAGE_SIZE,
            "offset": offset,
        }
        answer = self._call("GET", f"{self._sync}/runs", params=query)
        runs = {str(run["id"]): time_of(run.get("createdAt") or run["startedAt"]) for run in answer["data"]}
        return runs, answer.get("hasMore", len(runs) == _PAGE_SIZE)

    def has_own_trigger(self) -> bool:
        sync = self._call("GET", self._sync)
        return not sync["disabled"] and (sync.get("schedule") or {}).get("type", "manual") != "manual"

    def _call(self, method: str, path: str, **options: Any) -> Any:
        headers = {"Authorization": f"Bearer {self.settings.api_key.get_secret_value()}"}
        return super()._call(method, path, headers=headers, **options)


class CensusApi(VendorApi):
    title = "Census"
    succeeded = ("completed",)
    failed = ("failed", "skipped", "cancelled", "canceled")

    def trigger(self) -> str:
        return str(self._call("POST", f"{self._sync}/trigger")["data"]["sync_run_id"])

    def run(self, run_id: str) -> VendorRun:
        run = self._call("GET", f"sync_runs/{run_id}")["data"]
        is_cancelled = run["status"] == "completed" and run.get("canceled")
        return VendorRun(
            "canceled" if is_cancelled else str(run["status"]),
            accepted=int(run.get("records_updated") or 0),
            rejected=int(run.get("records_failed") or 0),
            invalid=int(run.get("source_record_invalids") or run.get("records_invalid") or 0),
            source_rows=int(run.get("source_record_count") or 0),
        )

    def _page_of_runs(self, since: datetime, page: int, offset: int) -> tuple[dict[str, datetime], bool]:
        query = {"order": "desc", "per_page": _PAGE_SIZE, "page": page + 1}
        answer = self._call("GET", f"{self._sync}/sync_runs", params=query)
        runs = {str(run["id"]): time_of(run["created_at"]) for run in answer["data"]}
        has_next = bool((answer.get("pagination") or {}).get("next_page"))
        return runs, has_next and all(created >= since for created in runs.values())

    def has_own_trigger(self) -> bool:
        sync = self._call("GET", self._sync)["data"]
        # Newer answers hold the triggers in `mode`, and older ones at the top.
        mode = sync.get("mode") or {}
        triggers = {**(sync.get("triggers") or {}), **(mode.get("triggers") or {})}
        schedule = triggers.pop("schedule", None) or {}
        frequency = schedule.get("frequency") if mode else sync["schedule_frequency"]
        follows_a_job = any(triggers.values()) or bool(sync.get("trigger_on_dbt_cloud_rebuild"))
        is_timed = frequency not in ("never", "manual", None) or mode.get("type") == "live"
        return not sync["paused"] and (is_timed or follows_a_job)

    def _call(self, method: str, path: str, **options: Any) -> Any:
        auth = ("bearer", self.settings.api_key.get_secret_value())
        return super()._call(method, path, auth=auth, **options)


def vendor_api(settings: VendorSync) -> VendorApi:
    return HightouchApi(settings) if isinstance(settings, Hightouch) else CensusApi(settings)


def own_trigger(settings: VendorSync) -> str:
    """Names what starts the sync outside the gate, if anything does."""
    api = vendor_api(settings)
    with asking(f"Whether {api} has a schedule of its own"):
        return f"a trigger set on {api}" if api.has_own_trigger() else ""


@contextmanager
def reading_answers() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        raise RequestError("the answer was not in the expected form", may_have_arrived=True) from None


@contextmanager
def asking(question: str) -> Iterator[None]:
    """Turns a vendor's failure to answer into a SourceError."""
    try:
        with reading_answers():
            yield
    except RequestError as error:
        raise SourceError(f"{question} is unknown: {error}.", "Check `sync_id` and `api_key`.") from None
