"""The gate's check of earlier sends."""

from audit_pipeline.gate.verdict_draft import VerdictDraft
from audit_pipeline.outputs.profile import is_unchanged
from audit_pipeline.outputs.read_tables import profiles
from audit_pipeline.outputs.records import Reason, Send
from audit_pipeline.wording import moment


def check_sends(draft: VerdictDraft, sender: str | None) -> None:
    """With a `sender`, only its own sends count as sent. Anyone's of unknown outcome holds the output."""
    sends, latest = draft.records.sends(draft.build_id or draft.run.id), draft.records.latest_sends().values()
    draft.send_attempts = max((send.attempt for send in sends), default=0)
    draft.times_sent = sum(send.status == "sent" for send in sends)
    tables = profiles(draft.run, draft.key)
    # The last attempt at this build, and the last at any build that had the same content.
    same = [*{send.sender: send for send in sends}.values()]
    # After a change during the sync, nobody knows which content arrived.
    same += [send for send in latest if not send.changed_meanwhile and is_unchanged(tables, send.tables)]
    arrived = (send for send in same if send.status == "sent" and sender in (None, send.sender))
    draft.sent_at = next((send.finished_at for send in arrived), None)
    is_idempotent = draft.output.sync and draft.output.sync.idempotent
    for last in latest:
        if last.status == "unknown" and (last.sender or not is_idempotent):
            draft.reasons.append(_unknown_outcome(draft, last))


def _unknown_outcome(draft: VerdictDraft, send: Send) -> Reason:
    which = "this build" if send.build_id == draft.build_id else "an earlier build"
    name = f"The step {send.sender}" if send.sender else "The sync"
    cause = send.detail or "It is still running, or was killed."
    message = f"{name} that began at {moment(send.started_at)} may have sent {which}. {cause}"
    remedy = f"Check the destination. To send again, run `audit-pipeline override {draft.key}`."
    if not send.sender:
        remedy += " If sending twice does no harm there, set `sync.idempotent: true`."
    return Reason("send", message, remedy, f"send {send.build_id} {send.attempt}")
