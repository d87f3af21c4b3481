"""The gate's check of earlier sends."""

from audit_pipeline.evidence.publication.records import Reason
from audit_pipeline.gate.case import Case
from audit_pipeline.wording import moment


def check_sends(case: Case, sender: str | None) -> None:
    sends = case.records.sends(case.build_id or case.run.id)
    case.send_attempts = max((send.attempt for send in sends), default=0)
    latest = {send.sender: send for send in sends if sender in (None, send.sender)}.values()
    case.sent_at = next((send.finished_at for send in latest if send.status == "sent"), None)
    for last in (send for send in latest if send.status == "unknown"):
        cause = last.detail or "It is still running, or was killed."
        message = f"The sync that began at {moment(last.started_at)} may have sent this build. {cause}"
        remedy = f"Check the destination. To send it again, run `audit-pipeline override {case.key}`."
        case.reasons.append(Reason("send", message, remedy, f"send {last.build_id} {last.attempt}"))
