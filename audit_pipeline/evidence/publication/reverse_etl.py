"""Speaks to Hightouch and Census. Their answers can quote rows, so only named fields are passed on."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import httpx

from audit_pipeline.config.steps import Hightouch, VendorSync
from audit_pipeline.errors import SourceError
from audit_pipeline.evidence.publication.http import http_trouble

REQUEST_SECONDS = 30
UNREADABLE_ANSWER = (ValueError, LookupError, TypeError, AttributeError)


class VendorApi(ABC):
    """Raises httpx.HTTPError, or one of UNREADABLE_ANSWER."""

    title: ClassVar[str]
    succeeded: ClassVar[tuple[str, ...]]
    failed: ClassVar[tuple[str, ...]]
    """A run whose status is in neither is taken to be running."""

    def __init__(self, settings: VendorSync) -> None:
        self.settings = settings
        self._sync = f"syncs/{settings.sync_id}"

    def __str__(self) -> str:
        return f"{self.title} sync {self.settings.sync_id}"

    @abstractmethod
    def trigger(self) -> str:
        """Starts a run, and returns its ID."""

    @abstractmethod
    def status(self, run_id: str) -> str: ...

    @abstractmethod
    def has_own_trigger(self) -> bool:
        """Whether the vendor starts the sync by itself."""

    def _call(self, method: str, path: str, **options: Any) -> Any:
        url = f"{self.settings.url.rstrip('/')}/{path}"
        return httpx.request(method, url, timeout=REQUEST_SECONDS, **options).raise_for_status().json()


class HightouchApi(VendorApi):
    title = "Hightouch"
    succeeded = ("success", "warning")
    failed = ("failed", "cancelled", "interrupted", "aborted", "abandoned", "disabled")

    def trigger(self) -> str:
        return str(self._call("POST", f"{self._sync}/trigger", json={"fullResync": False})["id"])

    def status(self, run_id: str) -> str:
        return str(self._call("GET", f"{self._sync}/runs", params={"runId": run_id})["data"][0]["status"])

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
        return str(self._call("POST", f"{self._sync}/trigger")["sync_run_id"])

    def status(self, run_id: str) -> str:
        return str(self._call("GET", f"sync_runs/{run_id}")["status"])

    def has_own_trigger(self) -> bool:
        sync = self._call("GET", self._sync)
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
        return super()._call(method, path, auth=auth, **options)["data"]


def vendor_api(settings: VendorSync) -> VendorApi:
    return HightouchApi(settings) if isinstance(settings, Hightouch) else CensusApi(settings)


def own_trigger(settings: VendorSync) -> str:
    """Names what starts the sync outside the gate, if anything does."""
    api = vendor_api(settings)
    try:
        return f"a trigger set on {api}" if api.has_own_trigger() else ""
    except (httpx.HTTPError, *UNREADABLE_ANSWER) as error:
        reason = f"Whether {api} has a schedule of its own is unknown: {http_trouble(error)}."
        raise SourceError(reason, "Check `sync_id` and `api_key`.") from None
