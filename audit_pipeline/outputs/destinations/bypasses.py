"""Compares a vendor's runs of a sync with the gate's sends, to find runs that something else started."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from audit_pipeline.outputs.destinations.reverse_etl import asking, vendor_api
from audit_pipeline.outputs.records import Records, Send
from audit_pipeline.project.config.steps import VendorSync
from audit_pipeline.project.project import Project

LOOKBACK = timedelta(days=7)
_CLOCK_SLACK = timedelta(minutes=5)


@dataclass(frozen=True)
class RunComparison:
    sync: str
    since: datetime
    runs: int
    bypasses: dict[str, datetime]
    """When each run that no send accounts for was created, by its ID. Oldest first."""


def compare_runs(project: Project, key: str, now: datetime) -> RunComparison | None:
    """None without a vendor, or before the gate's first record. Raises SourceError."""
    if not (vendor := _vendor(project, key)) or not (first := Records(project.state, key).first_use()):
        return None
    api, since = vendor_api(vendor), max(first, now - LOOKBACK)
    with asking(f"Whether {api} has run outside the gate"):
        runs = api.runs_since(since - _CLOCK_SLACK)
    # Read after the runs: a send is on record before its run exists. Outputs can share a sync.
    sends = [
        send
        for name in project.config.outputs
        if (other := _vendor(project, name)) and (other.url, other.sync_id) == (vendor.url, vendor.sync_id)
        for send in Records(project.state, name).all_sends()
        if not send.sender
    ]
    others = _without_sends(runs, sends)
    bypasses = {run: others[run] for run in sorted(others, key=others.__getitem__) if others[run] >= since}
    return RunComparison(str(api), since, len(runs) - len(others) + len(bypasses), bypasses)


def _vendor(project: Project, key: str) -> VendorSync | None:
    sync = project.config.outputs[key].sync
    return sync.vendor if sync else None


def _without_sends(runs: dict[str, datetime], sends: Sequence[Send]) -> dict[str, datetime]:
    """A send with no run ID, such as one that was killed, accounts for the one run nearest to its start."""
    known = {send.vendor_run_id for send in sends}
    left = {run: created for run, created in runs.items() if run not in known}
    for send in sends:
        if left and not send.vendor_run_id:
            gap, nearest = min((abs(created - send.started_at), run) for run, created in left.items())
            if gap <= _CLOCK_SLACK:
                del left[nearest]
    return left
