"""What every step of a publication does: open the project afresh, and tell Dagster what the gate said."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg

from audit_pipeline.audit.opening import open_project
from audit_pipeline.errors import InputError, SourceError
from audit_pipeline.gate.requirements import require_output
from audit_pipeline.gate.send import SendResult, send_once
from audit_pipeline.gate.text import passage_text, verdict_sections, verdict_text
from audit_pipeline.orchestration.publication.asset_builds import asset_builds
from audit_pipeline.outputs.records import Delivery, Verdict
from audit_pipeline.project.project import Project

OUTCOME = "outcome"
"""The metadata that the command line prints."""
SEND_STATUS = "send_status"
AGAIN = "audit_pipeline/again"
"""A run tag. "true" sends even what has been sent."""


@contextmanager
def opened(path: Path, key: str) -> Iterator[Project]:
    """The files as they are now, so that an edit counts without a reload of the code location."""
    try:
        project = open_project(path)
        require_output(project, key)
        yield project
    except (InputError, SourceError) as error:
        raise refusal(f"{key}: stopped. {error}") from None


def refusal(text: str, metadata: dict[str, Any] | None = None) -> dg.Failure:
    return dg.Failure(text, {**(metadata or {}), OUTCOME: text}, allow_retries=False)


def verdict_metadata(verdict: Verdict) -> dict[str, Any]:
    # The UI runs a text's lines together, so it gets them as a table too.
    rows = [
        dg.TableRecord({"part": title, "detail": item})
        for title, items in verdict_sections(verdict).items()
        for item in items
    ]
    return {
        "gate": verdict.label,
        "details": dg.MetadataValue.table(
            rows, dg.TableSchema([dg.TableColumn("part"), dg.TableColumn("detail")])
        ),
        "build_id": verdict.build_id,
        "valid_until": dg.MetadataValue.timestamp(verdict.expires_at),
        "cutoffs": {name: cutoff.isoformat() for name, cutoff in verdict.cutoffs.items()},
        OUTCOME: verdict_text(verdict),
    }


def passage_metadata(passage: SendResult) -> dict[str, Any]:
    status = {SEND_STATUS: passage.send.status} if passage.send else {}
    return verdict_metadata(passage.verdict) | status | {OUTCOME: passage_text(passage)}


def pass_gate(
    context: dg.OpExecutionContext,
    project: Project,
    key: str,
    deliver: Callable[[Verdict], Delivery],
    sender: str = "",
) -> SendResult:
    """Returns only when the build has been sent, now or before."""
    run_id = context.run.run_id
    # A re-execution inherits its parent's tags, and must not repeat a send that arrived.
    again = context.run.tags.get(AGAIN) == "true" and not context.run.parent_run_id
    passage = send_once(project, key, run_id, asset_builds(context.instance), deliver, sender, again=again)
    text, metadata = passage_text(passage), passage_metadata(passage)
    if not passage.verdict.is_open or (passage.send and passage.send.status == "unknown"):
        raise refusal(text, metadata)
    if passage.send and passage.send.status == "failed":
        raise dg.Failure(text, metadata)
    context.log.info(text)
    return passage
