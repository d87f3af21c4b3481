"""The destinations: a command, a webhook, Hightouch and Census.

A sync has failed only when the destination says so or was never reached. Any other error leaves
it unknown, because a retry could then send the build twice.
"""

import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from audit_pipeline.outputs.commands import run_command
from audit_pipeline.outputs.destinations.reverse_etl import VendorApi, VendorRun, reading_answers, vendor_api
from audit_pipeline.outputs.digest import digest
from audit_pipeline.outputs.records import Delivery, Verdict
from audit_pipeline.project.config.steps import Sync, Webhook
from audit_pipeline.storage.http import RequestError, request
from audit_pipeline.wording import counted, length, out_of, sentences


def deliver(sync: Sync, folder: Path, verdict: Verdict) -> Delivery:
    if sync.webhook:
        return _call_webhook(sync.webhook, sync.timeout, verdict)
    if sync.vendor:
        return _run_at_vendor(vendor_api(sync.vendor), sync.timeout)
    variables = {"AUDIT_PIPELINE_OUTPUT": verdict.output, "AUDIT_PIPELINE_BUILD_ID": verdict.build_id}
    if not (result := run_command(sync, folder, variables)).error:
        return Delivery("sent")
    return Delivery("unknown" if result.was_killed else "failed", f"{result.error}.")


def _call_webhook(webhook: Webhook, timeout: timedelta, verdict: Verdict) -> Delivery:
    body = {
        "output": verdict.output,
        "build_id": verdict.build_id,
        "run_id": verdict.run_id,
        "label": verdict.label,
        "cutoffs": {name: cutoff.isoformat() for name, cutoff in verdict.cutoffs.items()},
    }
    # A retry keeps its key. `publish --again` needs a new one, or the receiver would drop it.
    key = f"{verdict.output} {verdict.build_id} {verdict.times_sent or ''}".rstrip()
    headers = {"Idempotency-Key": digest(key, 64)}
    headers |= {name: value.get_secret_value() for name, value in webhook.headers.items()}
    url = webhook.url.get_secret_value()
    try:
        request("POST", url, json=body, headers=headers, timeout=timeout.total_seconds())
    except RequestError as error:
        return _after_request(error, "The webhook was called")
    return Delivery("sent")


def _run_at_vendor(api: VendorApi, timeout: timedelta) -> Delivery:
    try:
        with reading_answers():
            run_id = api.trigger()
    except RequestError as error:
        return _after_request(error, f"{api} was triggered")
    return replace(_follow(api, run_id, timeout), vendor_run_id=run_id)


def _follow(api: VendorApi, run_id: str, timeout: timedelta) -> Delivery:
    deadline = time.monotonic() + timeout.total_seconds()
    name = f"Run {run_id} of {api}"
    while True:
        try:
            with reading_answers():
                run, last_seen = api.run(run_id), "it was still running"
        except RequestError as error:
            # The run goes on whether or not one poll is answered.
            run, last_seen = VendorRun(""), str(error)
        if run.status in (*api.succeeded, *api.failed, *api.undecided):
            return _outcome(api, run, name)
        if (left := deadline - time.monotonic()) <= 0:
            return Delivery("unknown", f"{name} was not seen to end within {length(timeout)}: {last_seen}.")
        time.sleep(min(left, api.settings.poll.total_seconds()))


def _outcome(api: VendorApi, run: VendorRun, name: str) -> Delivery:
    if run.status in api.undecided:
        return Delivery("unknown", sentences(f"{name} was {run.status}, and may resume.", _counts(run)))
    detail = sentences(f'{name} ended as "{run.status}".', _counts(run))
    if run.status in api.failed:
        return Delivery("failed", detail)
    limit = api.settings.max_rejected
    if any(100 * part > limit * whole for part, whole in (run.rejected_share, run.invalid_share)):
        return Delivery("failed", f"{detail} That is more than `max_rejected`, {limit:g}%.")
    return Delivery("sent", detail)


def _counts(run: VendorRun) -> str:
    rejected = f" and rejected {out_of(*run.rejected_share, 'row')}" if run.rejected else ""
    return sentences(
        f"The destination took {counted(run.accepted, 'row')}{rejected}." if run.accepted or rejected else "",
        f"{out_of(*run.invalid_share, 'source row')} could not be sent." if run.invalid else "",
    )


def _after_request(error: RequestError, action: str) -> Delivery:
    return Delivery("unknown" if error.may_have_arrived else "failed", f"{action}, and {error}.")
