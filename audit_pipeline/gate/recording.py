"""Puts a verdict on record, and on the output's label."""

import json

from audit_pipeline.errors import SourceError
from audit_pipeline.gate.verdict import judge, run_now
from audit_pipeline.outputs.build import AssetBuilds
from audit_pipeline.outputs.records import Records, Verdict
from audit_pipeline.project.project import Project
from audit_pipeline.storage.state.files import write_file


def judge_on_record(project: Project, key: str, run_id: str, asset_builds: AssetBuilds) -> Verdict:
    with run_now(project, run_id) as run:
        return record_verdict(project, judge(run, key, asset_builds))


def record_verdict(project: Project, verdict: Verdict) -> Verdict:
    """Raises SourceError when the verdict cannot be kept, so that nothing is sent off the record."""
    key = verdict.output
    if path := project.config.outputs[key].label_file:
        try:
            write_file(path, _label(verdict))
        except OSError as error:
            reason = f"The label {path} cannot be written: {error.strerror}."
            raise SourceError(reason, "Check `label_file` in audit.yaml.") from None
    Records(project.state, key).add_verdict(verdict)
    return verdict


def _label(verdict: Verdict) -> bytes:
    oldest = min(verdict.cutoffs.values(), default=None)
    label = {
        "output": verdict.output,
        "is_stale": bool(verdict.standing),
        "checked_at": verdict.at.isoformat(timespec="seconds"),
        "valid_until": verdict.expires_at.isoformat(timespec="seconds"),
        "data_as_of": oldest and oldest.isoformat(timespec="seconds"),
        "reasons": [reason.message for reason in verdict.standing],
    }
    return json.dumps(label).encode() + b"\n"
