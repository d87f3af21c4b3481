"""A digest of a gate's settings, which ties a drill to the gate that it tested."""

import glob

from audit_pipeline.outputs.digest import digest
from audit_pipeline.project.project import Project

_UNTESTED = {"timeout", "log"}


def gate_digest(project: Project, key: str) -> str:
    """Changes with whatever a drill tests, and not with an owner, a secret or the project's folder."""
    settings = project.config.outputs[key].model_dump_json(
        include={"kind", "mode", "build", "reads", "requires", "sync", "models", "label_file"},
        exclude={"build": _UNTESTED, "sync": _UNTESTED},
        exclude_defaults=True,
    )
    for folder in (glob.escape(str(project.folder)), str(project.folder)):
        settings = settings.replace(f'"{folder}/', '"')
    return digest(settings, 16)
