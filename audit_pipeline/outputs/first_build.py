"""Whether an output still waits for its first build."""

from audit_pipeline.outputs.records import Records
from audit_pipeline.project.project import Project
from audit_pipeline.runs.evidence import or_missing


def awaits_first_build(project: Project, key: str) -> bool:
    """Only `publish` runs a build command, so before that its tables and artifacts need not exist."""
    output = project.config.outputs.get(key)
    if not (output and output.build and output.build.command):
        return False
    records = Records(project.state, key)
    return or_missing(lambda: records.latest_build() or records.last_sent()) is None
