"""Everything that the outputs and the load sensors add to a code location."""

import dagster as dg

from audit_pipeline.orchestration.publication.approvals import drill_job, override_job
from audit_pipeline.orchestration.publication.invocation import Invocation
from audit_pipeline.orchestration.publication.jobs import output_definitions
from audit_pipeline.orchestration.sensors import Job, load_sensors
from audit_pipeline.project.project import Project


def publication_definitions(project: Project, audit: Job | None = None) -> dg.Definitions:
    """`audit` is the job that a tool's load launches."""
    config = project.config
    outputs = dg.Definitions.merge(*(output_definitions(project, key) for key in config.outputs))
    sensors = load_sensors(project, {job.name: job for job in outputs.jobs or ()}, audit)
    invocation = Invocation(project.path)
    approvals = [override_job(invocation), drill_job(invocation)] if config.outputs else []
    return dg.Definitions.merge(outputs, dg.Definitions(jobs=approvals, sensors=sensors))
