"""The destinations: a command, a webhook, Hightouch and Census.

A sync has failed only when the destination says so or was never reached. Any other mishap leaves
it unknown, because a retry could then send the build twice.
"""

import hashlib
import time
from datetime import timedelta
from pathlib import Path

import httpx

from audit_pipeline.config.steps import Sync, Webhook
from audit_pipeline.evidence.publication.http import http_trouble, unlogged
from audit_pipeline.evidence.publication.records import Verdict
from audit_pipeline.evidence.publication.reverse_etl import UNREADABLE_ANSWER, VendorApi, vendor_api
from audit_pipeline.gate.commands import run_command
from audit_pipeline.gate.send import Delivery
from audit_pipeline.wording import length

_GATEWAY_GAVE_UP = (502, 504)


def deliver(sync: Sync, folder: Path, verdict: Verdict) -> Delivery:
    if sync.webhook:
        return _call_webhook(sync.webhook, sync.timeout, verdict)
    if sync.vendor:
        return _run_at_vendor(vendor_api(sync.vendor), sync.timeout)
    variables = {"AUDIT_PIPELINE_OUTPUT": verdict.output, "AUDIT_PIPELINE_BUILD_ID": verdict.build_id}
    if not (ending := run_command(sync, folder, variables)).trouble:
        return Delivery("sent")
    return Delivery("unknown" if ending.was_cut_off else "failed", f"{ending.trouble}.")


def _call_webhook(webhook: Webhook, timeout: timedelta, verdict: Verdict) -> Delivery:
    body = {
        "output": verdict.output,
        "build_id": verdict.build_id,
        "run_id": verdict.run_id,
        "label": verdict.label,
        "cutoffs": {name: cutoff.isoformat() for name, cutoff in verdict.cutoffs.items()},
    }
    headers = {"Idempotency-Key": hashlib.sha256(f"{verdict.output} {verdict.build_id}".encode()).hexdigest()}
    headers |= {name: value.get_secret_value() for name, value in webhook.headers.items()}
    url = webhook.url.get_secret_value()
    try:
        with unlogged():
            httpx.post(url, json=body, headers=headers, timeout=timeout.total_seconds()).raise_for_status()
    except httpx.HTTPError as error:
        return _after_request(error, "The webhook was called")
    return Delivery("sent")


def _run_at_vendor(api: VendorApi, timeout: timedelta) -> Delivery:
    deadline = time.monotonic() + timeout.total_seconds()
    try:
        run_id = api.trigger()
    except (httpx.HTTPError, *UNREADABLE_ANSWER) as error:
        return _after_request(error, f"{api} was triggered")
    run = f"Run {run_id} of {api}"
    while True:
        try:
            status, last_seen = api.status(run_id), "it was still running"
        except (httpx.HTTPError, *UNREADABLE_ANSWER) as error:
            # The run goes on whether or not one poll is answered.
            status, last_seen = "", http_trouble(error)
        if status in (*api.succeeded, *api.failed):
            return Delivery("sent" if status in api.succeeded else "failed", f'{run} ended as "{status}".')
        if (left := deadline - time.monotonic()) <= 0:
            return Delivery("unknown", f"{run} was not seen to end within {length(timeout)}: {last_seen}.")
        time.sleep(min(left, api.settings.poll.total_seconds()))


def _after_request(error: Exception, action: str) -> Delivery:
    is_refused = (
        isinstance(error, httpx.HTTPStatusError) and error.response.status_code not in _GATEWAY_GAVE_UP
    )
    is_unreached = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
    return Delivery(
        "failed" if is_refused or is_unreached else "unknown", f"{action}, and {http_trouble(error)}."
    )
