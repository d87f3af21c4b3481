"""Opens a project, and reports every mistake in its files before a warehouse is read."""

import os
from pathlib import Path

from pydantic import ValidationError

from audit_pipeline.alerts.deliver import alert_audit_failure
from audit_pipeline.errors import InputError, Problems
from audit_pipeline.findings.decision_file import load_decisions
from audit_pipeline.gate import requirements
from audit_pipeline.project.config.root import Config, load_config
from audit_pipeline.project.config.yaml_file import YamlFile
from audit_pipeline.project.project import Project, project_of, project_without_plan
from audit_pipeline.rules.catalog import all_rules, evidence_kinds
from audit_pipeline.wording import did_you_mean


def open_project(path: Path, *, for_gate: bool = False) -> Project:
    """Raises one InputError with them all."""
    config, problems = load_config(path), Problems()
    project = project_without_plan(path, config)
    with problems.gathering():
        project = project_of(path, config)
        requirements.validate(project)
    with problems.gathering():
        project.state.check_format()
    with problems.gathering():
        check_thresholds(path, config)
    with problems.gathering():
        load_decisions(config.decisions)
    # A mistake in a file that only the audit reads must not stop a sync. A rule that a gate requires fails closed.
    for kind in () if for_gate else evidence_kinds():
        with problems.gathering():
            kind.validate(project)
    problems.raise_any()
    return project


def alert_unopened(path: Path, error: InputError) -> list[str]:
    """Alerts that a mistake in an input file stopped the audit. Returns the problems to show."""
    try:
        project = project_without_plan(path, load_config(path))
    except InputError:
        return []  # the routes are in the file that is broken
    return alert_audit_failure(project, f"The audit did not start. {error}")


def check_thresholds(path: Path, config: Config) -> None:
    rules = all_rules()
    mistakes: list[tuple[tuple[str, ...], str]] = []
    for code, values in config.thresholds.items():
        if code not in rules:
            mistakes.append(((code,), f'there is no rule "{code}".{did_you_mean(code, rules)}'))
            continue
        model = rules[code].thresholds
        try:
            model.model_validate(values)
        except ValidationError as error:
            for found in error.errors():
                key = str(found["loc"][0])
                unknown = f'{code} has no threshold "{key}".{did_you_mean(key, model.model_fields)}'
                mistakes.append(((code, key), found["msg"] if key in model.model_fields else unknown))
    if mistakes:
        file = YamlFile(path, os.environ)
        raise InputError(*(file.problem(("thresholds", *keys), cause) for keys, cause in mistakes))
