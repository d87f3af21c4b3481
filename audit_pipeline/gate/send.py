"""Sends a build through its gate, at most once. Every sync, ours or a user's, starts here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from audit_pipeline.errors import SourceError
from audit_pipeline.evidence.base import Missing, or_missing
from audit_pipeline.evidence.project import Project
from audit_pipeline.evidence.publication.records import Records, Send, SendStatus, Verdict
from audit_pipeline.gate.build import AssetBuilds, latest_attempt
from audit_pipeline.gate.recording import judge_on_record
from audit_pipeline.gate.verdict import run_now


@dataclass(frozen=True)
class Delivery:
    status: SendStatus
    detail: str = ""
    vendor_run_id: str = ""


@dataclass(frozen=True)
class Passage:
    verdict: Verdict
    send: Send | None = None
    """None when the gate was closed, or the build had been sent before."""


def send_once(
    project: Project,
    key: str,
    run_id: str,
    asset_builds: AssetBuilds,
    deliver: Callable[[Verdict], Delivery],
    sender: str = "",
) -> Passage:
    """An exception from `deliver` is a failed sync. An interruption leaves the send's end unknown.

    Each `sender` has a destination of its own, and sends the build once.
    """
    records = Records(project.state, key)

    def is_rebuilt() -> bool:
        with run_now(project, run_id) as run:
            attempt = or_missing(lambda: latest_attempt(run, key, asset_builds))
        seen = ("", True) if isinstance(attempt, Missing) else (attempt.id, bool(attempt.problems))
        return seen != (verdict.build_id, any(reason.kind == "build" for reason in verdict.reasons))

    with records.lock():
        verdict = judge_on_record(project, key, run_id, asset_builds, sender)
        if not verdict.is_open or verdict.sent_at:
            return Passage(verdict)
        # The lock holds back our own builds. Dagster's and dbt's can start at any time.
        if is_rebuilt():
            raise SourceError(
                "A rebuild began while the gate was judging.", "Publish again when it has ended."
            )
        send = Send(
            verdict.build_id or run_id, verdict.send_attempts + 1, run_id, datetime.now(UTC), sender=sender
        )
        if not records.claim_send(send):
            raise SourceError("Another run has just begun to send this build.")
        try:
            delivery = deliver(verdict)
        except Exception as error:
            records.finish_send(_ended(send, Delivery("failed", f"It raised {type(error).__name__}.")))
            raise
        send = _ended(send, delivery)
        records.finish_send(send)
        if send.status == "sent" and is_rebuilt():
            send = replace(send, rebuilt_meanwhile=True)
            records.finish_send(send)
    return Passage(verdict, send)


def _ended(send: Send, delivery: Delivery) -> Send:
    return replace(
        send,
        status=delivery.status,
        detail=delivery.detail,
        vendor_run_id=delivery.vendor_run_id,
        finished_at=datetime.now(UTC),
    )
