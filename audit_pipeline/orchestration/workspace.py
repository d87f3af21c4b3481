"""The module that workspace.yaml names: the project in AUDIT_PIPELINE_CONFIG, else ./audit.yaml."""

import os

import dagster as dg

from audit_pipeline import build_definitions

# A process for each step would cost seconds apiece.
defs = dg.Definitions.merge(
    build_definitions(os.environ.get("AUDIT_PIPELINE_CONFIG", "audit.yaml")),
    dg.Definitions(executor=dg.in_process_executor),
)
